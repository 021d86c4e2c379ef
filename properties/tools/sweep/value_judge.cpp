#include "properties/tools/sweep/value_judge.hpp"

#include <cstring>
#include <map>

#include "properties/judge/allowance.hpp"
#include "properties/tools/sweep/precise.hpp"
#include "reference/catalogue/functions.hpp"

namespace assay::properties {
namespace {

using reference::Bits;

// Reads a float of at most 32 bits without long double, which is slow on NaN.
class FastDecoder {
 public:
  explicit FastDecoder(DType dtype) {
    for (Bits bits = 0; dtype != DType::f32 && bits >> 8 * size_of(dtype) == 0; ++bits)
      table_.push_back(static_cast<float>(decode(dtype, bits)));
  }
  double operator()(Bits bits) const {
    return table_.empty() ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : table_[bits];
  }

 private:
  std::vector<float> table_;
};

const FastDecoder& decoder_for(DType dtype) {
  static const std::map<DType, FastDecoder> decoders = [] {
    std::map<DType, FastDecoder> all;
    for (const DType each : {DType::e4m3, DType::e5m2, DType::f16, DType::bf16, DType::f32})
      all.emplace(each, each);
    return all;
  }();
  return decoders.at(dtype);
}

// Measures errors in one float dtype. Infinity stands for the power of two above the largest value.
class UlpMeter {
 public:
  explicit UlpMeter(DType dtype)
      : smallest_normal_(static_cast<double>(smallest_normal(dtype))),
        largest_(static_cast<double>(largest(dtype))),
        overflow_(static_cast<double>(largest(dtype) + ulp_at(dtype, largest(dtype)))),
        per_binade_(static_cast<double>(0.5L / unit_roundoff(dtype))) {}

  double operator()(double got, double exact) const {
    if (std::isnan(got) || std::isnan(exact))
      return std::isnan(got) == std::isnan(exact) ? 0 : HUGE_VAL;
    if (got == exact) return 0;
    const double magnitude = std::clamp(std::fabs(exact), smallest_normal_, largest_);
    const auto binade = std::bit_cast<double>(std::bit_cast<Bits>(magnitude) >> 52 << 52);
    return std::fabs(std::clamp(got, -overflow_, overflow_) -
                     std::clamp(exact, -overflow_, overflow_)) /
           binade * per_binade_;
  }

 private:
  double smallest_normal_;
  double largest_;
  double overflow_;
  double per_binade_;
};

// As `assay check` judges the input alone.
bool is_allowed(const Sweep& sweep, const AssayContract& contract, const Case& test, Index index,
                const reference::Arguments& x, Real got) {
  reference::Interval allowed = widened_by(contract, sweep.dtype, sweep.output,
                                           mapped_under(contract, test, sweep.output, x));
  for (int input = 0; input < sweep.op->inputs; ++input) {
    allowed.allows_nan =
        allowed.allows_nan || may_signal(contract, test, sweep.operand_bits(index, input));
  }
  return allowed.contains(got);
}

}  // namespace

bool is_claimed(const Sweep& sweep, const AssayContract& contract, Index index) {
  if (contract.nan != ASSAY_NAN_UNSUPPORTED && contract.max_magnitude == 0) return true;
  for (int input = 0; input < sweep.op->inputs; ++input) {
    const double value = decoder_for(sweep.dtype)(sweep.operand_bits(index, input));
    if (std::isnan(value)
            ? contract.nan == ASSAY_NAN_UNSUPPORTED
            : contract.max_magnitude != 0 && std::fabs(value) > contract.max_magnitude)
      return false;
  }
  return true;
}

SweepResult judge_values(const Sweep& sweep, const AssayContract& contract, Index first,
                         Index count, const char* outputs) {
  const bool is_small = sweep.inputs() <= 65536;
  const bool is_measured = is_float(sweep.output) && sweep.output != DType::f64;
  const auto fast = reference::find_function(sweep.op->name)->in_double;
  const FastDecoder& input = decoder_for(sweep.dtype);
  const FastDecoder& output = decoder_for(is_measured ? sweep.output : DType::f32);
  const UlpMeter ulps_between(is_measured ? sweep.output : DType::f32);
  const int size = size_of(sweep.output);
  const double saturation =
      is_fp8(sweep.output) ? static_cast<double>(largest(sweep.output)) : HUGE_VAL;

  const Case test = sweep.case_at(first);
  const bool is_within_one_ulp =
      is_half(sweep.output) && contract.ulps == 0 && contract.ulps_of_one == 0 &&
      !allows(contract, ASSAY_FLUSHED_SUBNORMALS) && contract.nan != ASSAY_NAN_IGNORED;

  SweepResult result;
  for (Index index = first; index < first + count; ++index) {
    if (!is_claimed(sweep, contract, index)) continue;
    ++result.inputs;
    Bits bits = 0;
    std::memcpy(&bits, outputs + (index - first) * size, sizeof(bits));
    bits &= ~Bits{0} >> (64 - 8 * size);
    const double a = input(sweep.operand_bits(index, 0));
    const double b = sweep.op->inputs > 1 ? input(sweep.operand_bits(index, 1)) : 0;
    bool is_right = true;
    if (is_measured) {
      const double got = output(bits);
      const double exact = std::clamp(
          is_small ? static_cast<double>(precise_value(sweep.op->name, a).value_or(fast(a, b)))
                   : fast(a, b),
          -saturation, saturation);
      const double ulps = ulps_between(got, exact);
      if (ulps > result.worst_ulps) {
        result.worst_ulps = ulps;
        result.worst_at = index;
      }
      // The nearest value is right for every operation. Anything else goes to the full reference.
      const bool is_nearest =
          ulps < 0.5 && (std::isnan(got) || std::signbit(got) == std::signbit(exact));
      if (is_nearest && !is_small) continue;
      is_right = !is_within_one_ulp || ulps <= 1;
    }
    is_right =
        is_right && is_allowed(sweep, contract, test, index, {a, b}, decode(sweep.output, bits));
    if (!is_right && result.failures++ == 0) result.first_failure = index;
  }
  return result;
}

}  // namespace assay::properties
