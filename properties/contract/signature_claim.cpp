#include "properties/contract/signature_claim.hpp"

#include <fmt/core.h>

#include "properties/case/signature_case.hpp"
#include "properties/contract/precision.hpp"
#include "properties/ready/ready.hpp"

namespace assay::properties {
namespace {

using reference::Operand;
using reference::Spacing;

void require(bool holds, const char* cause) {
  if (!holds) throw std::invalid_argument(cause);
}

std::string text_of(const char* given) { return given != nullptr ? given : ""; }

std::string joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + ", " + second;
}

Evaluator evaluator_of(const ReadySignature& ready) {
  return [reference = ready.reference](const AssayEvaluation& evaluation, AssayMessage& message) {
    return detail::evaluate(reference, evaluation, message);
  };
}

// Only the row pitch is free: the last axis is contiguous, and the others follow from the pitch.
bool is_padded(const fixtures::Layout& layout) {
  const std::size_t rank = layout.shape.size();
  if (rank < 2 || layout.strides[rank - 2] < layout.shape.back()) return false;
  Shape padded = layout.shape;
  padded.back() = layout.strides[rank - 2];
  return layout.strides == fixtures::row_major_strides(padded);
}

std::optional<std::string> objection_to_layout(const Operand& operand,
                                               const fixtures::Layout& layout, int alignment) {
  const bool is_dense = layout.strides == fixtures::row_major_strides(layout.shape);
  if (!is_dense && (operand.spacing == Spacing::dense ||
                    (operand.spacing == Spacing::padded && !is_padded(layout)) ||
                    std::ranges::any_of(layout.strides, [](Index stride) { return stride < 0; })))
    return fmt::format("it does not claim these strides for {}", operand.name);
  const auto is_off = [&](Index elements) {
    return elements % 256 * layout.element_size % alignment != 0;
  };
  if (is_off(layout.offset) || (!is_dense && std::ranges::any_of(layout.strides, [&](Index stride) {
        return stride != 1 && is_off(stride);
      })))
    return fmt::format("it does not claim this alignment for {}", operand.name);
  return std::nullopt;
}

}  // namespace

Claim signature_claim(const AssayClaim& given, const AssayContract& contract) {
  const AssayDefinition& stated = *given.definition;
  Claim claim{given.op, DType::f32, DType::f32, contract};
  Definition& definition = claim.definition;
  definition.signature = stated.signature;
  definition.constraints = text_of(stated.constraints);
  definition.precision = text_of(stated.precision);
  if (reference::leading_word(definition.signature) == definition.signature) {
    const ReadySignature& ready = ready_signature(definition.signature);
    definition.signature = ready.signature;
    definition.constraints = joined(ready.constraints, definition.constraints);
    definition.precision = joined(ready.precision, definition.precision);
    claim.evaluate = evaluator_of(ready);
  }
  if (stated.ready_reference != nullptr)
    claim.evaluate = evaluator_of(ready_signature(stated.ready_reference));
  if (stated.evaluate != nullptr) {
    claim.evaluate = [evaluate = stated.evaluate, context = stated.context](
                         const AssayEvaluation& evaluation, AssayMessage& message) {
      return evaluate(context, &evaluation, &message);
    };
  }

  const reference::Operation op = signature_operation(claim);
  constexpr unsigned invariance = ASSAY_BATCH_INVARIANT | ASSAY_PLACEMENT_INVARIANT;
  require(claim.evaluate != nullptr || claim.takes(invariance), "it has no reference");
  require(given.dtype >= -1 && given.dtype < std::ssize(reference::all_dtypes),
          "a dtype is unknown");
  require(given.dtype >= 0 || !op.signature->uses_claimed_dtype(),
          "its signature has T, and it names no dtype");
  require((contract.takes &
           ~(ASSAY_GRAPHS | ASSAY_COMPILES_ON_DEMAND | ASSAY_LIMITS | invariance)) == 0 &&
              contract.allows == 0 && contract.ulps == 0 && contract.ulps_of_one == 0,
          "a signature states its own layouts and precision, so it takes only GRAPHS, "
          "COMPILES_ON_DEMAND, LIMITS, BATCH_INVARIANT and PLACEMENT_INVARIANT");
  claim.dtype =
      given.dtype >= 0 ? static_cast<DType>(given.dtype) : *op.signature->operands[0].dtype;
  claim.output = op.default_output(claim.dtype);
  if (PrecisionWords(definition.precision).has(PrecisionWord::atomics))
    claim.contract.allows = ASSAY_VARYING_BITS;
  return claim;
}

reference::Operation signature_operation(const Claim& claim) {
  const Definition& definition = claim.definition;
  reference::Operation op{claim.op, 0, reference::every_dtype, nullptr};
  reference::Signature signature =
      reference::parse_signature(definition.signature, definition.constraints);
  signature.powers = definition.powers;
  op.signature = std::make_shared<reference::Signature>(std::move(signature));
  op.formula = op.signature->text +
               (definition.constraints.empty() ? "" : " where " + definition.constraints);
  return op;
}

int alignment_of(const Operand& operand, DType dtype, const Claim& claim) {
  return std::max({operand.alignment, claim.contract.alignment, size_of(dtype)});
}

std::optional<std::string> signature_objection(const Case& test, const Problem& problem,
                                               const Claim& claim) {
  if (test.plan_only)
    return "a signature has only small, large and huge cases, and span ones if it takes strides "
           "and any size";
  if (auto broken = broken_constraint(test)) return broken;
  for (std::size_t place = 0; place < problem.operands.size(); ++place) {
    const Operand& operand = test.op->signature->operands[place];
    const Input& stored = problem.operands[place];
    if (auto objection =
            objection_to_layout(operand, stored.layout, alignment_of(operand, stored.dtype, claim)))
      return objection;
    if (stored.layout.span() > claim.contract.max_elements)
      return "it does not claim so large a count or span";
  }
  return std::nullopt;
}

}  // namespace assay::properties
