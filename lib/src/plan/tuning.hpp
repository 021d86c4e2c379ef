// The planner's measured values, for each architecture. Any others give right results too.
//
// "Costly" reducers are those whose accumulators take many instructions to combine: var, logsumexp,
// argmin and argmax. "Narrow" elements have one or two bytes. A value that ends in `_to_fill` is
// for each multiprocessor. A grain is Tuning::min_split_bytes, and a value that ends in `_elements`
// is for each multiprocessor and shrinks with the grain.
#pragma once

#include "assay/plan.hpp"
#include "tuning/map.hpp"
#include "tuning/reduce.hpp"
#include "tuning/rowwise.hpp"
#include "tuning/scan.hpp"

namespace assay::detail {

struct CacheTuning {
  // A smaller input mostly stays in cache from one call to the next.
  Index grains_to_fill = 18;
  // Twice as far, and lines are evicted before their turn.
  int read_ahead_bytes = 6 << 20;
  // From this size on, one wave of blocks that fills over half of each multiprocessor waits for the
  // launch before it. Such reductions took up to 1.7 times as long when they started early.
  Index least_late_grains_to_fill = 11;
  Index wave_threads = 1024;
  Index crowding_threads = 480;
  // Of the kernels that need more registers or shared memory.
  Index crowding_large_threads = 280;
};

// A wave is evened out if a multiprocessor's share has so many threads, and moves so many bytes.
struct WaveTuning {
  struct Share {
    Index least_threads;
    Index most_threads;
    Index most_bytes = 150000;
    Index least_bytes = 0;
  };
  Share usual{640, 1536, 280000};
  Share columns{256, 768, 280000};
  Share packed_columns{256, 768, 240000, 150000};
  Share dense{128, 768};
  Share strided{768, 1280, 150000, 10000};
  Share short_rows{1024, 1792, 300000};
  Share rowwise{640, 1536, 280000};
  bool is_evened = true;
};

struct ArchitectureTuning {
  CacheTuning cache;
  WaveTuning wave;
  MapTuning map;
  SidesTuning sides;
  SquaresTuning squares;
  TurnedTuning turned;
  TiledTuning tiled;
  LinesTuning lines;
  SplitTuning splits;
  RowsTuning rows;
  HeldRowsTuning held_rows;
  SpreadTuning spread;
  ShortRowsTuning short_rows;
  SmallMatricesTuning small_matrices;
  ColumnsTuning columns;
  PackedColumnsTuning packed_columns;
  FewRowsTuning few_rows;
  RowwiseOwnTuning rowwise_own;
  RowwiseMatricesTuning rowwise_matrices;
  RowwisePacksTuning rowwise_packs;
  RowwiseSpreadTuning rowwise_spread;
  RowwiseTuning rowwise;
  RowwiseStripsTuning rowwise_strips;
  RowwisePermutedTuning rowwise_permuted;
  RowwiseCopiedTuning rowwise_copied;
  SpreadScanTuning scan_spread;
  ScanTuning scan;
};

// Measured on an H200 and an H100, with seeds up to 158 of `assay bench --survey` and shapes from
// networks.
inline constexpr ArchitectureTuning hopper{};

// Not measured: Hopper's, with the clusters that any GPU that has them can run, and no evened
// waves.
inline constexpr ArchitectureTuning unmeasured = [] {
  ArchitectureTuning tuning = hopper;
  tuning.rowwise.cluster_blocks = portable_cluster_blocks;
  tuning.wave.is_evened = false;
  return tuning;
}();

// A slice of a GPU may have no room for the largest clusters.
constexpr const ArchitectureTuning& tuning_for(const DeviceLimits& limits) {
  return limits.compute_capability == 90 && limits.multiprocessors >= 100 ? hopper : unmeasured;
}

}  // namespace assay::detail
