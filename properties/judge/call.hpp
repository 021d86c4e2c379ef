// From a case to the subject interface's call.
#pragma once

#include "assay/subject.h"
#include "properties/case/problem.hpp"

namespace assay::properties {

AssayTensor unplaced_tensor(const fixtures::Layout& layout, DType dtype, std::uintptr_t base);
// The pointers have the right alignment and nothing behind them, which is enough to plan with. It
// has no arguments of a signature.
AssayCall unplaced_call(const Case& test, const Problem& problem, int multiprocessors);

// Spoils the call as the case's misuse says, and returns the result that the contract demands.
// ASSAY_OK means that the misuse does not apply to this call, which is then left valid.
AssayResult apply_misuse(const Case& test, const Problem& problem, AssayCall& call);

std::string_view name_of_result(std::int32_t result);

}  // namespace assay::properties
