#include "properties/judge/signature_call.hpp"

#include <fmt/core.h>

#include <cstring>

#include "properties/case/signature_case.hpp"
#include "properties/contract/scope.hpp"

namespace assay::properties {
namespace {

using fixtures::Bits;
using reference::Interval;

// A GPU's elements come in one copy, unless they are few or far apart.
std::vector<Bits> elements_of(const fixtures::Buffer& buffer, const fixtures::BufferPlan& plan,
                              fixtures::Gpu* gpu) {
  constexpr Index few = 256;
  const fixtures::Layout& layout = plan.layout;
  std::vector<Bits> elements(layout.count());
  if (gpu == nullptr || layout.count() <= few || layout.span() > few * layout.count()) {
    for (Index index = 0; index < std::ssize(elements); ++index)
      elements[index] = buffer.element(index);
    return elements;
  }
  std::vector<char> span(plan.span_bytes());
  gpu->copy(span.data(), buffer.base() + plan.span_byte(), plan.span_bytes());
  const char* const origin = span.data() + (plan.origin_byte() - plan.span_byte());
  layout.walk(0, layout.count(), [&](Index logical, Index offset) {
    std::memcpy(&elements[logical], origin + offset * layout.element_size, layout.element_size);
    return true;
  });
  return elements;
}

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
      loaded_(loaded),
      claim_(claim),
      signature_(*test.op->signature),
      words_(claim.definition.precision),
      arguments_(test, problem),
      patterns_(problem.operands.size()),
      names_(problem.operands.size()) {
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
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15U;
  std::uint64_t digest = 0;
  for (const std::size_t place : signature_.outputs)
    digest = digest * odd_multiplier +
             buffers_->buffer(buffer_of_[place]).digest(order_of(problem_.operands[place].dtype));
  return digest;
}

void GuardedSignatureCall::note_non_finite_inputs(Traits& traits) const {
  traits.add(Trait::non_finite, !has_finite_inputs_);
}

OperandBits GuardedSignatureCall::read_outputs() const {
  OperandBits got(patterns_.size());
  for (const std::size_t place : signature_.outputs)
    got[place] = elements_of(buffers_->buffer(buffer_of_[place]), buffers_->plan(buffer_of_[place]),
                             loaded_.gpu);
  return got;
}

const Evaluated& GuardedSignatureCall::evaluated_for(const OperandBits& got) {
  if (!evaluated_ || evaluated_->depends_on_outputs)
    evaluated_ = evaluate(claim_, words_, test_, problem_, patterns_, got);
  return *evaluated_;
}

void GuardedSignatureCall::record_leading_outputs(Outcome& outcome) {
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

std::string GuardedSignatureCall::describe(const Wrong& wrong, const Evaluated& evaluated,
                                           const OperandBits& got) const {
  const Input& stored = problem_.operands[wrong.operand];
  return describe_element(signature_.operands[wrong.operand].name, stored.layout.shape, wrong.index,
                          stored.dtype, decode(stored.dtype, got[wrong.operand][wrong.index]),
                          evaluated.allowed[wrong.operand][wrong.index]);
}

void GuardedSignatureCall::note_laws(const Evaluated& evaluated, const OperandBits& got,
                                     Outcome& outcome) {
  bool has_an_output = false;
  bounds_an_output_ = false;
  for (const std::size_t place : signature_.outputs) {
    const DType dtype = problem_.operands[place].dtype;
    for (std::size_t index = 0; index < got[place].size(); ++index) {
      const Interval& allowed = evaluated.allowed[place][index];
      has_an_output = true;
      if (allows_anything(allowed, dtype)) continue;
      bounds_an_output_ = true;
      if (!signature_.operands[place].is_input) outcome.apply(Law::written);
      outcome.apply(allowed.is_exact() ? Law::exact : Law::bound);
      if (index < shown_outputs && !allowed.is_exact())
        outcome.bound_used =
            std::max(outcome.bound_used, share_used(allowed, decode(dtype, got[place][index])));
    }
  }
  bounds_an_output_ = bounds_an_output_ || !has_an_output;
}

std::vector<std::string> GuardedSignatureCall::notes_on(const Wrong& wrong,
                                                        const OperandBits& got) const {
  std::vector<std::string> notes;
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
    notes.push_back(fmt::format("the claim would allow it {} the precision '{}'",
                                is_given ? "with" : "without",
                                precision_word_names[static_cast<std::size_t>(word)]));
    return true;
  };
  if (!advise(PrecisionWord::precise, false) && !advise(PrecisionWord::nonfinite, false))
    static_cast<void>(std::ranges::any_of(loosening_words,
                                          [&](PrecisionWord word) { return advise(word, true); }));
  return notes;
}

void GuardedSignatureCall::note_let_through(const OperandBits& got, Outcome& outcome) const {
  if (std::ranges::none_of(loosening_words, [&](PrecisionWord word) { return words_.has(word); }))
    return;
  PrecisionWords usual = words_;
  for (const PrecisionWord word : loosening_words) usual = usual.with(word, false);
  const Evaluated evaluated = evaluate(claim_, usual, test_, problem_, patterns_, got);
  if (const auto wrong = worst_of(evaluated, got))
    outcome.let_through = {describe(*wrong, evaluated, got),
                           relative_error(evaluated.allowed[wrong->operand][wrong->index],
                                          decode(problem_.operands[wrong->operand].dtype,
                                                 got[wrong->operand][wrong->index]))};
}

void GuardedSignatureCall::check_values(Outcome& outcome, bool explains) {
  const OperandBits got = read_outputs();
  const Evaluated& evaluated = evaluated_for(got);
  note_laws(evaluated, got, outcome);
  const std::optional<Wrong> wrong = worst_of(evaluated, got);
  if (!wrong) return note_let_through(got, outcome);
  const std::string detail = describe(*wrong, evaluated, got);
  if (!signature_.operands[wrong->operand].is_input &&
      got[wrong->operand][wrong->index] == poison_bits(problem_.operands[wrong->operand].dtype))
    throw Violation{Law::written, detail + "; it holds poison"};
  throw Violation{
      evaluated.allowed[wrong->operand][wrong->index].is_exact() ? Law::exact : Law::bound, detail,
      wrong->miss.severity, explains ? notes_on(*wrong, got) : std::vector<std::string>{}};
}

}  // namespace assay::properties
