// PyTorch as a peer: timed by a script, in a process of its own, by the same method.
#pragma once

#include "properties/tools/bench/timing.hpp"

namespace assay::properties {

// Two timings, eager and compiled, for each workload that PyTorch can express. Throws CannotRun if
// python3 has no PyTorch with a GPU.
std::vector<Timing> time_torch(const std::vector<Workload>& workloads);

}  // namespace assay::properties
