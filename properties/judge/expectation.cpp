#include "properties/judge/expectation.hpp"

#include <numeric>

#include "properties/case/values.hpp"

namespace assay::properties {
namespace {

using reference::Fold;
using reference::Interval;

constexpr Index longest_period = Index{1} << 22;

// 0, for none, is sticky.
Index common_period(Index a, Index b) {
  if (a == 0 || b == 0 || a > longest_period || b > longest_period) return 0;
  const Index both = std::lcm(a, b);
  return both <= longest_period ? both : 0;
}

// Of the background, over indices `step` apart and within one run.
Index period_of(const fixtures::Pattern& pattern, Index step) {
  const auto entries = static_cast<Index>(pattern.table.size());
  return pattern.run > 1 ? 1 : entries / std::gcd(entries, step);
}

// How many indices, from `index` on and `step` apart, come before the next break in the pattern.
Index steps_before_break(const fixtures::Pattern& pattern, Index index, Index step, Index most) {
  if (step == 0) return most;
  if (pattern.run > 1) most = std::min(most, (pattern.run - 1 - index % pattern.run) / step + 1);
  for (auto planted = pattern.planted_from(index); planted != pattern.planted.end(); ++planted) {
    const Index distance = planted->first - index;
    if (distance % step == 0) return std::min(most, std::max<Index>(distance / step, 1));
  }
  return most;
}

}  // namespace

Expectation::Expectation(const Case& test, const Problem& problem,
                         const std::vector<fixtures::Pattern>& patterns, Index depth)
    : test_(test),
      problem_(problem),
      patterns_(patterns),
      setting_{test.dtype,
               problem.output_dtype,
               problem.reduced_count,
               depth > 0 ? std::min(depth, problem.reduced_count) : problem.reduced_count,
               test.correction,
               test.atomic},
      output_axes_(merged_axes(true, !test.op->removes_axes())),
      reduced_axes_(merged_axes(false, true)) {
  if (test.op->inputs == 0) fill_value_ = fill_value(test);
  find_repetition();
}

Expectation::Axes Expectation::merged_axes(bool kept, bool reduced) const {
  Axes axes;
  for (std::size_t place = problem_.shape.size(); place-- > 0;) {
    if (!(problem_.reduced[place] ? reduced : kept) || problem_.shape[place] == 1) continue;
    Axis axis{problem_.shape[place], {}};
    bool continues = !axes.empty();
    for (std::size_t input = 0; input < problem_.inputs.size(); ++input) {
      axis.steps[input] = problem_.inputs[input].index_steps[place];
      continues = continues && axis.steps[input] == axes.back().steps[input] * axes.back().extent;
    }
    if (continues) {
      axes.back().extent *= axis.extent;
    } else {
      axes.push_back(axis);
    }
  }
  if (axes.empty()) axes.push_back({1, {}});
  return axes;
}

Expectation::Indices Expectation::locate(const Axes& axes, std::size_t first_axis, Index position,
                                         Indices start) {
  for (std::size_t axis = first_axis; axis < axes.size(); ++axis) {
    const bool is_last = axis + 1 == axes.size();
    const Index coordinate = is_last ? position : position % axes[axis].extent;
    if (!is_last) position /= axes[axis].extent;
    for (int input = 0; input < max_inputs; ++input)
      start[input] += coordinate * axes[axis].steps[input];
  }
  return start;
}

reference::Arguments Expectation::arguments_at(const Indices& indices) const {
  reference::Arguments arguments{fill_value_};
  for (std::size_t input = 0; input < patterns_.size(); ++input) {
    arguments[input] = decode(problem_.inputs[input].dtype, patterns_[input].at(indices[input]));
  }
  return arguments;
}

void Expectation::fold_run(Indices start, Index first_index, reference::Oracle& oracle) const {
  const Axis& run = reduced_axes_[0];
  Index period = 1;
  for (std::size_t input = 0; input < patterns_.size(); ++input) {
    period = common_period(period, period_of(patterns_[input], run.steps[input]));
  }
  if (period == 0) period = run.extent;
  const auto advance = [&](Indices& indices, Index steps) {
    for (int input = 0; input < max_inputs; ++input) indices[input] += steps * run.steps[input];
  };
  for (Index done = 0; done < run.extent;) {
    Index length = run.extent - done;
    for (std::size_t input = 0; input < patterns_.size(); ++input) {
      length = steps_before_break(patterns_[input], start[input], run.steps[input], length);
    }
    Indices indices = start;
    for (Index phase = 0; phase < std::min(length, period); ++phase, advance(indices, 1)) {
      const Index repeats = length <= period ? 0 : (length - 1 - phase) / period;
      const Index first = first_index + done + phase;
      oracle.add({test_.op->term(test_.dtype, arguments_at(indices)).ideal, repeats + 1, first,
                  first + repeats * period});
    }
    advance(start, length);
    done += length;
  }
}

void Expectation::fold(Indices start, reference::Oracle& oracle) const {
  const Index length = reduced_axes_[0].extent;
  for (Index run = 0; run * length < problem_.reduced_count; ++run) {
    fold_run(locate(reduced_axes_, 1, run, start), run * length, oracle);
  }
}

const reference::SoftmaxOracle& Expectation::softmax_row(Index output) {
  constexpr std::size_t most_rows_kept = 1 << 20;
  Index inner = 1;
  for (std::size_t axis = problem_.shape.size() - 1; !problem_.reduced[axis]; --axis)
    inner *= problem_.shape[axis];
  const Indices start =
      locate(output_axes_, 0, output - output / inner % problem_.reduced_count * inner, {});
  if (softmax_rows_.size() > (inner == 1 ? 1 : most_rows_kept)) softmax_rows_.clear();
  auto& row = softmax_rows_[start];
  if (!row) {
    row = make_softmax_oracle(setting_);
    fold(start, *row);
  }
  return *row;
}

Interval Expectation::at(Index output) {
  const Indices indices = locate(output_axes_, 0, output, {});
  const reference::Operation& op = *test_.op;
  if (op.is_elementwise())
    return op.elementwise_result(test_.dtype, problem_.output_dtype, arguments_at(indices));
  if (op.fold == Fold::softmax) return softmax_row(output).share_of(arguments_at(indices)[0]);
  const auto oracle = make_oracle(op.fold, setting_);
  fold(indices, *oracle);
  return oracle->result();
}

// Stepping the outermost output axis by each input's period leaves every value as it was. Planted
// elements and the ends of runs break that, and are handled where they map to a single output.
void Expectation::find_repetition() {
  const Index outputs = problem_.output.count();
  if (outputs <= recipe_period) return;
  const bool is_softmax = test_.op->fold == Fold::softmax;
  if (is_softmax && !problem_.reduced[problem_.shape.size() - 1]) return;
  const Axis& outermost = output_axes_.back();
  const bool all_constant =
      std::all_of(patterns_.begin(), patterns_.end(), [](const fixtures::Pattern& pattern) {
        return pattern.table.size() == 1 && pattern.planted.empty();
      });
  Index period = all_constant ? 1 : outputs / outermost.extent;
  Index steps = 1;
  for (std::size_t input = 0; input < patterns_.size(); ++input) {
    const fixtures::Pattern& pattern = patterns_[input];
    if (outermost.steps[input] == 0) continue;
    steps = common_period(steps, period_of(pattern, outermost.steps[input]));
    if (pattern.run == 1 && pattern.planted.empty()) continue;
    const Index stored = problem_.inputs[input].stored.count();
    if (stored != problem_.count || (test_.op->removes_axes() && pattern.run > 1)) return;
    for (Index end = pattern.run; pattern.run > 1 && end < stored; end += pattern.run)
      breaks_.push_back(end);
    for (const auto& [index, bits] : pattern.planted) {
      Index output = 0;
      const Shape& index_steps = problem_.inputs[input].index_steps;
      for (std::size_t axis = 0; axis < problem_.shape.size(); ++axis) {
        if (index_steps[axis] == 0 || (problem_.reduced[axis] && !is_softmax)) continue;
        output = output * problem_.shape[axis] + index / index_steps[axis] % problem_.shape[axis];
      }
      breaks_.insert(breaks_.end(), {output, output + 1});
    }
  }
  std::sort(breaks_.begin(), breaks_.end());
  if (is_softmax) break_every_ = problem_.reduced_count;
  period_ = steps > 0 && period <= longest_period / steps ? period * steps : 0;
}

Expectation::Stretch Expectation::stretch_from(Index first) const {
  constexpr Index batch = 1 << 16;
  Index end = problem_.output.count();
  if (period_ == 0 || (break_every_ != 0 && break_every_ < 2 * period_ + batch)) {
    end = std::min(end, first + batch);
    return {end, end - first};
  }
  if (break_every_ != 0) end = first - first % break_every_ + break_every_;
  const auto next = std::upper_bound(breaks_.begin(), breaks_.end(), first);
  if (next != breaks_.end()) end = std::min(end, *next);
  return {end, std::min(period_, end - first)};
}

}  // namespace assay::properties
