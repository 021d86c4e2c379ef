// Which edge classes a case belongs to.
#pragma once

#include "assay/subject.h"
#include "fixtures/buffers/pattern.hpp"
#include "properties/case/problem.hpp"
#include "properties/judge/outcome.hpp"

namespace assay::properties {

// Only for a case whose kernels run on real memory: a plan or a refusal exercises none of these.
void note_run_edges(const Case& test, const Problem& problem,
                    const std::vector<fixtures::Pattern>& patterns, const AssayPlan& plan,
                    Outcome& outcome);

}  // namespace assay::properties
