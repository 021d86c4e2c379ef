// The laws that compare a case's bits with those of a related one, and need no reference.
#pragma once

#include "properties/contract/declaration.hpp"
#include "properties/judge/guarded_call.hpp"

namespace assay::properties {

// Nothing if the subject does not take the case.
using RunForBits = std::function<std::optional<OperandBits>(const Case&)>;

// Applies those that the claim asks for. Throws Violation.
void check_invariance(const Claim& claim, const Case& test, const Problem& problem,
                      const RunForBits& run, Outcome& outcome);

}  // namespace assay::properties
