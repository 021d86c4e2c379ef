// The planner's measured values, for each architecture. Any others give right results too.
//
// "Costly" reducers are those whose accumulators take many instructions to combine: var, logsumexp,
// argmin and argmax. "Narrow" elements have one or two bytes. A value that ends in `_to_fill` is
// for each multiprocessor. A grain is Tuning::min_split_bytes, and a value that ends in `_elements`
// is for each multiprocessor and shrinks with the grain.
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
  int ragged_packs_per_thread = 4;
  int packs_per_thread_in_planes = 8;
  // Below these, single elements are faster than packs that wrap: they need no second load.
  Index least_narrow_elements = 16000;
  Index least_lone_wide_elements = 14000;
  Index least_wide_elements = 90000;
};

struct TransposeTuning {
  // Of squares: a warp writes runs of 64 bytes and reads runs of 128.
  Index lanes_across = 4;
  Index lanes_down = 16;
  Index square_threads = 128;
  // From memory, the tiled map's longer runs gain 2%.
  Index least_side_for_tiles = 128;
  // Single elements in patches are faster for less, and where a tile would have such short runs.
  Index least_staged_elements = 12000;
  Index least_split_run = 48;
  Index patch_width = 8;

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

struct SplitTuning {
  // A second launch costs about as much as four rounds of loads. Segments take more rounds.
  Index fewest_grains = 6;
  Index fewest_grains_in_segments = 4;
  // Partials are scattered, so where they are many, each must stand for this many times its size.
  Index few_outputs_to_fill = 32;
  Index input_for_a_partial = 32;
};

struct RowsTuning {
  // Work that pays for a lane's share of the combining: in a warp, and across barriers.
  ByCost packs_per_lane{8, 16};
  ByCost packs_per_block_lane{16, 64};
  // A small input takes more lanes, until each has only this much.
  ByCost least_packs_per_block_lane{1, 2};
  ByCost least_packs_per_lane{4, 2};
  Index threads_to_fill = 512;
  // Up to this size, rows that would have partial packs are read an element at a time.
  Index most_single_elements = 2000;
  Index singles_per_lane = 4;
  ByCost fewest_lanes_log2{1, 2};
  // Each segment costs its lanes about as many instructions as three packs do.
  Index packs_per_segment_lane = 16;
  // With plenty of rows, more threads to a row or a block only wait longer at its barrier.
  int most_threads_with_plenty_log2 = 7;
  Index resident_blocks = 4;
  Index cached_resident_blocks = 2;
  // Unless they are long, rows with this many lanes in all gain nothing by a second launch.
  Index unsplit_threads_to_fill = 480;
  Index most_unsplit_elements = 300000;
  // A reduced inner axis of fewer packs is left to the finish, given this many rows of it.
  Index inner_axis_packs = 8;
  Index inner_axis_rows = 128;
};

// Columns whose time is all latency are read by the rows kernel, which starts and ends sooner.
struct InterleavedTuning {
  ByCost most_elements{8000, 14000};
  Index least_rows = 9;
  Index rows_per_lane = 4;
  Index threads_to_fill = 400;
  // A thread with more rows than this is slower than a second launch.
  Index most_rows_per_lane = 16;
  // For a larger input that no other kernel suits.
  Index large_rows_per_lane = 32;
  Index large_threads_to_fill = 4096;
  int split_lanes_log2 = 4;
  int most_lanes_in_half_block_log2 = 5;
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
  // A thread takes its rows in turn, so tiles grow past this only once there are so many.
  Index full_tile_rows = 768;
  Index full_tiles_to_fill = 8;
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
  ByCost wide_rows{42, 256};
  Index packed_rows = 128;
  // Each row makes a thread's walk longer, so it takes this many more to keep the device busy.
  Index packs_for_a_row_to_fill = 2;
  Index outputs_for_a_row_to_fill = 4;
  Index staged_rows = 1024;
  // A contiguous row of this many bytes, too.
  Index row_bytes = 32;
  // Outputs in another order than the input's are then taken in patches, of about this width.
  Index patched_rows = 16;
  Index patch_width = 4;
  Index threads = 128;
  Index threads_to_fill = 512;
};

struct RowwiseTuning {
  // Rows in registers.
  Index least_held_lanes = 4;
  Index held_threads = 128;
  Index held_threads_to_fill = 512;
  // Fewer rows than multiprocessors are better spread over several blocks each, if longer than
  // this.
  Index most_held_packs_of_few_rows = 1024;

  // A norm's row of up to so many packs is mostly overhead for a group of lanes.
  ByCost most_staged_norm_packs{8, 16};

  int cluster_blocks = 16;
  int cluster_threads = 128;
  Index piece_bytes = 36000;  // six blocks to a multiprocessor
  Index staged_packs_per_lane = 5;
  Index staged_double_packs_per_lane = 8;
  Index least_long_packs = 64;
  // Down columns: the bytes across a tile, and the steps of a thread. The tree takes two
  // exponentials for each total, which is slow in f64.
  Index tile_bytes = 256;
  Index small_tile_bytes = 32;
  Index least_packed_lanes = 4;
  Index threads_to_fill = 2048;
  Index packed_steps = 1;
  Index double_steps = 4;
  // Beyond this, a tile no longer stays in cache for its second reading.
  Index most_cached_steps = 8;
  // Up to this, the whole input does.
  Index most_cached_elements = 60000;
  // A tiny input has more threads to a column, down to two rows each.
  Index least_threads_to_fill = 96;
  // Where the output is contiguous down the columns.
  Index turned_lanes = 4;
  Index turned_threads = 64;
};

// The bytes of pieces are for the default grain, and shrink with it.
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
  int row_radix_log2 = 4;
  int column_radix_log2 = 3;
  int pause_nanoseconds = 100;
};

struct CacheTuning {
  // A smaller input mostly stays in cache from one call to the next.
  Index grains_to_fill = 18;
  // Twice as far, and lines are evicted before their turn.
  int read_ahead_bytes = 6 << 20;
  // Between these, a lone launch of the rows or the columns kernel waits for the launch before it.
  // Three inputs of 38 to 42 MB took 1.6 to 1.8 times as long when it started early.
  Index least_late_grains_to_fill = 17;
  Index most_late_grains_to_fill = 21;
};

struct ArchitectureTuning {
  CacheTuning cache;
  MapTuning map;
  TransposeTuning transpose;
  SplitTuning splits;
  RowsTuning rows;
  InterleavedTuning interleaved;
  ShortRowsTuning short_rows;
  ColumnsTuning columns;
  FewRowsTuning few_rows;
  RowwiseTuning rowwise;
  ScanTuning scan;
};

// Measured on an H200, with seeds 1 to 7 of `assay bench --survey` and shapes from networks.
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
