// Plans for a large flat output whose packs may run from one row into the next.
#pragma once

#include "input_size.hpp"
#include "iteration.hpp"

namespace assay::detail {

// False, with no change to the plan, if single elements suit better.
bool plan_across_rows(const Request& request, const InputSize& size, LoopNest nest, MapPlan& plan);

}  // namespace assay::detail
