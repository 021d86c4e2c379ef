#include "properties/judge/signature_call.hpp"

#include "properties/case/signature_case.hpp"
#include "properties/contract/scope.hpp"
#include "properties/contract/signature_claim.hpp"
#include "properties/judge/arithmetic_interface.hpp"

namespace assay::properties {
namespace {

using reference::Interval;

// Folds the outputs' digests into one.
constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15U;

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

}  // namespace assay::properties
