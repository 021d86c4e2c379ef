#include "properties/judge/prepared_call.hpp"

#include <fmt/format.h>

#include "properties/case/values.hpp"
#include "properties/contract/scope.hpp"
#include "properties/judge/advice.hpp"

namespace assay::properties {
namespace {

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

// Explaining a case judges its outputs again, which a larger one is spared.
constexpr Index most_elements_explained = Index{1} << 20;
// For a sample: the elements that its reference may read, and the outputs at its end and before.
constexpr Index reference_budget = Index{1} << 20;
constexpr Index most_written_judged = 2048;

}  // namespace

PreparedCall::PreparedCall(const fixtures::LoadedSubject& loaded, const Case& test,
                           const Problem& problem, const AssayCall& unplaced, const AssayPlan& plan,
                           const AssayContract& contract)
    : GuardedCall(test, problem, unplaced, contract),
      contract_(contract),
      depth_(plan.depth),
      patterns_(patterns_of(test, problem)),
      output_buffer_(static_cast<std::size_t>(test.out_alias.value_or(test.op->inputs))),
      allowed_(test, problem, patterns_, plan.depth, contract) {
  constexpr std::array<const char*, max_inputs> names{"input a", "input b", "input c"};
  std::vector<fixtures::BufferPlan> plans;
  for (int input = 0; input < test.op->inputs; ++input) {
    const bool is_output = test.out_alias == input;
    plans.push_back({is_output ? "the output" : names[input], problem.inputs[input].stored,
                     &patterns_[input], is_output});
  }
  if (!test.out_alias) plans.push_back({"the output", problem.output, nullptr, true});
  allocate(loaded, std::move(plans), plan);
}

void PreparedCall::place_operands() {
  for (int input = 0; input < call_.input_count; ++input)
    call_.inputs[input].data = buffers_->origin(input);
  call_.output.data = buffers_->origin(output_buffer_);
}

std::uint64_t PreparedCall::digest() const {
  return first_output().digest(order_of(problem_.output_dtype));
}

void PreparedCall::note_non_finite_inputs(Traits& traits) const {
  for (std::size_t input = 0; input < patterns_.size(); ++input)
    note_non_finite(patterns_[input], problem_.inputs[input].dtype, traits);
}

Real PreparedCall::got_at(Index index) const {
  return decode(problem_.output_dtype, first_output().element(index));
}

Interval PreparedCall::allowed_at(AllowedOutputs& allowed, Index index) const {
  return allowed.allows_any_tie() ? allowed.among_ties(index, got_at(index)) : allowed.at(index);
}

std::optional<Index> PreparedCall::first_wrong(Index first, const AllowedOutputs::Stretch& stretch,
                                               Outcome& outcome) {
  const DType dtype = problem_.output_dtype;
  const fixtures::ElementOrder order = order_of(dtype);
  std::vector<KeyRange> ranges;
  for (Index index = first; index < first + stretch.period; ++index) {
    const Interval allowed = allowed_at(allowed_, index);
    outcome.apply(allowed.is_exact() ? Law::exact : Law::bound);
    if (index < shown_outputs && !allowed.is_exact())
      outcome.bound_used = std::max(outcome.bound_used, share_used(allowed, got_at(index)));
    ranges.push_back(keys_of(allowed, dtype, order));
    poison_could_pass_ = poison_could_pass_ || order.accepts(ranges.back(), poison_bits(dtype));
  }
  return first_output().first_outside(first, stretch.end, order, ranges);
}

Index PreparedCall::reference_cost() const {
  return allowed_.elements_read() * (test_.op->is_users ? 300 : 120);
}

Index PreparedCall::check_written(Outcome& outcome, bool explains) {
  const std::vector<Index> written = buffers_->sparse(output_buffer_)->changed_elements();
  const Index read_before = allowed_.elements_read();
  Index judged = 0;
  // From the end, where an index has most likely overflowed; then across the rest.
  const auto count = static_cast<Index>(written.size());
  const Index step = std::max<Index>(count / most_written_judged, 1);
  for (Index place = count - 1; place >= 0; place -= judged < most_written_judged ? 1 : step) {
    if (first_wrong(written[place], {written[place] + 1, 1}, outcome))
      throw worst_from(written[place], !outcome.reached.has(Trait::non_finite), explains);
    ++judged;
    if (allowed_.elements_read() - read_before > reference_budget) break;
  }
  return judged;
}

void PreparedCall::check_values(Outcome& outcome, bool explains) {
  const bool is_too_long =
      test_.op->has_host_reference && problem_.count > most_host_reference_elements;
  const bool is_sampled_here = test_.is_sampled && problem_.output.count() > reference_budget &&
                               buffers_->sparse(0) == nullptr;
  if (!is_too_long && !is_sampled_here) return check_every_value(outcome, explains);
  check_sample(reference_budget, outcome, explains);
}

void PreparedCall::check_sample(Index budget) {
  Outcome outcome;
  check_sample(budget, outcome, false);
}

void PreparedCall::check_every_value(Outcome& outcome, bool explains) {
  const Index count = problem_.output.count();
  if (count > 0 && !test_.out_alias) outcome.apply(Law::written);
  for (Index first = 0; first < count;) {
    const AllowedOutputs::Stretch stretch = allowed_.stretch_from(first);
    if (const auto wrong = first_wrong(first, stretch, outcome))
      throw worst_from(*wrong, !outcome.reached.has(Trait::non_finite), explains);
    first = stretch.end;
  }
  note_let_through(outcome);
}

void PreparedCall::check_sample(Index budget, Outcome& outcome, bool explains) {
  constexpr Index most_samples = 16;
  const Index count = problem_.output.count();
  const Index affordable =
      budget / (test_.op->removes_axes() ? std::max<Index>(problem_.reduced_count, 1) : 1);
  const AllowedOutputs::Stretch whole =
      count > 0 ? allowed_.stretch_from(0) : AllowedOutputs::Stretch{0, 0};
  if ((whole.end == count ? whole.period : count) <= std::max<Index>(affordable, 1))
    return check_every_value(outcome, explains);
  const Index samples = std::clamp<Index>(affordable, 2, most_samples);
  const Index length = std::clamp<Index>(affordable / samples, 1, count);
  std::vector<Index> firsts;
  firsts.reserve(samples);
  for (Index sample = 0; sample < samples; ++sample)
    firsts.push_back(sample + 1 == samples ? count - length
                                           : (count - length) / (samples - 1) * sample);
  for (const double share : shares_at_boundaries(*buffers_)) {
    const auto middle = static_cast<Index>(share * static_cast<double>(count));
    firsts.push_back(std::clamp<Index>(middle - length / 2, 0, count - length));
  }
  outcome.was_sampled = true;
  for (const Index first : firsts) {
    if (const auto wrong = first_wrong(first, {first + length, length}, outcome))
      throw worst_from(*wrong, false, explains);
  }
}

Shape PreparedCall::reach_of(Index output) const {
  if (problem_.shape != test_.shape) return {};
  Shape reach = problem_.shape;
  for (std::size_t axis = reach.size(); axis-- > 0;) {
    if (problem_.reduced[axis] && test_.op->removes_axes()) continue;
    if (!problem_.reduced[axis]) reach[axis] = output % problem_.shape[axis] + 1;
    output /= problem_.shape[axis];
  }
  return reach;
}

// So that a slight error early in the output does not hide a gross one after it.
Violation PreparedCall::worst_from(Index first, bool has_finite_inputs, bool explains) {
  constexpr Index most_outputs_searched = 1024;
  const DType dtype = problem_.output_dtype;
  const auto describe = [&](Index index) {
    return describe_element("output", problem_.output.shape, index, dtype, got_at(index),
                            allowed_at(allowed_, index));
  };
  const auto holds_poison = [&](Index index) {
    return !test_.out_alias && first_output().element(index) == poison_bits(dtype);
  };
  if (holds_poison(first))
    return {
        Law::written, describe(first) + "; it holds poison", Severity::gross, {}, reach_of(first)};

  const bool is_small = problem_.count <= most_elements_explained;
  const Index end =
      std::min(problem_.output.count(), first + (is_small ? most_outputs_searched : 1));
  Index worst = first;
  Miss miss = miss_of(allowed_at(allowed_, first), got_at(first), dtype, has_finite_inputs);
  for (Index index = first + 1; index < end && miss.severity != Severity::non_finite; ++index) {
    const Interval allowed = allowed_at(allowed_, index);
    if (allowed.contains(got_at(index)) || holds_poison(index)) continue;
    if (const Miss other = miss_of(allowed, got_at(index), dtype, has_finite_inputs);
        other.severity > miss.severity) {
      worst = index;
      miss = other;
    }
  }

  Violation violation{allowed_at(allowed_, worst).is_exact() ? Law::exact : Law::bound,
                      describe(worst),
                      miss.severity,
                      {},
                      reach_of(worst)};
  if (!explains) return violation;
  for (std::size_t input = 0; input < patterns_.size() && is_small; ++input)
    note_input(std::string(1, static_cast<char>('a' + input)), problem_.inputs[input],
               patterns_[input], violation.notes);
  violation.notes.push_back(miss.text(dtype));
  const auto change = change_that_allows(contract_, miss, [&](const AssayContract& changed) {
    AllowedOutputs allowed(test_, problem_, patterns_, depth_, changed);
    return allowed_at(allowed, worst).contains(got_at(worst));
  });
  if (change) violation.remedy = "the contract would allow it with " + *change;
  return violation;
}

void PreparedCall::note_let_through(Outcome& outcome) const {
  const std::optional<AssayContract> strict = without_allowances(contract_);
  if (!strict || problem_.count > most_elements_explained) return;
  AllowedOutputs usual(test_, problem_, patterns_, depth_, *strict);
  for (Index index = 0; index < std::min<Index>(problem_.output.count(), shown_outputs); ++index) {
    const Interval allowed = allowed_at(usual, index);
    const Real got = got_at(index);
    if (allowed.contains(got) || relative_error(allowed, got) <= outcome.let_through.error)
      continue;
    outcome.let_through = {describe_element("output", problem_.output.shape, index,
                                            problem_.output_dtype, got, allowed),
                           relative_error(allowed, got)};
  }
}

void PreparedCall::check_output_is_unwritten() const {
  for (Index index = 0; index < problem_.output.count(); ++index) {
    if (first_output().element(index) != (test_.out_alias ? patterns_[output_buffer_].at(index)
                                                          : poison_bits(problem_.output_dtype))) {
      throw Violation{Law::refusal,
                      fmt::format("the call was refused, yet it wrote {}",
                                  describe_index("output", problem_.output.shape, index))};
    }
  }
}

void PreparedCall::record_leading_outputs(Outcome& outcome) {
  outcome.got.clear();
  outcome.want.clear();
  for (Index index = 0; index < std::min<Index>(problem_.output.count(), shown_outputs); ++index) {
    outcome.got.push_back(first_output().element(index));
    outcome.want.push_back(encode(problem_.output_dtype, allowed_.at(index).ideal));
  }
}

}  // namespace assay::properties
