// Reading a claim that has a signature, and which cases lie inside it.
#pragma once

#include "properties/case/problem.hpp"
#include "properties/contract/declaration.hpp"

namespace assay::properties {

// Its reference holds several numbers of 96 bytes for each.
inline constexpr Index most_signature_elements = Index{1} << 22;

// These throw std::invalid_argument.
Claim signature_claim(const AssayClaim& given, const AssayContract& contract);
reference::Operation signature_operation(const Claim& claim);

// In bytes.
int alignment_of(const reference::Operand& operand, DType dtype, const Claim& claim);

std::optional<std::string> signature_objection(const Case& test, const Problem& problem,
                                               const Claim& claim);

}  // namespace assay::properties
