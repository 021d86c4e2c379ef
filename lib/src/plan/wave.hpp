// Sharing one wave of blocks out evenly.
#pragma once

#include "assay/detail/planner.hpp"
#include "input_size.hpp"

namespace assay::detail {

// A launch that starts early fills whichever multiprocessors are free first, and those then end
// late. So a lone launch asks for enough shared memory that none has room for more than its share.
// Returns whether it does.
inline bool even_out_wave(const Request& request, const InputSize& moved,
                          const WaveTuning::Share& tuned, Plan& plan) {
  // What the driver takes for each block, and the unit that it gives.
  constexpr int reserved_bytes = 1024;
  constexpr int granule = 128;
  PlannedLaunch& launch = plan.launches[0];
  const Index share = divide_up(launch.blocks, moved.limits.multiprocessors);
  const Index threads = share * launch.threads;
  if (!request.may_start_early || plan.launch_count != 1 ||
      !tuning_for(moved.limits).wave.is_evened || threads < tuned.least_threads ||
      threads > tuned.most_threads || !moved.is_below_bytes(tuned.most_bytes) ||
      moved.is_below_bytes(tuned.least_bytes))
    return false;
  // Most multiprocessors have one block, wherever the others go.
  if (share == 2 && 2 * launch.blocks < 3 * moved.limits.multiprocessors) return false;
  const Index with_one_more = (moved.limits.max_shared_bytes + reserved_bytes) / (share + 1);
  const Index too_many = (with_one_more - reserved_bytes) / granule * granule + 2 * granule;
  launch.shared_bytes = std::max(launch.shared_bytes, static_cast<int>(too_many));
  return true;
}

}  // namespace assay::detail
