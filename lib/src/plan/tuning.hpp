// The planner's measured values, for each architecture. Any others give right results too.
//
// "Costly" reducers are those whose accumulators take many instructions to combine: var, logsumexp,
// argmin and argmax. "Narrow" elements have one or two bytes. A value that ends in `_to_fill` is
// for each multiprocessor. A grain is Tuning::min_split_bytes.
#pragma once

#include "assay/kernels/common/arguments.hpp"
#include "assay/plan.hpp"

namespace assay::detail {

struct ByCost {
  Index cheap;
  Index costly;

  [[nodiscard]] constexpr Index operator()(bool is_costly) const {
    return is_costly ? costly : cheap;
  }
};

struct MapTuning {
  int packed_threads = 128;  // a copy gains 3% over 256
  int ragged_packs_per_thread = 3;
  // Below these, single elements are faster than packs that wrap: they need no second load.
  int least_ragged_width = 4;
  Index ragged_grains_to_fill = 2;
};

struct TransposeTuning {
  Index tile_bytes = 16384;
  Index most_tile_packs = 2048;
  Index least_tile_elements = 512;
  Index tiles_to_fill = 4;
  // A tile with more packs gets a whole block, and any other half of one.
  Index packs_for_whole_block = 768;
  // Lanes along a run of the output. Longer runs have fewer ends that share a sector.
  int aligned_lanes_log2 = 4;
  int unaligned_lanes_log2 = 5;
};

struct RowsTuning {
  // Work that pays for a lane's share of the combining: in a warp, and across barriers.
  ByCost packs_per_lane{8, 16};
  ByCost packs_per_block_lane{16, 64};
  // A small input takes more lanes, until each has only this much.
  ByCost least_packs_per_block_lane{1, 2};
  Index threads_to_fill = 512;
  ByCost fewest_lanes_log2{1, 2};
  // Each segment costs its lanes about as many instructions as three packs do.
  Index packs_per_segment_lane = 16;
  // With plenty of rows, more threads to a row or a block only wait longer at its barrier.
  int most_threads_with_plenty_log2 = 7;
  Index resident_blocks = 4;
  // A reduced inner axis of fewer packs is left to the finish, given this many rows of it.
  Index inner_axis_packs = 8;
  Index inner_axis_rows = 128;
};

struct ShortRowsTuning {
  // Lanes read longer rows faster from global memory themselves.
  Index most_packs = 40;
  Index most_packs_with_indices = 16;
  // A thread takes a whole row, so it takes this many rows for each pack of one.
  Index rows_to_fill = 16;
  // Rows of more packs than the first get the second, so that enough threads have one.
  Index packs_per_thread = 4;
  Index most_packs_per_thread = 8;
  Index tiles_to_fill = 2;
};

struct ColumnsTuning {
  // A small input has narrower tiles and smaller blocks, and so needs fewer splits.
  struct BySize {
    Index threads;
    Index least_lanes;
    Index threads_to_fill;
  };
  BySize small{.threads = 128, .least_lanes = 8, .threads_to_fill = 512};
  BySize large{.threads = 256, .least_lanes = 32, .threads_to_fill = 2048};
  Index large_grains_to_fill = 144;
  // Rows that pay for a thread's start and its share of the tree, unless the device would idle.
  Index rows_per_lane = 32;
  Index least_rows_per_lane = 4;
  Index least_threads_to_fill = 256;
  // What tiles that make most of one wave are split into, so that no multiprocessor ends early.
  Index evening_waves = 4;
};

// Up to these numbers of rows, a thread has whole outputs to itself.
struct FewRowsTuning {
  Index rows = 16;
  // With plenty of outputs.
  Index outputs_to_fill = 256;
  ByCost narrow_rows{8, 128};
  ByCost wide_rows{64, 256};
  Index packed_rows = 128;
  Index staged_rows = 1024;
  // A contiguous row of this many bytes, too.
  Index row_bytes = 32;
  Index threads = 128;
  Index threads_to_fill = 512;
};

struct RowwiseTuning {
  // Rows in registers. These were chosen by counting instructions, and not measured on any GPU.
  Index least_held_lanes = 4;
  Index held_threads = 128;
  Index held_threads_to_fill = 512;
  // Fewer rows than multiprocessors are better spread over several blocks each, if longer than
  // this.
  Index most_held_packs_of_few_rows = 1024;

  int cluster_blocks = 16;
  Index piece_bytes = 54 * 1024;  // four blocks to a multiprocessor
  Index staged_packs_per_lane = 5;
  Index staged_double_packs_per_lane = 8;
  Index least_long_packs = 64;
  // Down columns: the bytes across a tile, and the steps of a thread. The tree takes two
  // exponentials for each total, which is slow in f64.
  Index tile_bytes = 256;
  Index small_tile_bytes = 32;
  Index threads_to_fill = 2048;
  Index packed_steps = 2;
  Index double_steps = 4;
  // Beyond this, a tile no longer stays in cache for its second reading.
  Index most_cached_steps = 8;
};

// Not measured on any GPU. The bytes of pieces are for the default grain, and shrink with it.
struct ScanTuning {
  // Eight blocks to a multiprocessor for whole matrices. A split also waits for others, so six
  // larger ones keep as much input on its way as shared memory can hold.
  int threads = 128;
  Index whole_piece_bytes = 24576;
  Index part_piece_bytes = 32768;
  // A matrix of up to this size is never split. With its links, it fits the default 48 KB.
  Index most_piece_bytes = 36864;
  Index least_piece_bytes = 4096;
  Index tiles_to_fill = 2;
  // A strip off the boundaries of packs shares a sector with each neighbour.
  Index strip_bytes = 128;
  Index unaligned_strip_bytes = 256;
  Index strips_to_fill = 24;
  Index strips_to_fill_without_room = 3;
  // Rounding error grows with each piece that a block walks.
  Index most_walked_pieces = 1024;
  // A column's look-back reads a sum for every column of the strip, so its tree is narrower.
  int row_radix_log2 = 5;
  int column_radix_log2 = 3;
  int pause_nanoseconds = 100;
};

struct ArchitectureTuning {
  MapTuning map;
  TransposeTuning transpose;
  RowsTuning rows;
  ShortRowsTuning short_rows;
  ColumnsTuning columns;
  FewRowsTuning few_rows;
  RowwiseTuning rowwise;
  ScanTuning scan;
};

// Measured on an H200, with seeds 1 to 4 of `assay bench --survey` and shapes from networks.
inline constexpr ArchitectureTuning hopper{};

// Not measured: Hopper's, with the clusters that any GPU that has them can run.
inline constexpr ArchitectureTuning unmeasured = [] {
  ArchitectureTuning tuning = hopper;
  tuning.rowwise.cluster_blocks = portable_cluster_blocks;
  return tuning;
}();

// A slice of a GPU may have no room for the largest clusters.
constexpr const ArchitectureTuning& tuning_for(const DeviceLimits& limits) {
  return limits.compute_capability == 90 && limits.multiprocessors >= 100 ? hopper : unmeasured;
}

}  // namespace assay::detail
