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
  [[nodiscard]] bool just_fills_cache() const {
    const CacheTuning& tuned = tuning_for(limits).cache;
    return !is_below_grains(tuned.least_late_grains_to_fill) &&
           is_below_grains(tuned.most_late_grains_to_fill);
  }
  [[nodiscard]] int read_ahead_bytes() const {
    return fits_cache() ? 0
                        : static_cast<int>(round_up(
                              shrunk(tuning_for(limits).cache.read_ahead_bytes), line_bytes));
  }

 private:
  [[nodiscard]] bool is_below_grains(Index grains) const {
    return is_below(grains * Tuning{}.min_split_bytes / element_size);
  }
  [[nodiscard]] Index shrunk(Index size) const {
    return size * std::min(tuning.min_split_bytes, Tuning{}.min_split_bytes) /
           Tuning{}.min_split_bytes;
  }
};

}  // namespace assay::detail
