// The range of the maps that write their output a pack at a time.
#pragma once

#include "assay/detail/planner.hpp"
#include "input_size.hpp"

namespace assay::detail {

// Elements before the first pack, at least `margin`.
Index head_of(const Request& request, const Operand& output, int margin);

// `margin` elements or more at the end are kept out of the packs.
PackedRange add_packed_launch(const char* kernel, const Request& request,
                              const DeviceLimits& limits, int threads, int packs_per_thread,
                              Index head, int margin, MapPlan& plan);

int packed_threads(const Request& request, const InputSize& size);

}  // namespace assay::detail
