#include "properties/judge/allowed_outputs.hpp"

#include <numeric>

#include "properties/case/values.hpp"
#include "properties/judge/allowance.hpp"

namespace assay::properties {
namespace {

using reference::Fold;
using reference::Interval;

constexpr Index longest_period = Index{1} << 22;

bool passes_over_nan(const AssayContract& contract, const Case& test) {
  return contract.nan == ASSAY_NAN_IGNORED &&
         (test.op->fold == Fold::min || test.op->fold == Fold::max);
}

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

AllowedOutputs::AllowedOutputs(const Case& test, const Problem& problem,
                               const std::vector<fixtures::Pattern>& patterns, Index depth,
                               const AssayContract& contract)
    : test_(test),
      problem_(problem),
      patterns_(patterns),
      contract_(contract),
      setting_(setting_under(contract, test, problem, depth)),
      output_axes_(merged_axes(true, !test.op->removes_axes())),
      reduced_axes_(merged_axes(false, true)) {
  if (test.op->inputs == 0) fill_value_ = fill_value(test);
  find_repetition();
}

AllowedOutputs::Axes AllowedOutputs::merged_axes(bool kept, bool reduced) const {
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

AllowedOutputs::Indices AllowedOutputs::locate(const Axes& axes, std::size_t first_axis,
                                               Index position, Indices start) {
  for (std::size_t axis = first_axis; axis < axes.size(); ++axis) {
    const bool is_last = axis + 1 == axes.size();
    const Index coordinate = is_last ? position : position % axes[axis].extent;
    if (!is_last) position /= axes[axis].extent;
    for (int input = 0; input < max_inputs; ++input)
      start[input] += coordinate * axes[axis].steps[input];
  }
  return start;
}

reference::Arguments AllowedOutputs::arguments_at(const Indices& indices) const {
  ++elements_read_;
  reference::Arguments arguments{fill_value_};
  for (std::size_t input = 0; input < patterns_.size(); ++input) {
    arguments[input] = decode(problem_.inputs[input].dtype, patterns_[input].at(indices[input]));
  }
  return arguments;
}

void AllowedOutputs::fold_run(Indices start, Index first_index, Index count, Pass& pass) const {
  const Axis& run = reduced_axes_[0];
  Index period = 1;
  for (std::size_t input = 0; input < patterns_.size(); ++input) {
    period = common_period(period, period_of(patterns_[input], run.steps[input]));
  }
  if (period == 0) period = count;
  const bool skips_nan = passes_over_nan(contract_, test_);
  const auto advance = [&](Indices& indices, Index steps) {
    for (int input = 0; input < max_inputs; ++input) indices[input] += steps * run.steps[input];
  };
  for (Index done = 0; done < count;) {
    Index length = count - done;
    for (std::size_t input = 0; input < patterns_.size(); ++input) {
      length = steps_before_break(patterns_[input], start[input], run.steps[input], length);
    }
    Indices indices = start;
    for (Index phase = 0; phase < std::min(length, period); ++phase, advance(indices, 1)) {
      const Index repeats = length <= period ? 0 : (length - 1 - phase) / period;
      const Index first = first_index + done + phase;
      const Interval term = test_.op->term(test_.dtype, arguments_at(indices), setting_.is_narrow);
      pass.met_nan = pass.met_nan || term.allows_nan;
      if (skips_nan && !term.has_numbers()) continue;
      pass.oracle.add({term.*pass.end, repeats + 1, first, first + repeats * period});
    }
    advance(start, length);
    done += length;
  }
}

void AllowedOutputs::fold(Indices start, Pass& pass) const {
  const Index length = reduced_axes_[0].extent;
  for (Index run = 0; run * length < problem_.reduced_count; ++run) {
    fold_run(locate(reduced_axes_, 1, run, start), run * length, length, pass);
  }
}

Interval AllowedOutputs::mapped_from(const Indices& indices) const {
  Interval allowed = mapped_under(contract_, test_, problem_.output_dtype, arguments_at(indices));
  if (!is_float(problem_.output_dtype)) return allowed;
  for (std::size_t input = 0; input < patterns_.size(); ++input) {
    allowed.allows_nan =
        allowed.allows_nan || may_signal(contract_, test_, patterns_[input].at(indices[input]));
  }
  return allowed;
}

Interval AllowedOutputs::reduced_from(Indices start) const {
  const auto folded = [&](Real Interval::*end) {
    const auto oracle = make_oracle(test_.op->fold, setting_);
    Pass pass{*oracle, end};
    fold(start, pass);
    Interval result = oracle->result();
    // With nothing but NaN to pass over, the result is the identity or NaN.
    if (pass.met_nan &&
        (passes_over_nan(contract_, test_) ? std::isinf(result.ideal) : test_.op->is_users))
      result.allows_nan = true;
    return result;
  };
  Interval result = folded(&Interval::ideal);
  if (!test_.op->is_users) return result;
  result.include(folded(&Interval::low));
  result.include(folded(&Interval::high));
  return result.rounded_to(problem_.output_dtype);
}

std::vector<Interval> AllowedOutputs::by_host_from(Indices start) const {
  reference::Rows rows;
  for (Index element = 0; element < problem_.reduced_count; ++element) {
    const reference::Arguments x = arguments_at(locate(reduced_axes_, 0, element, start));
    for (int input = 0; input < test_.op->inputs; ++input) rows[input].push_back(x[input]);
  }
  std::vector<Interval> allowed = test_.op->rows(rows);
  for (Interval& each : allowed) each = each.rounded_to(problem_.output_dtype);
  return allowed;
}

std::pair<Index, AllowedOutputs::Indices> AllowedOutputs::row_of(Index output) const {
  Index inner = 1;
  for (std::size_t axis = problem_.shape.size() - 1; !problem_.reduced[axis]; --axis)
    inner *= problem_.shape[axis];
  const Index place = output / inner % problem_.reduced_count;
  return {place, locate(output_axes_, 0, output - place * inner, {})};
}

// Outputs are mostly asked for in order, so the row's sum goes on from where it was.
Interval AllowedOutputs::sum_of_first(Index count, Indices start, Row& row) const {
  if (!row.sum || count < row.summed) {
    row.sum = make_oracle(Fold::sum, setting_);
    row.summed = 0;
  }
  Pass pass{*row.sum};
  fold_run(locate(reduced_axes_, 0, row.summed, start), row.summed, count - row.summed, pass);
  row.summed = count;
  return row.sum->result();
}

Interval AllowedOutputs::in_row(Index output) {
  constexpr std::size_t most_rows_kept = 1 << 20;
  const auto [place, start] = row_of(output);
  if (rows_.size() > (problem_.reduced[problem_.shape.size() - 1] ? 1 : most_rows_kept))
    rows_.clear();
  Row& row = rows_[start];
  if (test_.op->rows) {
    if (row.by_host.empty()) row.by_host = by_host_from(start);
    return row.by_host[place];
  }
  if (test_.op->is_scan()) {
    const bool is_inclusive = test_.op->row_result == reference::RowResult::sum_through;
    return sum_of_first(is_inclusive ? place + 1 : place, start, row);
  }
  if (!row.softmax) {
    row.softmax = make_softmax_oracle(setting_);
    Pass pass{*row.softmax};
    fold(start, pass);
  }
  const Real element = arguments_at(locate(output_axes_, 0, output, {}))[0];
  return test_.op->row_result == reference::RowResult::log_share
             ? row.softmax->log_share_of(element)
             : row.softmax->share_of(element);
}

Interval AllowedOutputs::at(Index output) {
  const Indices indices = locate(output_axes_, 0, output, {});
  const Fold fold = test_.op->fold;
  const Interval allowed = fold == Fold::none      ? mapped_from(indices)
                           : fold == Fold::softmax ? in_row(output)
                           : fold == Fold::by_host ? by_host_from(indices)[0]
                                                   : reduced_from(indices);
  return widened_by(contract_, test_.dtype, problem_.output_dtype, allowed);
}

bool AllowedOutputs::allows_any_tie() const {
  return allows(contract_, ASSAY_ANY_TIE) &&
         (test_.op->fold == Fold::argmin || test_.op->fold == Fold::argmax);
}

Interval AllowedOutputs::among_ties(Index output, Real got) {
  const Interval first = at(output);
  if (got < 0 || got >= static_cast<Real>(problem_.reduced_count)) return first;
  const auto element_at = [&](Real place) {
    return arguments_at(locate(reduced_axes_, 0, static_cast<Index>(place),
                               locate(output_axes_, 0, output, {})))[0];
  };
  const Real chosen = element_at(got);
  const Real best = element_at(first.ideal);
  return chosen == best || (std::isnan(chosen) && std::isnan(best)) ? Interval::exactly(got)
                                                                    : first;
}

// Stepping the outermost output axis by each input's period leaves every value as it was. Planted
// elements and the ends of runs break that, and are handled where they map to a single output.
void AllowedOutputs::find_repetition() {
  const Index outputs = problem_.output.count();
  if (outputs <= recipe_period || test_.op->rows || allows_any_tie()) return;
  const bool is_softmax = test_.op->fold == Fold::softmax;
  if (is_softmax && !problem_.reduced[problem_.shape.size() - 1]) return;
  // A running sum stands still only over zeros, and a broadcast repeats a planted element.
  if (test_.op->is_scan() &&
      (std::ranges::any_of(patterns_[0].table, [](auto bits) { return bits != 0; }) ||
       (!patterns_[0].planted.empty() && reduced_axes_[0].steps[0] == 0)))
    return;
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

AllowedOutputs::Stretch AllowedOutputs::stretch_from(Index first) const {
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
