#include "properties/judge/signature_call.hpp"

#include <fmt/core.h>

#include <set>

#include "properties/case/signature_case.hpp"
#include "properties/contract/scope.hpp"
#include "properties/contract/signature_claim.hpp"
#include "properties/judge/arithmetic_interface.hpp"

namespace assay::properties {
namespace {

using fixtures::Bits;
using reference::Interval;

// Of a case's extents multiplied: up to the first it is judged whole, and a sample judges the
// second.
constexpr Index most_work_judged_whole = Index{1} << 20;
constexpr Index work_of_a_sample = Index{1} << 16;
// Folds the outputs' digests into one.
constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15U;

// Whether two inputs share a dimension that the first output lacks, as in a matrix product.
bool has_a_contraction(const reference::Signature& signature) {
  const auto dimensions_of = [](const reference::Operand& operand) {
    unsigned used = 0;
    for (const reference::Formula& extent : operand.extents) used |= extent.uses();
    return used;
  };
  unsigned once = 0;
  unsigned twice = 0;
  for (const reference::Operand& operand : signature.operands) {
    const unsigned used = operand.is_input ? dimensions_of(operand) : 0;
    twice |= once & used;
    once |= used;
  }
  return (twice & ~dimensions_of(signature.operands[signature.outputs[0]])) != 0;
}

bool allows_anything(const Interval& allowed, DType dtype) {
  return allowed.low <= least(dtype) && allowed.high >= largest(dtype);
}

}  // namespace

GuardedSignatureCall::GuardedSignatureCall(const fixtures::LoadedSubject& loaded, const Case& test,
                                           const Problem& problem, const AssayCall& unplaced,
                                           const AssayPlan& plan, const Claim& claim)
    : GuardedCall(test, problem, unplaced, claim.contract),
      claim_(claim),
      signature_(*test.op->signature),
      words_(claim.definition.precision),
      arguments_(test, problem),
      patterns_(problem.operands.size()),
      names_(problem.operands.size()),
      steps_before_(steps_taken()) {
  std::vector<fixtures::BufferPlan> plans;
  Traits traits;
  for (std::size_t place = 0; place < patterns_.size(); ++place) {
    const reference::Operand& operand = signature_.operands[place];
    const Input& stored = problem.operands[place];
    if (operand.is_input) patterns_[place] = operand_pattern(test, problem, place);
    note_non_finite(patterns_[place], stored.dtype, traits);
    buffer_of_.push_back(plans.size());
    if (operand.is_scalar) continue;
    names_[place] = (operand.is_output ? "output " : "input ") + operand.name;
    plans.push_back({names_[place].c_str(), stored.layout,
                     operand.is_input ? &patterns_[place] : nullptr, operand.is_output});
  }
  has_finite_inputs_ = !traits.has(Trait::non_finite);
  allocate(loaded, std::move(plans), plan);
  call_.arguments = arguments_.view();
}

void GuardedSignatureCall::place_operands() {
  for (std::size_t place = 0; place < patterns_.size(); ++place) {
    if (!signature_.operands[place].is_scalar)
      arguments_.place(place, buffers_->origin(buffer_of_[place]));
  }
}

const fixtures::Buffer& GuardedSignatureCall::first_output() const {
  return buffers_->buffer(buffer_of_[signature_.outputs[0]]);
}

std::uint64_t GuardedSignatureCall::digest() const {
  std::uint64_t digest = 0;
  for (const std::size_t place : signature_.outputs)
    digest = digest * odd_multiplier +
             buffers_->buffer(buffer_of_[place]).digest(order_of(problem_.operands[place].dtype));
  return digest;
}

std::uint64_t GuardedSignatureCall::digest_of_free(const Evaluated& evaluated,
                                                   const OperandBits& got) const {
  std::uint64_t digest = 0;
  for (const std::size_t place : signature_.outputs) {
    const DType dtype = problem_.operands[place].dtype;
    digest *= odd_multiplier;
    for (Index index = 0; index < std::ssize(got[place]); ++index) {
      if (allows_anything(evaluated.allowed[place][index], dtype))
        digest += order_of(dtype).fingerprint(index, got[place][index]);
    }
  }
  return digest;
}

std::optional<std::uint64_t> GuardedSignatureCall::without_free_outputs(
    std::uint64_t digest) const {
  return digest_of_free_ ? std::optional(digest - *digest_of_free_) : std::nullopt;
}

void GuardedSignatureCall::note_non_finite_inputs(Traits& traits) const {
  traits.add(Trait::non_finite, !has_finite_inputs_);
}

OperandBits GuardedSignatureCall::read_outputs() const {
  OperandBits got(patterns_.size());
  for (const std::size_t place : signature_.outputs) got[place] = elements_of(buffer_of_[place]);
  return got;
}

const Evaluated& GuardedSignatureCall::evaluated_for(const OperandBits& got) {
  if (!evaluated_ || evaluated_->depends_on_outputs) {
    evaluated_ = evaluate(claim_, words_, test_, problem_, patterns_, got);
    elements_evaluated_ += problem_.count;
  }
  return *evaluated_;
}

Index GuardedSignatureCall::reference_cost() const {
  return 100 * (steps_taken() - steps_before_) + 500 * elements_evaluated_;
}

const Cuts& GuardedSignatureCall::cuts() {
  return cuts_ ? *cuts_ : cuts_.emplace(claim_, words_, test_);
}

bool GuardedSignatureCall::is_judged_whole() {
  const Index work = std::max(work_of(test_.shape), problem_.count);
  return work <= (test_.is_sampled ? work_of_a_sample : most_work_judged_whole) ||
         !cuts().are_usable();
}

void GuardedSignatureCall::record_leading_outputs(Outcome& outcome) {
  if (claim_.evaluate == nullptr || problem_.count > work_of_a_sample) return;
  const std::size_t first = signature_.outputs[0];
  const OperandBits got = read_outputs();
  outcome.got.assign(got[first].begin(),
                     got[first].begin() + std::min<Index>(problem_.output.count(), shown_outputs));
  outcome.want.clear();
  try {
    const std::vector<Interval>& allowed = evaluated_for(got).allowed[first];
    for (std::size_t index = 0; index < outcome.got.size(); ++index)
      outcome.want.push_back(encode(problem_.output_dtype, allowed[index].ideal));
  } catch (const BrokenReference&) {
    return;  // a fault of the kernel comes first, and check_values says the rest
  } catch (const Unsupported&) {
    return;
  }
}

std::optional<GuardedSignatureCall::Wrong> GuardedSignatureCall::worst_of(
    const Evaluated& evaluated, const OperandBits& got) const {
  std::optional<Wrong> worst;
  for (const std::size_t place : signature_.outputs) {
    const DType dtype = problem_.operands[place].dtype;
    for (Index index = 0; index < std::ssize(got[place]); ++index) {
      const Interval& allowed = evaluated.allowed[place][index];
      const Real value = decode(dtype, got[place][index]);
      if (allowed.contains(value)) continue;
      const bool is_poison =
          !signature_.operands[place].is_input && got[place][index] == poison_bits(dtype);
      Miss miss = miss_of(allowed, value, dtype, has_finite_inputs_ && !is_poison);
      if (!worst ||
          std::pair(miss.severity, miss.ulps) > std::pair(worst->miss.severity, worst->miss.ulps))
        worst = {place, index, miss};
    }
  }
  return worst;
}

std::string GuardedSignatureCall::describe(const Wrong& wrong, const Window& window,
                                           const Evaluated& evaluated,
                                           const OperandBits& got) const {
  const Input& stored = problem_.operands[wrong.operand];
  return describe_element(signature_.operands[wrong.operand].name, stored.layout.shape,
                          indices_within(test_, window, wrong.operand)[wrong.index], stored.dtype,
                          decode(stored.dtype, got[wrong.operand][wrong.index]),
                          evaluated.allowed[wrong.operand][wrong.index]);
}

void GuardedSignatureCall::note_laws(const Evaluated& evaluated, const OperandBits& got,
                                     Outcome& outcome) {
  bool has_an_output = false;
  bool bounds_one = false;
  for (const std::size_t place : signature_.outputs) {
    const DType dtype = problem_.operands[place].dtype;
    for (std::size_t index = 0; index < got[place].size(); ++index) {
      const Interval& allowed = evaluated.allowed[place][index];
      has_an_output = true;
      if (allows_anything(allowed, dtype)) continue;
      bounds_one = true;
      if (!signature_.operands[place].is_input) outcome.apply(Law::written);
      outcome.apply(allowed.is_exact() ? Law::exact : Law::bound);
      if (index < shown_outputs && !allowed.is_exact())
        outcome.bound_used =
            std::max(outcome.bound_used, share_used(allowed, decode(dtype, got[place][index])));
    }
  }
  bounds_an_output_ = bounds_an_output_ || bounds_one || !has_an_output;
}

void GuardedSignatureCall::explain(const Wrong& wrong, const OperandBits& got,
                                   Violation& violation) const {
  std::vector<std::string>& notes = violation.notes;
  for (std::size_t place = 0; place < patterns_.size(); ++place) {
    if (signature_.operands[place].is_input)
      note_input(signature_.operands[place].name, problem_.operands[place], patterns_[place],
                 notes);
  }
  notes.push_back(wrong.miss.text(problem_.operands[wrong.operand].dtype));
  const auto passes_with = [&](PrecisionWord word, bool is_given) {
    try {
      return words_.has(word) != is_given && !worst_of(evaluate(claim_, words_.with(word, is_given),
                                                                test_, problem_, patterns_, got),
                                                       got);
    } catch (const Unsupported&) {
      return false;
    }
  };
  const auto advise = [&](PrecisionWord word, bool is_given) {
    // It would also excuse many a plain mistake in a kernel that uses no tensor core.
    if (word == PrecisionWord::tf32 && !has_a_contraction(signature_)) return false;
    if (!passes_with(word, is_given)) return false;
    violation.remedy =
        fmt::format("the claim would allow it {} the precision '{}'", is_given ? "with" : "without",
                    precision_word_names[static_cast<std::size_t>(word)]);
    return true;
  };
  if (!advise(PrecisionWord::precise, false) && !advise(PrecisionWord::nonfinite, false))
    static_cast<void>(std::ranges::any_of(loosening_words,
                                          [&](PrecisionWord word) { return advise(word, true); }));
}

void GuardedSignatureCall::note_let_through(const OperandBits& got, Outcome& outcome) const {
  if (std::ranges::none_of(loosening_words, [&](PrecisionWord word) { return words_.has(word); }))
    return;
  PrecisionWords usual = words_;
  for (const PrecisionWord word : loosening_words) usual = usual.with(word, false);
  const Evaluated evaluated = evaluate(claim_, usual, test_, problem_, patterns_, got);
  if (const auto wrong = worst_of(evaluated, got))
    outcome.let_through = {describe(*wrong, whole(), evaluated, got),
                           relative_error(evaluated.allowed[wrong->operand][wrong->index],
                                          decode(problem_.operands[wrong->operand].dtype,
                                                 got[wrong->operand][wrong->index]))};
}

Violation GuardedSignatureCall::violation_of(const Wrong& wrong, const Window& window,
                                             const Evaluated& evaluated,
                                             const OperandBits& got) const {
  const reference::Operand& operand = signature_.operands[wrong.operand];
  const Input& stored = problem_.operands[wrong.operand];
  Violation violation{
      evaluated.allowed[wrong.operand][wrong.index].is_exact() ? Law::exact : Law::bound,
      describe(wrong, window, evaluated, got),
      wrong.miss.severity,
      {},
      test_.shape};
  if (!operand.is_input && got[wrong.operand][wrong.index] == poison_bits(stored.dtype))
    violation = {
        Law::written, violation.detail + "; it holds poison", Severity::gross, {}, test_.shape};
  const Index index = indices_within(test_, window, wrong.operand)[wrong.index];
  for (std::size_t dimension = 0; dimension < test_.shape.size(); ++dimension) {
    const auto axis = axis_along(test_, wrong.operand, dimension);
    if (axis && stored.layout.shape[*axis] == test_.shape[dimension])
      violation.reach[dimension] = index / stored.index_steps[*axis] % test_.shape[dimension] + 1;
  }
  return violation;
}

void GuardedSignatureCall::check_values(Outcome& outcome, bool explains) {
  if (claim_.evaluate == nullptr) return;
  if (!is_judged_whole()) {
    outcome.was_sampled = true;
    check_around([&](std::size_t output) { return elements_to_sample(output); }, false, outcome,
                 explains);
    return;
  }
  if (problem_.count > most_signature_elements) throw Unsupported{too_large_for_a_reference};
  const OperandBits got = read_outputs();
  const Evaluated& evaluated = evaluated_for(got);
  note_laws(evaluated, got, outcome);
  digest_of_free_ = digest_of_free(evaluated, got);
  const std::optional<Wrong> wrong = worst_of(evaluated, got);
  if (!wrong) return note_let_through(got, outcome);
  Violation violation = violation_of(*wrong, whole(), evaluated, got);
  if (explains && violation.law != Law::written) explain(*wrong, got, violation);
  throw Violation(violation);
}

Index GuardedSignatureCall::check_written(Outcome& outcome, bool explains) {
  if (claim_.evaluate == nullptr || !cuts().are_usable()) return 0;
  const auto written = [&](std::size_t output) {
    return buffers_->sparse(buffer_of_[output])->changed_elements();
  };
  return check_around(written, true, outcome, explains);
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
        if (spans_the_cuts(test_, window, output) && known.insert(window).second)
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
  if (!cuts().hold_at_length()) throw Unsupported{too_large_for_a_reference};
  Violation violation = violation_of(*wrong, window, evaluated, got);
  if (explains && violation.law != Law::written)
    violation.notes = {wrong->miss.text(problem_.operands[wrong->operand].dtype)};
  throw Violation(violation);
}

}  // namespace assay::properties
