// Judging a sweep's outputs: against MPFR for the 16-bit sweeps, and for those of 2^32 inputs in
// double, which is hundreds of times faster and has 29 bits to spare.
#pragma once

#include "properties/tools/sweep/sweep.hpp"

namespace assay::properties {

// Whether the contract takes the values of the sweep's `index`th input.
bool is_claimed(const Sweep& sweep, const AssayContract& contract, Index index);

// `outputs` holds `count` elements for the inputs from `first` on, and then 8 readable bytes.
SweepResult judge_values(const Sweep& sweep, const AssayContract& contract, Index first,
                         Index count, const char* outputs);

}  // namespace assay::properties
