#include "properties/tools/sweep/value_judge.hpp"

#include <cstring>

#include "properties/tools/sweep/precise.hpp"
#include "reference/catalogue/functions.hpp"

namespace assay::properties {
namespace {

using reference::Bits;

// Reads a float of at most 32 bits without long double, which is slow on NaN.
class FastDecoder {
 public:
  explicit FastDecoder(DType dtype) {
    for (Bits bits = 0; is_half(dtype) && bits < 65536; ++bits)
      table_.push_back(static_cast<float>(decode(dtype, bits)));
  }
  double operator()(Bits bits) const {
    return table_.empty() ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : table_[bits];
  }

 private:
  std::vector<float> table_;
};

const FastDecoder& decoder_for(DType dtype) {
  static const std::array decoders{FastDecoder(DType::f16), FastDecoder(DType::bf16),
                                   FastDecoder(DType::f32)};
  return decoders.at(static_cast<std::size_t>(dtype));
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

}  // namespace

SweepResult judge_values(const Sweep& sweep, Index first, Index count, const char* outputs) {
  const bool is_small = sweep.inputs() <= 65536;
  const bool is_measured = is_float(sweep.output) && sweep.output != DType::f64;
  const auto fast = reference::find_function(sweep.op->name)->in_double;
  const FastDecoder& input = decoder_for(sweep.dtype);
  const FastDecoder& output = decoder_for(is_measured ? sweep.output : DType::f32);
  const UlpMeter ulps_between(is_measured ? sweep.output : DType::f32);
  const int size = size_of(sweep.output);

  SweepResult result{Verdict::pass, count};
  for (Index index = first; index < first + count; ++index) {
    Bits bits = 0;
    std::memcpy(&bits, outputs + (index - first) * size, sizeof(bits));
    bits &= ~Bits{0} >> (64 - 8 * size);
    const double a = input(sweep.operand_bits(index, 0));
    const double b = sweep.op->inputs > 1 ? input(sweep.operand_bits(index, 1)) : 0;
    bool is_right = true;
    if (is_measured) {
      const double got = output(bits);
      const double exact =
          is_small ? static_cast<double>(precise_value(sweep.op->name, a).value_or(fast(a, b)))
                   : fast(a, b);
      const double ulps = ulps_between(got, exact);
      if (ulps > result.worst_ulps) {
        result.worst_ulps = ulps;
        result.worst_at = index;
      }
      // The nearest value is right for every operation. Anything else goes to the full reference.
      const bool is_nearest =
          ulps < 0.5 && (std::isnan(got) || std::signbit(got) == std::signbit(exact));
      if (is_nearest && !is_small) continue;
      is_right = !is_half(sweep.output) || ulps <= 1;
    }
    is_right = is_right && sweep.op->elementwise_result(sweep.dtype, sweep.output, {a, b})
                               .contains(decode(sweep.output, bits));
    if (!is_right && result.failures++ == 0) result.first_failure = index;
  }
  return result;
}

}  // namespace assay::properties
