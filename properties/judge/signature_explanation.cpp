// What a signature's failure says: the wrong element, the inputs, and the word that would allow it.
#include <fmt/core.h>

#include "properties/case/signature_case.hpp"
#include "properties/contract/scope.hpp"
#include "properties/judge/signature_call.hpp"

namespace assay::properties {
namespace {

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

}  // namespace

std::string GuardedSignatureCall::describe(const Wrong& wrong, const Window& window,
                                           const Evaluated& evaluated,
                                           const OperandBits& got) const {
  const Input& stored = problem_.operands[wrong.operand];
  return describe_element(signature_.operands[wrong.operand].name, stored.layout.shape,
                          indices_within(test_, window, wrong.operand)[wrong.index], stored.dtype,
                          decode(stored.dtype, got[wrong.operand][wrong.index]),
                          evaluated.allowed[wrong.operand][wrong.index]);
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

}  // namespace assay::properties
