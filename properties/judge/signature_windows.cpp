// Judging a signature's large case on windows of it.
#include <set>

#include "properties/case/signature_case.hpp"
#include "properties/contract/scope.hpp"
#include "properties/judge/signature_call.hpp"

namespace assay::properties {

using reference::Interval;

const Cuts& GuardedSignatureCall::cuts() {
  return cuts_ ? *cuts_ : cuts_.emplace(claim_, words_, test_, patterns_);
}

bool GuardedSignatureCall::is_judged_whole() {
  const Index work = std::max(work_of(test_.shape), problem_.count);
  return work <= (test_.is_sampled ? work_of_a_sample : most_work_judged_whole) ||
         !cuts().are_usable();
}

Index GuardedSignatureCall::check_written(Outcome& outcome, bool explains) {
  if (claim_.evaluate == nullptr || !cuts().are_usable()) return 0;
  const auto written = [&](std::size_t output) {
    return buffers_->sparse(buffer_of_[output])->changed_elements();
  };
  return check_around(written, true, outcome, explains);
}

bool GuardedSignatureCall::bounds_the_end_of(std::size_t buffer) {
  if (claim_.evaluate == nullptr || !cuts().are_usable()) return false;
  const std::size_t output = *std::ranges::find_if(
      signature_.outputs, [&](std::size_t place) { return buffer_of_[place] == buffer; });
  const Input& stored = problem_.operands[output];
  const Window window = cuts().window_around(output, stored.layout.count() - 1);
  if (!cuts().can_judge(window, output)) return false;
  try {
    const Evaluated evaluated = evaluate_within(claim_, words_, test_, patterns_, window);
    return !evaluated.depends_on_outputs &&
           !allows_anything(evaluated.allowed[output].back(), stored.dtype) &&
           cuts().hold_at_length();
  } catch (const BrokenReference&) {
    return false;
  }
}

// The ends, the boundaries and some between. Poison is NaN, so the first NaN shows a missing block.
std::vector<Index> GuardedSignatureCall::elements_to_sample(std::size_t output) const {
  constexpr Index spaced = 16;
  const Input& stored = problem_.operands[output];
  const Index count = stored.layout.count();
  std::vector<Index> elements;
  if (count == 0) return elements;
  const std::array numbers{fixtures::KeyRange{INT64_MIN, INT64_MAX, false}};
  if (is_float(stored.dtype) && buffers_->sparse(0) == nullptr) {
    if (const auto nan = buffers_->buffer(buffer_of_[output])
                             .first_outside(0, count, order_of(stored.dtype), numbers))
      elements.push_back(*nan);
  }
  for (Index each = 0; each < spaced; ++each) elements.push_back(count / spaced * each);
  for (const double share : shares_at_boundaries(*buffers_))
    elements.push_back(static_cast<Index>(share * static_cast<double>(count)));
  elements.push_back(count - 1);
  return elements;
}

Index GuardedSignatureCall::check_around(
    const std::function<std::vector<Index>(std::size_t)>& elements_of_output, bool only_written,
    Outcome& outcome, bool explains) {
  std::vector<Window> windows;
  std::set<Window> known;
  for (const std::size_t output : signature_.outputs) {
    // Neighbours mostly share a window.
    const std::vector<Index> elements = elements_of_output(output);
    const std::size_t step = std::max<std::size_t>(elements.size() / 64, 1);
    for (std::size_t place = 0; place < elements.size(); place += step) {
      for (const Index element : {elements[place], elements.back()}) {
        const Window window = cuts().window_around(output, element);
        if (cuts().can_judge(window, output) && known.insert(window).second)
          windows.push_back(window);
      }
    }
  }
  Index judged = 0;
  Index work = 0;
  for (std::size_t place = 0; place < windows.size() && (place < 2 || work < work_of_a_sample);
       ++place) {
    judged += check_window(windows[place], only_written, outcome, explains);
    work += work_of(windows[place].extents);
  }
  return judged;
}

Index GuardedSignatureCall::check_window(const Window& window, bool only_written, Outcome& outcome,
                                         bool explains) {
  OperandBits got(patterns_.size());
  std::vector<std::vector<bool>> is_judged(patterns_.size());
  Index judged = 0;
  bool is_complete = true;
  for (const std::size_t output : signature_.outputs) {
    const std::size_t buffer = buffer_of_[output];
    const bool spans = spans_the_cuts(test_, window, output);
    for (const Index index : indices_within(test_, window, output)) {
      got[output].push_back(buffers_->buffer(buffer).element(index));
      is_judged[output].push_back(spans &&
                                  (!only_written || buffers_->sparse(buffer)->has_changed(index)));
      judged += is_judged[output].back() ? 1 : 0;
      is_complete = is_complete && is_judged[output].back();
    }
  }
  Evaluated evaluated;
  try {
    evaluated = evaluate_within(claim_, words_, test_, patterns_, window, got);
  } catch (const BrokenReference&) {
    return 0;  // it may need a larger case, or outputs that were not written
  }
  elements_evaluated_ += work_of(window.extents);
  if (evaluated.depends_on_outputs && !is_complete) return 0;
  for (const std::size_t output : signature_.outputs) {
    const DType dtype = problem_.operands[output].dtype;
    for (std::size_t place = 0; place < got[output].size(); ++place) {
      Interval& allowed = evaluated.allowed[output][place];
      if (!is_judged[output][place]) {
        allowed = Interval::anything(0);
      } else if (allows_anything(allowed, dtype) && got[output][place] == poison_bits(dtype)) {
        digest_of_free_.reset();
      }
    }
  }
  note_laws(evaluated, got, outcome);
  const std::optional<Wrong> wrong = worst_of(evaluated, got);
  if (!wrong) return judged;
  const bool is_sure = (evaluated.depends_on_outputs ||
                        cuts().hold_around(window, wrong->operand, wrong->index,
                                           evaluated.allowed[wrong->operand][wrong->index])) &&
                       cuts().hold_at_length();
  if (!is_sure) throw Unsupported{too_large_for_a_reference};
  Violation violation = violation_of(*wrong, window, evaluated, got);
  if (explains && violation.law != Law::written)
    violation.notes = {wrong->miss.text(problem_.operands[wrong->operand].dtype)};
  throw Violation(violation);
}

}  // namespace assay::properties
