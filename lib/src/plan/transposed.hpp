// Plans for the maps that turn a tile over in shared memory.
#pragma once

#include "iteration.hpp"

namespace assay::detail {

// Returns false, with nothing changed, where neither suits.
bool plan_transposition(const Request& request, const DeviceLimits& limits, const Tuning& tuning,
                        const LoopNest& nest, MapPlan& plan);

}  // namespace assay::detail
