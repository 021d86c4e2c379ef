// A block's threads as rows of lanes, in either order.
#pragma once

#include "assay/kernels/common/group.cuh"
#include "assay/kernels/common/hardware.cuh"

namespace assay::detail {

struct SpreadPlace {
  int row;  // among the block's
  int lane;
};

ASSAY_DEVICE SpreadPlace place_in(const Spread& spread) {
  return {thread_index() >> spread.row_shift & (spread.rows - 1),
          thread_index() >> spread.lane_shift & (spread.lanes - 1)};
}

// Gives each thread its row's total. `combine_lanes` is as combine_group. Every thread of the block
// must call it.
template <class Reducer, class Total, class CombineLanes>
ASSAY_DEVICE Total combine_spread(const Reducer& reducer, const Spread& spread, Total total,
                                  CombineLanes combine_lanes) {
  const bool is_interleaved = spread.lane_shift > 0 && spread.lanes > 1;
  if (!is_interleaved) return combine_lanes(total, spread.lanes);

  // A few neighbouring threads collect each row, which leaves most warps nothing to do.
  auto* const cells = reinterpret_cast<Total*>(dynamic_shared_memory());
  Total* const results = cells + block_threads();
  cells[thread_index()] = total;
  __syncthreads();
  const int collectors = 1 << spread.collectors_log2;
  if (warp_index() * warp_lanes < spread.rows * collectors) {
    const int row = thread_index() >> spread.collectors_log2;
    const int collector = thread_index() & (collectors - 1);
    const Total* const column = cells + (row & (spread.rows - 1));
    const auto pair_from = [&](int lane) {
      return reducer.combine(column[lane * spread.rows], column[(lane + collectors) * spread.rows]);
    };
    total = pair_from(collector);
    ASSAY_NO_UNROLL
    for (int lane = collector + 2 * collectors; lane < spread.lanes; lane += 2 * collectors)
      total = reducer.combine(total, pair_from(lane));
    // The bound lets nvcc leave out the steps between warps.
    total = combine_lanes(total, smaller(collectors, warp_lanes));
    if (collector == 0 && row < spread.rows) results[row] = total;
  }
  __syncthreads();
  return results[place_in(spread).row];
}

}  // namespace assay::detail
