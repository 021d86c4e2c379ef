// The values for the plans of reductions. ../tuning.hpp explains their names.
#pragma once

#include "by_cost.hpp"

namespace assay::detail {

struct SplitTuning {
  // A second launch costs about as much as four rounds of loads. Segments take more rounds.
  Index fewest_grains = 6;
  Index fewest_grains_in_segments = 4;
  // Partials are scattered, so where they are many, each must stand for this many times its size.
  Index few_outputs_to_fill = 2;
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
  // It takes more to keep memory busy, and they save a middling input its second launch.
  Index uncached_threads_to_fill = 1024;
  ByCost fewest_lanes_log2{1, 2};
  // Each segment costs its lanes about as many instructions as three packs do.
  Index packs_per_segment_lane = 32;
  // With plenty of rows, more threads to a row or a block only wait longer at its barrier.
  int most_threads_with_plenty_log2 = 7;
  Index cached_resident_blocks = 2;
  // Unless they are long, rows with this many lanes in all gain nothing by a second launch.
  Index unsplit_threads_to_fill = 480;
  Index cached_unsplit_threads_to_fill = 256;
  // Tiles, of the multiprocessors. With fewer, those that read two from memory end too late.
  Index least_unsplit_percent = 170;
  Index most_unsplit_bytes = 1500000;
  // A reduced inner axis of fewer packs is left to the finish, given this many rows of it.
  Index inner_axis_packs = 16;
  Index cached_inner_axis_packs = 8;
  Index inner_axis_rows = 64;
  ByCost least_inner_axis_elements{16000, 60000};
};

struct HeldRowsTuning {
  struct ByItem {
    // A lane holds more as the input grows, or where that keeps a row's lanes this few.
    Index most_elements_in_few_items;
    Index most_elements_in_some_items;
    Index wanted_lanes;
    Index threads;
    // The other kernels are faster for shorter rows, unless the input is tiny, and for more.
    Index shortest_row;
    Index most_tiny_elements;
    Index most_narrow_elements;
    Index most_elements;
    Index most_elements_of_var;
  };
  ByItem interleaved{300, 9000, 8, 256, 24, 2500, 30000, 45000, 36000};
  ByItem singles{2250, 5600, 128, 256, 5, 3000, 10000, 8000, 10000};
  ByItem packs{800, 4200, 32, 128, 16, 25000, 25000, 4000000, 4000000};
  ByCost shortest_tiny_row{8, 4};
  // Narrow rows of so many packs gain at any size. Past the cache, longer cheap ones do too.
  Index least_gaining_packs = 10;
  Index most_gaining_packs = 48;
  Index most_uncached_narrow_packs = 1024;
  // A costly reducer saves on combining them.
  Index few_lanes = 8;
  Index least_elements_in_few_lanes = 15000;
  Index most_packs = 1920;
  Index most_elements_in_more_packs = 12000;
  // The short rows kernel is faster for more.
  Index most_elements_in_rows_of_a_line = 30000;
  Index most_elements_in_double_singles_of_var = 4000000;
  // A warp needs so many columns of a matrix. A few long ones are better shared by more lanes.
  Index least_columns = 4;
  Index longest_column_of_few = 250;
  Index columns_to_fill = 12;
  Index longest_scattered_row = 16;
  // Many smaller blocks would end faster than they can be started.
  Index least_block_bytes = 7168;
  Index small_blocks_to_fill = 10;
};

struct SpreadTuning {
  // Below these sizes, it is faster than the kernels for columns, for short rows and for long runs.
  ByCost most_interleaved_elements{20000, 32000};
  Index widest_narrow_matrix = 64;
  Index most_elements_in_wide_matrices = 24000;
  Index most_elements_with_large_totals = 40000;
  Index most_short_row_bytes = 32000;
  ByCost most_elements{16000, 6000};
  Index most_elements_in_segments = 16000;
  Index least_long_run_packs = 256;
  Index most_bytes_in_long_runs = 48000;
  // Short rows are better given whole to a thread, if there are so many for each of their elements.
  Index least_length = 6;
  Index longest_short_row = 64;
  Index short_rows_to_fill = 5;
  Index longest_tiny_row = 8;
  Index least_short_rows_to_fill = 128;  // for longer ones
  // The rows kernel searches only one pack of a lane for its index.
  Index most_packs_with_indices = 1024;
  // The rows kernel takes a trip to memory for each segment.
  ByCost most_segment_packs{512, 128};
  // Which so many rows hide.
  Index segmented_rows_to_fill = 1024;

  // Single elements give a small input more lanes, and have no edges.
  ByCost most_single_elements{500, 2000};
  Index longest_row_of_singles = 2048;
  Index longest_row_of_few_packs = 64;
  Index least_packs_with_edges = 8;

  struct ByItem {
    Index least_items;  // of a lane
    Index most_items;
    Index most_unsplit_items;
    Index threads_to_fill;
    Index least_lanes;
    Index threads;
    Index split_threads;
  };
  ByItem packs{4, 32, 8, 1024, 4, 256, 128};
  ByItem singles{8, 128, 24, 512, 1, 128, 128};
  ByItem interleaved{8, 128, 16, 384, 1, 128, 128};
  Index most_cached_items = 32;
  // So many interleaved rows are better not split, even if a lane then takes more.
  Index unsplit_rows_to_fill = 3;
  Index most_items_of_unsplit_rows = 64;
  // Combining totals such as those of var in f64 outweighs a lane's items, so it takes twice as
  // many.
  Index huge_total_bytes = 32;
  Index least_elements_with_huge_totals = 3200;
  // In f64 it is the fastest for logsumexp down columns, and for var along rows of these lengths,
  // or past the cache any longer.
  Index least_double_length = 56;
  Index shortest_row_with_huge_totals = 100;
  Index longest_row_with_huge_totals = 2048;
  Index least_threads = 128;

  // Interleaved rows in a block. Only a small input can afford to use part of each sector.
  Index least_rows = 4;
  Index split_rows = 16;
  Index wanted_rows = 32;
  Index least_middling_elements = 4000;
  Index most_narrow_tile_elements = 12000;
  Index widest_narrow_plane = 16;
  Index least_elements_in_narrow_planes = 1000;
};

struct ShortRowsTuning {
  // Lanes read longer rows faster from global memory themselves.
  Index most_packs = 40;
  Index most_packs_with_indices = 25;
  Index most_cached_packs_with_indices = 8;
  // A thread loads such a row itself as quickly.
  Index longest_unstaged_row = 4;
  Index most_unstaged_elements = 150000;
  Index longest_unstaged_row_in_short_planes = 8;
  Index least_plane_rows = 512;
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

// Staging pays where a warp's single loads would use little of each sector, and otherwise only for
// narrow elements from memory.
struct SmallMatricesTuning {
  struct ByWidth {
    Index least_rows;
    Index least_bytes;
  };
  Index most_thin_bytes = 47;
  ByWidth thin{8, 45000};
  ByWidth wide{16, 300000};
  // A thread takes a whole column.
  Index most_column_bytes = 512;
  Index most_matrix_bytes = 32768;
  Index most_in_a_bank = 4;
  Index threads = 128;
  Index tile_bytes = 16384;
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
  ByCost rows_per_lane{16, 32};
  Index least_rows_per_lane = 4;
  Index least_threads_to_fill = 256;
  // Narrow matrices share a tile, and the lanes of one read this long a run.
  Index run_packs = 32;
  Index narrow_matrix_lanes = 32;
  // So many of them are read this way rather than an element at a time.
  Index narrow_matrices_to_fill = 2;
  Index least_bytes_in_narrow_matrices = 80000;
  ByCost narrowest_lanes{7, 3};
  Index least_narrowest_rows = 8;  // folded ones
  Index loose_rows_factor = 2;     // times as many pay for those
  Index narrow_matrix_threads = 64;
  // With fewer rows than these, a thread's tree outweighs them.
  Index least_folded_turns = 5;
  Index least_turns_of_large_totals = 13;
  // What tiles that make most of one wave are split into, so that no multiprocessor ends early.
  Index evening_waves = 4;
  // The same for more tiles, which would leave the device less busy than this.
  Index least_last_wave_percent = 65;
  Index later_evening_waves = 5;
  // Tiles that fill less of their last wave are made narrower to fill it, if the waves are few.
  Index even_percent = 90;
  Index most_evened_waves = 4;
  Index least_evened_lanes = 10;
  // From here on, the spread kernel is faster than tiles no wider than a sector.
  Index least_elements_in_shared_sectors = 50000;
};

struct PackedColumnsTuning {
  // The spread kernel is faster for less, and the others for few rows, or for narrow ones.
  Index least_bytes = 60000;
  Index most_bytes = 2000000;
  Index least_rows = 64;
  Index least_narrow_rows = 88;
  Index least_row_packs = 4;  // where the matrices could share tiles, or have gaps
  Index most_packs_to_fill = 400;
  Index least_turns = 8;
  Index most_turns = 512;
  Index most_row_lanes = 128;

  // Memory needs more threads than the cache does, and longer runs.
  struct BySize {
    Index threads_to_fill;
    Index least_threads_to_fill;
    Index lanes;
    Index least_lanes;
  };
  BySize small{600, 125, 8, 4};
  BySize large{1024, 450, 32, 8};
  Index most_small_bytes = 240000;
  Index threads = 128;
  // Of how evenly the tiles fill the multiprocessors.
  Index least_percent = 65;
  Index even_percent = 90;
  Index least_gain_percent = 3;
};

// Up to these numbers of rows, a thread has whole outputs to itself.
struct FewRowsTuning {
  Index rows = 20;
  Index few_outputs_to_fill = 1200;
  Index many_outputs_to_fill = 4800;
  // With plenty of outputs.
  Index outputs_to_fill = 256;
  ByCost narrow_rows{32, 128};
  ByCost wide_rows{42, 64};
  Index aligned_costly_rows = 48;  // of narrow elements
  Index packed_rows = 512;
  // Up to this many, each row makes a thread's walk longer, and so it takes one more pack, or these
  // outputs, to keep the device busy.
  Index tall_rows = 128;
  Index outputs_for_a_row_to_fill = 4;
  Index staged_rows = 200;
  Index least_staged_elements = 300000;
  // A contiguous row of this many bytes or elements, too.
  Index row_bytes = 32;
  Index row_elements = 6;
  // Where rows start off pack boundaries, and there are this many outputs.
  ByCost unaligned_rows{64, 200};
  Index narrow_matrix_bytes = 48;  // of narrow elements
  ByCost unaligned_rows_of_narrow_matrices{128, 2048};
  Index unaligned_outputs_to_fill = 512;
  Index least_staged_width = 512;
  // A thread with two outputs has twice the rows in flight.
  Index least_rows_of_few_outputs = 24;
  // With fewer, a thread's pack of costly outputs is all of the time.
  Index least_costly_packs_to_fill = 140;

  // Outputs in another order than the input's are turned over in tiles.
  Index most_turned_rows = 64;
  Index most_turned_row_bytes = 32;
  Index least_turned_elements = 1000;
  Index least_turned_stride_bytes = 16;
  Index most_unturned_runs = 8;
  Index turned_columns = 32;

  Index threads = 128;
  Index threads_to_fill = 512;
};

}  // namespace assay::detail
