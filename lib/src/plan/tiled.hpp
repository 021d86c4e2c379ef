#pragma once

#include "input_size.hpp"
#include "iteration.hpp"

namespace assay::detail {

// False, with no change, unless some input has a faster axis than the output's and tiles pay.
bool plan_tiled(const Request& request, const InputSize& size, const LoopNest& nest, MapPlan& plan);

}  // namespace assay::detail
