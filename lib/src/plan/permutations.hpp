// The plans for a map with an input whose axes lie in another order than the output's. `nest`
// follows the output. Each returns false, with no change, where it does not suit.
#pragma once

#include "input_size.hpp"
#include "iteration.hpp"

namespace assay::detail {

bool plan_squares(const Request& request, const InputSize& size, const LoopNest& nest,
                  MapPlan& plan);
bool plan_turned(const Request& request, const InputSize& size, const LoopNest& nest,
                 MapPlan& plan);
// Whether single elements are the faster even where the squares are whole.
bool is_turned_before_squares(const Request& request, const InputSize& size);
bool plan_lines(const Request& request, const InputSize& size, const LoopNest& nest, MapPlan& plan);
bool plan_tiled(const Request& request, const InputSize& size, const LoopNest& nest, MapPlan& plan);
// For an input that shares the output's fastest axis, in short runs.
bool plan_tiled_runs(const Request& request, const InputSize& size, const LoopNest& nest,
                     MapPlan& plan);
// The same, where neighbouring runs are so far apart in the output that no cache holds both.
bool plan_distant_runs(const Request& request, const InputSize& size, const LoopNest& nest,
                       MapPlan& plan);

}  // namespace assay::detail
