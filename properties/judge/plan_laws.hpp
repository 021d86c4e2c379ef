// What must hold of the launches that a subject describes, at any size.
#pragma once

#include "assay/subject.h"
#include "properties/case/problem.hpp"

namespace assay::properties {

// Throws Violation.
void check_plan(const Case& test, const Problem& problem, const AssayPlan& plan);

}  // namespace assay::properties
