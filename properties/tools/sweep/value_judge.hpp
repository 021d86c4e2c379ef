// Judging a sweep's outputs: against MPFR for the 16-bit sweeps, and for those of 2^32 inputs in
// double, which is hundreds of times faster and has 29 bits to spare.
#pragma once

#include "properties/tools/sweep/sweep.hpp"

namespace assay::properties {

// `outputs` holds `count` elements for the inputs from `first` on, and then 8 readable bytes.
SweepResult judge_values(const Sweep& sweep, Index first, Index count, const char* outputs);

}  // namespace assay::properties
