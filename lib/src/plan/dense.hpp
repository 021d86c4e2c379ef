// The plans for the dense map.
#pragma once

#include "input_size.hpp"
#include "iteration.hpp"

namespace assay::detail {

// Every operand is flat, and as far from a pack boundary as the output.
void plan_flat(const Request& request, const InputSize& size, MapPlan& plan);

// These decline unless every row is whole packs, or whole halves of one.
bool plan_whole_packs(const Request& request, const InputSize& size, const LoopNest& nest,
                      MapPlan& plan);
bool plan_half_packs(const Request& request, const InputSize& size, const LoopNest& nest,
                     MapPlan& plan);
// For an output whose fastest axis has two or four elements, such as a pixel shuffle's.
bool plan_zipped_packs(const Request& request, const InputSize& size, const LoopNest& nest,
                       MapPlan& plan);

}  // namespace assay::detail
