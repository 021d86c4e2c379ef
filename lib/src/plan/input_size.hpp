// How large an input is for a device. Sizes shrink with the grain, so that under small limits a
// small input takes the paths of a large one.
#pragma once

#include "tiling.hpp"
#include "tuning.hpp"

namespace assay::detail {

struct InputSize {
  Index count;
  int element_size;
  const DeviceLimits& limits;
  const Tuning& tuning;

  // For a tuned value that ends in `_elements`.
  [[nodiscard]] bool is_below(Index elements) const {
    return count / limits.multiprocessors < shrunk(elements);
  }
  [[nodiscard]] bool fits_cache() const {
    return is_below_grains(tuning_for(limits).cache.grains_to_fill);
  }
  // A launch that starts early fills whichever multiprocessors are free first. If it is one wave of
  // long blocks, which leave room for more but not for all of the next, the others then end early.
  [[nodiscard]] bool gains_by_early_start(const Plan& plan, Index least_crowding_threads) const {
    const CacheTuning& tuned = tuning_for(limits).cache;
    const PlannedLaunch& launch = plan.launches[0];
    const Index threads = launch.blocks * launch.threads / limits.multiprocessors;
    return plan.launch_count > 1 || is_below_grains(tuned.least_late_grains_to_fill) ||
           threads < least_crowding_threads || threads >= tuned.wave_threads;
  }
  [[nodiscard]] int read_ahead_bytes() const {
    return read_ahead_bytes(tuning_for(limits).cache.read_ahead_bytes);
  }
  [[nodiscard]] int read_ahead_bytes(int tuned) const {
    return fits_cache() ? 0 : static_cast<int>(round_up(shrunk(tuned), line_bytes));
  }
  [[nodiscard]] bool is_below_bytes(Index bytes) const { return is_below(bytes / element_size); }
  [[nodiscard]] Index widest_band() const {
    return std::max<Index>(shrunk(tuning_for(limits).sides.widest_band), 2);
  }
  // With an output of the same size.
  [[nodiscard]] InputSize twice() const { return {2 * count, element_size, limits, tuning}; }
  // For any other tuned count that a small input should be able to reach.
  [[nodiscard]] Index shrunk_count(Index count) const { return std::max<Index>(shrunk(count), 1); }

 private:
  [[nodiscard]] bool is_below_grains(Index grains) const {
    return is_below_bytes(grains * Tuning{}.min_split_bytes);
  }
  [[nodiscard]] Index shrunk(Index size) const {
    return size * std::min(tuning.min_split_bytes, Tuning{}.min_split_bytes) /
           Tuning{}.min_split_bytes;
  }
};

}  // namespace assay::detail
