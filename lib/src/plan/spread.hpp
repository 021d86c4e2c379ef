// What the plans that spread a row over its lanes have in common.
#pragma once

#include "reduction.hpp"

namespace assay::detail {

// Both are powers of two.
inline Spread spread_of(Index threads, Index lanes, bool is_interleaved) {
  const Index rows = threads / lanes;
  constexpr Index totals_per_collector = 4;
  return {
      .rows = static_cast<int>(rows),
      .lanes = static_cast<int>(lanes),
      .row_shift = is_interleaved ? 0 : log2_at_most(lanes),
      .lane_shift = is_interleaved ? log2_at_most(rows) : 0,
      .collectors_log2 = log2_at_most(std::min<Index>(lanes / totals_per_collector, warp_lanes))};
}

// Collectors take any further pairs of totals in turn.
inline Index combining_depth(const Spread& spread) {
  return group_depth + (spread.lane_shift > 0 ? spread.lanes / (4 * warp_lanes) : 0);
}

inline int shared_bytes_of(const Reduction& reduction, const Spread& spread) {
  const bool is_interleaved = spread.lane_shift > 0 && spread.lanes > 1;
  return is_interleaved ? (spread.lanes + 1) * spread.rows * reduction.request.accumulator_size : 0;
}

}  // namespace assay::detail
