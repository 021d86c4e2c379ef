#include "properties/judge/prepared_call.hpp"

#include <fmt/format.h>

#include "properties/case/line.hpp"
#include "properties/case/values.hpp"

namespace assay::properties {
namespace {

using fixtures::Bits;
using fixtures::KeyRange;
using reference::Interval;

std::vector<fixtures::Pattern> patterns_of(const Case& test, const Problem& problem) {
  std::vector<fixtures::Pattern> patterns;
  patterns.reserve(problem.inputs.size());
  for (int input = 0; input < test.op->inputs; ++input)
    patterns.push_back(pattern_of(test, problem.inputs[input], input));
  return patterns;
}

KeyRange keys_of(const Interval& allowed, DType dtype, const fixtures::ElementOrder& order) {
  if (!allowed.has_numbers()) return {1, 0, allowed.allows_nan};
  const std::int64_t low = order.key(encode(dtype, allowed.low));
  return {low,
          reference::is_same_value(allowed.low, allowed.high)
              ? low
              : order.key(encode(dtype, allowed.high)),
          allowed.allows_nan};
}

// Of the way from the ideal value to the bound on that side: 2 stands for anything beyond it.
double share_used(const Interval& allowed, Real got) {
  if (!allowed.contains(got)) return 2;
  const Real room = (got > allowed.ideal ? allowed.high : allowed.low) - allowed.ideal;
  const Real share = got == allowed.ideal ? 0 : (got - allowed.ideal) / room;
  return std::isfinite(share) && std::isfinite(room) ? static_cast<double>(share) : -1;
}

std::string describe_index(const Shape& shape, Index logical) {
  if (shape.size() < 2) return fmt::format("output[{}]", logical);
  Shape coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; logical /= shape[axis])
    coordinates[axis] = logical % shape[axis];
  return fmt::format("output[{}]", fmt::join(coordinates, ","));
}

}  // namespace

fixtures::ElementOrder order_of(DType dtype) {
  return {size_of(dtype), format_of(dtype).is_signed,
          is_float(dtype) ? encode(dtype, reference::infinity) : 0};
}

PreparedCall::PreparedCall(const fixtures::LoadedSubject& loaded, const Case& test,
                           const Problem& problem, const AssayCall& unplaced, const AssayPlan& plan,
                           const AssayContract& contract)
    : test_(test),
      problem_(problem),
      patterns_(patterns_of(test, problem)),
      buffers_(loaded, buffer_plans(plan), poisons.size()),
      output_buffer_(static_cast<std::size_t>(test.out_alias.value_or(test.op->inputs))),
      call_(unplaced),
      allowed_(test, problem, patterns_, plan.depth, contract),
      keeps_to_stream_((contract.takes & ASSAY_GRAPHS) != 0) {
  call_.workspace_bytes = plan.workspace_bytes;
  call_.stream = loaded.stream();
}

std::vector<fixtures::BufferPlan> PreparedCall::buffer_plans(const AssayPlan& plan) const {
  constexpr std::array<const char*, max_inputs> names{"input a", "input b", "input c"};
  std::vector<fixtures::BufferPlan> plans;
  for (int input = 0; input < test_.op->inputs; ++input) {
    const bool is_output = test_.out_alias == input;
    plans.push_back({is_output ? "the output" : names[input], problem_.inputs[input].stored,
                     &patterns_[input], is_output});
  }
  if (!test_.out_alias) plans.push_back({"the output", problem_.output, nullptr, true});
  plans.push_back(
      {"the workspace", {{static_cast<Index>(plan.workspace_bytes)}, {1}}, nullptr, true, true});
  return plans;
}

int PreparedCall::prepare(int first) {
  const int end = first + buffers_.copies();
  for (int round = end - 1; round >= first; --round) {
    select(round);
    buffers_.reset(poison_);
  }
  buffers_.hand_over({test_.schedule + static_cast<std::uint64_t>(first),
                      static_cast<int>(call_.limits.multiprocessors), call_.max_shared_bytes,
                      keeps_to_stream_});
  return end;
}

void PreparedCall::select(int round) {
  poison_ = poisons[round];
  buffers_.select(round % buffers_.copies());
  for (int input = 0; input < call_.input_count; ++input)
    call_.inputs[input].data = buffers_.origin(input);
  call_.output.data = buffers_.origin(output_buffer_);
  call_.workspace = buffers_.origin(buffers_.size() - 1);
}

Bits PreparedCall::poison_bits() const {
  return poison_ * Bits{0x0101010101010101} >> (64 - 8 * size_of(problem_.output_dtype));
}

void PreparedCall::check_values(Outcome& outcome, std::optional<Index> budget) {
  const DType dtype = problem_.output_dtype;
  const fixtures::ElementOrder order = order_of(dtype);
  const Index count = problem_.output.count();
  const Index cost = test_.op->removes_axes() ? std::max<Index>(problem_.reduced_count, 1) : 1;
  std::vector<KeyRange> ranges;
  const auto check = [&](Index first, Index end, Index period) {
    ranges.clear();
    for (Index index = first; index < first + period; ++index) {
      const Interval allowed = allowed_.at(index);
      outcome.apply(allowed.is_exact() ? Law::exact : Law::bound);
      if (index < shown_outputs && !allowed.is_exact()) {
        outcome.bound_used = std::max(outcome.bound_used,
                                      share_used(allowed, decode(dtype, output().element(index))));
      }
      ranges.push_back(keys_of(allowed, dtype, order));
      poison_could_pass_ = poison_could_pass_ || order.accepts(ranges.back(), poison_bits());
    }
    if (const auto wrong = output().first_outside(first, end, order, ranges))
      throw wrong_element(*wrong);
  };

  const AllowedOutputs::Stretch whole =
      count > 0 ? allowed_.stretch_from(0) : AllowedOutputs::Stretch{0, 0};
  if (budget && (whole.end == count ? whole.period : count) > std::max<Index>(*budget / cost, 1)) {
    constexpr Index most_samples = 16;
    const Index samples = std::clamp<Index>(*budget / cost, 2, most_samples);
    const Index length = std::clamp<Index>(*budget / cost / samples, 1, count);
    for (Index sample = 0; sample < samples; ++sample) {
      const Index first = (count - length) / (samples - 1) * sample;
      const Index from = sample + 1 == samples ? count - length : first;
      check(from, from + length, length);
    }
    return;
  }
  for (Index first = 0; first < count;) {
    const AllowedOutputs::Stretch stretch = allowed_.stretch_from(first);
    check(first, stretch.end, stretch.period);
    first = stretch.end;
  }
}

Violation PreparedCall::wrong_element(Index index) {
  const DType dtype = problem_.output_dtype;
  const Interval allowed = allowed_.at(index);
  const Bits bits = output().element(index);
  const std::string bound =
      allowed.is_exact()
          ? "exact"
          : fmt::format("[{}, {}]{}", number_text(allowed.low, dtype),
                        number_text(allowed.high, dtype), allowed.allows_nan ? " or nan" : "");
  std::string detail = fmt::format(
      "{}: got {}, want {}, bound {}", describe_index(problem_.output.shape, index),
      number_text(decode(dtype, bits), dtype), number_text(allowed.ideal, dtype), bound);
  if (bits == poison_bits() && !test_.out_alias)
    return {Law::written, detail + "; it holds poison"};
  return {allowed.is_exact() ? Law::exact : Law::bound, detail};
}

void PreparedCall::check_want() const {
  const DType dtype = problem_.output_dtype;
  for (Index index = 0; index < static_cast<Index>(test_.want.size()); ++index) {
    const Real got = decode(dtype, output().element(index));
    const Real want = is_float(dtype) ? round_to(dtype, test_.want[index]) : test_.want[index] + 0;
    if (!reference::is_same_value(got, want)) {
      throw Violation{Law::want, fmt::format("{}: got {}, want {}, bound exact",
                                             describe_index(problem_.output.shape, index),
                                             number_text(got, dtype), number_text(want, dtype))};
    }
  }
}

void PreparedCall::check_output_is_unwritten() const {
  for (Index index = 0; index < problem_.output.count(); ++index) {
    if (output().element(index) !=
        (test_.out_alias ? patterns_[output_buffer_].at(index) : poison_bits())) {
      throw Violation{Law::refusal, fmt::format("the call was refused, yet it wrote {}",
                                                describe_index(problem_.output.shape, index))};
    }
  }
}

void PreparedCall::check_untouched() {
  for (std::size_t buffer = 0; buffer < buffers_.size(); ++buffer) {
    if (const auto damage = buffers_.buffer(buffer).find_damage(poison_)) {
      const fixtures::BufferPlan& plan = buffers_.plan(buffer);
      throw Violation{Law::untouched, fmt::format("byte {} of {} ({} bytes) changed", *damage,
                                                  plan.name, plan.span_bytes())};
    }
  }
}

void PreparedCall::record_leading_outputs(Outcome& outcome) {
  outcome.got.clear();
  outcome.want.clear();
  for (Index index = 0; index < std::min<Index>(problem_.output.count(), shown_outputs); ++index) {
    outcome.got.push_back(output().element(index));
    outcome.want.push_back(encode(problem_.output_dtype, allowed_.at(index).ideal));
  }
}

}  // namespace assay::properties
