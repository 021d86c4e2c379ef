// How much work a signature's reference is.
#pragma once

#include "properties/judge/judge.hpp"

namespace assay::properties {

// Runs only the reference, on a tiny case. If the outcome is a pass, its cost is the steps taken.
Outcome weigh(const Declaration& declaration, const Case& test, const Problem& problem,
              const JudgeOptions& options);

}  // namespace assay::properties
