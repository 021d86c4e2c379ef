#pragma once

#include "input_size.hpp"
#include "iteration.hpp"

namespace assay::detail {

void plan_strided(const Request& request, const InputSize& size, LoopNest nest, MapPlan& plan);

}  // namespace assay::detail
