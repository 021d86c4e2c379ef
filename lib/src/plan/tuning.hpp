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
  // An input in the cache would end small blocks faster than an early launch can start them, which
  // takes 1.3 ns each. Packs are for each multiprocessor.
  int middling_packed_threads = 256;
  Index least_middling_packs = 2048;
  Index least_plain_middling_packs = 4096;  // of one input as wide as the output
  Index most_middling_packs = 13500;
  // The time of a few blocks is all latency, so the next ones start ahead of their turn.
  Index most_hasty_blocks = 80;
  Index least_half_pack_elements = 2000;
  Index least_lone_half_pack_elements = 8000;
  Index least_narrow_zipped_elements = 1000;
  Index least_wide_zipped_elements = 20000;

  // A large broadcast input would leave the cache before it is read again.
  Index most_packs_before_a_repeat = 1 << 18;
  Index packs_before_a_repeat = 1 << 12;

  // Below these, the strided map is faster than packs that wrap: it needs no second load.
  Index least_narrow_elements = 20000;
  Index least_lone_wide_elements = 14000;
  Index least_wide_elements = 25000;
  Index least_padded_elements = 65000;
  Index least_padded_elements_with_broadcast = 260000;
  int cached_ragged_packs_per_thread = 2;
  int ragged_packs_per_thread = 4;
  int ragged_packs_per_thread_in_planes = 8;
  Index least_long_row_packs = 64;

  // A small tensor is spread over more threads, and a middling one takes about one wave.
  Index most_few_step_elements = 4000;
  Index most_few_step_elements_in_patches = 1000;
  Index most_one_wave_elements = 8000;
  Index patch_width = 8;
};

// Of a permutation's tiles.
struct SidesTuning {
  Index wanted_side = 1024;
  Index wanted_plane = 32768;
  Index least_run = 32;
  // A side that matters more takes an axis that both want, unless it is so many times as long.
  Index favoured_factor = 16;
  Index widest_band = 256;
};

struct SquaresTuning {
  // A warp writes runs of 64 bytes and reads runs of 128. A narrowing cast writes less, since the
  // runs that it reads matter more.
  Index written_bytes = 64;
  Index lanes_down = 16;
  // Fewer squares get blocks of half the size.
  Index threads_to_fill = 420;
  Index least_wide_elements = 450;
  Index most_elements_in_small_squares = 12000;
  // Only the tiled map keeps whole the sectors that two runs share.
  Index most_lone_elements_in_split_sectors = 60000;
  Index most_elements_in_split_sectors = 90000;
  Index most_elements_in_part_sectors = 5000;
};

struct TurnedTuning {
  // The strided map is faster for less, and the maps that store whole sectors for more.
  Index least_wide_elements = 500;
  Index most_lone_elements = 55000;
  Index most_elements = 200000;
  // Where it is faster than squares.
  Index most_narrow_aligned_elements = 3000;
  Index most_lone_aligned_elements = 1200;
  Index most_aligned_elements = 150000;
  // Of the tiles' places that must have an element.
  Index least_small_percent = 45;
  Index least_lone_percent = 68;
  Index least_percent = 55;
  Index most_small_elements = 3500;
  Index least_lone_run_bytes = 80;
  Index least_read_bytes = 24;
  Index least_lines = 16;
  Index least_large_lines = 20;
  Index least_columns = 8;

  Index most_few_step_elements = 7000;
  Index most_lines = 128;
};

struct TiledTuning {
  // Single elements in patches are faster for less.
  Index least_elements = 5000;
  Index least_elements_in_full_tiles = 4000;
  Index least_lone_elements_in_full_tiles = 1500;
  Index most_untiled_lines = 15;
  Index most_untiled_lone_lines = 8;  // of one input
  Index most_cached_untiled_lone_lines = 10;
  Index least_elements_in_short_runs = 60000;
  Index short_run_bytes = 256;
  Index least_between_short_runs = 1024;

  Index threads = 128;
  Index tile_columns = 32;
  Index least_columns_in_one_run = 16;
  Index columns_of_short_runs = 8;
  Index least_tile_lines = 64;
  Index least_one_run = 2048;

  // A thread's share grows with the input.
  Index few_parts = 3;
  Index middling_parts = 5;
  Index many_parts = 9;
  Index most_few_part_elements = 4000;
  Index most_middling_part_elements = 15000;
  Index staged_thread_bytes = 320;
  // It waits for each pack of an input that is not staged.
  Index most_streamed_thread_bytes = 80;
  Index few_streamed_parts = 2;  // in place of the middling ones
  Index most_few_streamed_part_elements = 8000;
  Index least_prefetched_elements = 40000;
};

struct LinesTuning {
  // The tiled map is faster for less, and for shorter sides.
  Index least_elements = 75000;
  Index least_streamed_elements = 30000;
  Index least_columns = 32;
  Index least_run = 48;
  Index least_skewed_run = 300;
  // Up to so many lines, a run goes on through the columns. The strided map is faster for less.
  Index most_interleaved_lines = 15;
  Index many_interleaved_lines = 8;
  Index least_interleaved_columns = 1024;
  Index least_interleaved_elements = 5000;
  Index least_elements_in_few_lines = 60000;

  Index line_bytes = 256;
  Index tile_bytes = 16384;
  Index least_tile_elements = 2048;
  Index tiles_to_fill = 4;
  // A tile with more packs gets a whole block, and any other half of one.
  Index packs_for_whole_block = 768;
};

struct SplitTuning {
  // A second launch costs about as much as four rounds of loads. Segments take more rounds.
  Index fewest_grains = 6;
  Index fewest_grains_in_segments = 4;
  // Partials are scattered, so where they are many, each must stand for this many times its size.
  Index few_outputs_to_fill = 16;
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
  ByItem interleaved{300, 9000, 8, 256, 24, 2500, 20000, 45000, 36000};
  ByItem singles{2250, 5600, 128, 256, 5, 3000, 10000, 8000, 10000};
  ByItem packs{800, 4200, 32, 128, 16, 30000, 25000, 2000000, 4000000};
  ByCost shortest_tiny_row{8, 4};
  Index most_packs = 1920;
  Index most_elements_in_more_packs = 12000;
  // The short rows kernel is faster for more.
  Index most_elements_in_rows_of_a_line = 30000;
  Index most_elements_in_double_singles_of_var = 100000;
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
  ByItem singles{8, 128, 24, 512, 2, 256, 128};
  ByItem interleaved{8, 128, 16, 384, 1, 256, 128};
  Index most_cached_items = 32;
  // Combining totals such as those of var in f64 outweighs a lane's items, so it takes twice as
  // many.
  Index huge_total_bytes = 32;
  Index least_elements_with_huge_totals = 3200;
  // In f64 it is the fastest for logsumexp down columns, and for var along rows of these lengths.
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
  Index narrow_matrix_threads = 128;
  // With fewer rows than these, a thread's tree outweighs them.
  Index least_folded_turns = 5;
  Index least_turns_of_large_totals = 13;
  // What tiles that make most of one wave are split into, so that no multiprocessor ends early.
  Index evening_waves = 4;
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
  Index least_row_packs = 4;
  Index most_packs_to_fill = 400;
  Index least_turns = 8;
  Index most_turns = 512;
  Index most_row_lanes = 64;

  // Memory needs more threads than the cache does, and longer runs.
  struct BySize {
    Index threads_to_fill;
    Index least_threads_to_fill;
    Index lanes;
    Index least_lanes;
  };
  BySize small{600, 250, 8, 4};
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
  Index rows = 16;
  Index few_outputs_to_fill = 1200;
  Index many_outputs_to_fill = 4800;
  // With plenty of outputs.
  Index outputs_to_fill = 256;
  ByCost narrow_rows{32, 128};
  ByCost wide_rows{42, 256};
  Index packed_rows = 128;
  // Each row makes a thread's walk longer, so it takes this many more to keep the device busy.
  Index packs_for_a_row_to_fill = 2;
  Index outputs_for_a_row_to_fill = 4;
  Index staged_rows = 200;
  Index least_staged_elements = 300000;
  // A contiguous row of this many bytes, too.
  Index row_bytes = 32;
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

struct RowwiseOwnTuning {
  // Along the rows. Dense ones are better staged, unless there are few.
  Index longest_row = 6;
  Index most_row_bytes = 24;
  Index longest_tiny_row = 4;
  Index most_bytes_in_tiny_rows = 36000;
  Index most_dense_bytes = 10000;
  // Across them. The spread kernel is faster for a little f64, and for a few long columns.
  Index long_rows_to_fill = 40;
  Index least_double_elements = 800;
  Index least_long_columns = 5;
  // Permuted.
  Index most_turned_row_bytes = 56;
  Index longest_twisted_row = 11;
  Index most_small_elements = 7000;

  int threads = 256;
  int few_threads = 128;
  Index most_few_thread_elements = 3000;
};

struct RowwisePacksTuning {
  // A lane has up to three packs, or four where that saves barriers. A small input has one.
  Index lane_packs = 3;
  Index most_uncached_lanes = 128;
  Index least_lanes = 4;
  Index most_bytes_in_single_packs = 10000;
  Index most_lanes_of_single_packs = 256;
  Index most_small_bytes = 24000;
  Index threads = 128;
  // Or more, for up to this much: smaller blocks would end faster than they can be started.
  Index block_bytes = 6400;
  // From memory, long rows gain 2% by reading ahead. Their statistics then go in longer runs too.
  Index least_long_row_bytes = 256;
  int read_ahead_bytes = 2 << 20;
  Index block_bytes_with_statistics = 12800;
  // Past the cache, the held kernel is faster for a longer row of 16-bit elements with weights.
  Index most_uncached_packs_with_weights = 512;

  // Single elements. The kernels that stage rows are faster for more, if the rows are dense.
  Index shortest_row_of_singles = 17;
  Index most_elements_in_padded_rows = 8000;
  Index most_narrow_elements = 45000;
  Index most_float_elements = 200000;
  Index longest_row_of_many_singles = 2048;
  Index most_elements_in_long_rows = 16000;
  Index least_lanes_of_singles = 8;
  Index most_few_single_elements = 4500;  // then a lane has half as many
};

struct RowwiseSpreadTuning {
  // Below these sizes, it is faster than the kernels that take more for each thread.
  Index most_elements_along = 16000;
  Index most_elements_in_padded_rows = 8000;
  Index most_elements_across = 50000;
  // At any size: columns that are not packs, and rows of f64 or with gaps between them.
  Index longest_short_column = 24;
  Index shortest_long_column = 128;
  Index longest_short_row = 128;
  Index most_elements_in_long_rows = 5000;
  // The other kernels are faster for long rows whose input and output are contiguous along two
  // other axes.
  Index longest_twisted_row = 400;
  Index most_long_twisted_elements = 8000;
  // Longer columns leave most of the device idle. A reduction and a map are faster, or for a larger
  // input the columns kernel.
  Index longest_column = 3000;
  Index most_elements_in_long_columns = 8000;

  // As the input grows, a lane holds more, and a block more bytes across interleaved rows.
  Index most_small_elements_along = 2000;
  Index most_small_elements = 1250;
  Index most_middling_elements = 12000;
  Index longest_column_of_one_lane = 12;
  Index small_tile_bytes = 4;
  Index middling_tile_bytes = 16;
  Index tile_bytes = 32;
  Index large_tile_bytes = 128;

  // Results go through shared memory, so that no warp writes part of a sector.
  Index least_staged_elements = 3000;
  Index least_staged_elements_in_short_rows = 2000;
  Index longest_staged_row_of_one_lane = 8;

  Index threads = 256;
  // Along rows past a middling size, and otherwise in f64 or down narrow matrices.
  Index few_threads = 128;
  Index widest_narrow_plane = 15;
  // Side by side: half as many for a short row, or a turned one.
  Index least_lanes = 4;
  Index longest_row_of_two_lanes = 22;
  // Longer rows that are written across are interleaved.
  Index longest_turned_row = 64;
  Index least_patch_width = 8;
};

struct RowwiseTuning {
  // Rows in registers.
  Index least_held_lanes = 4;
  // Of a lane, in a row with more lanes than those.
  ByCost least_held_packs{4, 8};
  Index held_threads = 128;
  ByCost held_threads_to_fill{2048, 512};
  // Fewer rows than multiprocessors are better spread over several blocks each, if longer than
  // this.
  Index most_held_packs_of_few_rows = 1024;

  // A norm's longer rows leave a tile too few rows to pay for a thread's weights.
  ByCost longest_row_down_columns{1024, 2048};

  int cluster_blocks = 16;
  int cluster_threads = 128;
  // Five blocks to a multiprocessor. Weights take more threads, and so a cheap functor has six.
  Index piece_bytes = 44000;
  ByCost piece_bytes_with_weights{36000, 44000};
  // Two blocks to a multiprocessor are too few to hide the weights.
  Index most_whole_row_bytes_with_weights = 90000;
  int partly_held_threads = 128;
  Index partly_held_staged_bytes = 44000;
  int partly_held_read_ahead_bytes = 9 << 20;
  Index staged_threads_to_fill = 1280;
  Index staged_packs_per_lane = 5;
  Index staged_double_packs_per_lane = 8;
  Index least_long_packs = 64;
  // Down columns: the bytes across a tile, and the steps of a thread. The tree takes an
  // exponential for each total, which is slow in f64.
  Index tile_bytes = 256;
  Index small_tile_bytes = 64;
  Index least_packed_lanes = 4;
  Index longest_packed_column = 8;
  Index least_packed_column_elements = 1500;  // for each row
  // A narrower matrix has a tile to itself.
  Index least_matrix_packs = 64;
  Index threads_to_fill = 1024;
  Index packed_steps = 1;
  Index double_steps = 4;
  // Beyond this, a tile no longer stays in cache for its second reading.
  Index most_cached_steps = 8;
  // Up to this, the whole input does.
  Index most_cached_elements = 30000;
  // A tiny input has more threads to a column, down to two rows each.
  Index least_threads_to_fill = 96;
  // Where the output is contiguous down the columns.
  Index turned_lanes = 4;
  Index turned_threads = 64;
};

struct RowwiseStripsTuning {
  // The spread and the columns kernels are faster for less.
  Index least_rows = 32;
  Index least_elements = 100000;
  Index shortest_long_column = 128;
  Index least_elements_in_long_columns = 45000;
  Index shortest_shifted_column = 256;
  Index least_matrix_bytes = 4096;
  Index least_double_columns = 32;
  // Of an input with gaps between short runs of its columns.
  Index most_span_factor = 3;

  Index least_steps = 12;
  Index most_steps = 32;
  Index least_packs = 4;
  Index least_unaligned_packs = 8;
  Index least_shifted_packs = 16;
  Index most_packs = 32;
  Index most_flat_packs = 64;

  // What a layout adds to the time, in thousandths. Fitted to the times of 230 inputs, each in all
  // of its layouts.
  struct Costs {
    Index idle_places;  // for as many as are used
    Index one_step;     // divided by the steps
    Index cluster;      // of any size
    Index cluster_block;
    Index one_block;  // divided by those of a multiprocessor
    Index one_warp;   // the same
    Index one_pack;   // divided by a strip's
    Index one_haloed_pack;
    Index flat;
    Index one_wave;  // divided by the waves
  };
  Costs narrow{480, 2100, 60, 25, 400, 4000, 800, 440, 130, 360};
  Costs wide{450, 1800, 20, 15, 200, 3800, 600, 240, 80, 220};
  // Above this, it is faster to read the input twice.
  Index most_cost = 1300;

  Index given_packs = 64;
  Index given_steps = 12;
};

// Where a reduction and a map are the fastest for a permuted input. A large one gains with shorter
// rows.
struct RowwisePermutedTuning {
  struct ByLie {
    Index least_elements;
    Index shortest_row;
    Index least_large_elements;
    Index shortest_large_row;
  };
  ByLie along_input{1000, 1500, 10000, 128};
  ByLie along_output{1000, 8192, 100000, 2048};
  ByLie twisted{9000, 1280, 100000, 240};
  Index shortest_narrow_row_along_output = 262144;  // the others are better copied
};

// Where a permuted input is better copied first. One pass would use little of each sector.
struct RowwiseCopiedTuning {
  Index least_narrow_elements = 7000;
  Index least_wide_elements = 250000;
  Index shortest_twisted_row = 12;
  Index least_twisted_axis = 8;
  // Rows along the input, and across the output.
  Index longest_short_row = 10;
  Index shortest_long_row = 1024;
  // Rows along the output, that a block could not write as one run, or would have too few of.
  Index least_scattered_elements = 4000;
  Index least_scattered_axis = 20;
  Index shortest_narrow_lone_row = 200;
  Index shortest_lone_row = 375;
  Index least_elements_in_lone_rows = 750;
};

struct SpreadScanTuning {
  struct ByItem {
    Index most_elements;
    Index most_small_elements;
    Index wanted_items;  // of a lane, or twice as many if the input is not small
  };
  ByItem packs{150000, 30000, 2};
  ByItem singles{5000, 3000, 4};
  ByItem interleaved{12000, 4000, 4};
};

// The bytes of pieces are for the default grain, and shrink with it.
struct ScanTuning {
  // Eight blocks to a multiprocessor for whole matrices. A split also waits for others, so a few
  // larger ones keep as much input on its way as shared memory can hold.
  int threads = 128;
  Index whole_piece_bytes = 24576;
  Index row_piece_bytes = 26624;
  Index column_piece_bytes = 32768;
  // A matrix of up to this size is never split. With its links, it fits the default 48 KB.
  Index most_piece_bytes = 36864;
  Index least_piece_bytes = 4096;
  // The look-back of columns takes longer, so they have fewer pieces.
  Index least_column_piece_bytes = 8192;
  Index tiles_to_fill = 1;
  Index few_tiles_to_fill = 2;
  // A strip off the boundaries of packs shares a sector with each neighbour.
  Index strip_bytes = 128;
  Index cached_strip_bytes = 64;
  Index unaligned_strip_bytes = 256;
  // A thread of a small input is sooner done with one column than with a pack of them.
  Index most_unpacked_elements = 20000;
  Index strips_to_fill = 24;
  Index strips_to_fill_without_room = 3;
  // Rounding error grows with each piece that a block walks.
  Index most_walked_pieces = 1024;
  // A column's look-back reads a sum for every column of the strip, so its tree is narrower.
  int row_radix_log2 = 6;
  int column_radix_log2 = 3;
  // About as many as start while a sum is gathered and published. Columns gain nothing by it.
  Index latest_row_splits = 448;
  int pause_nanoseconds = 20;
};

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
  Share packed_columns{256, 768, 240000, 75000};
  Share dense{128, 768};
  Share strided{768, 1280, 150000, 10000};
  Share short_rows{1024, 1792};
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
  ColumnsTuning columns;
  PackedColumnsTuning packed_columns;
  FewRowsTuning few_rows;
  RowwiseOwnTuning rowwise_own;
  RowwisePacksTuning rowwise_packs;
  RowwiseSpreadTuning rowwise_spread;
  RowwiseTuning rowwise;
  RowwiseStripsTuning rowwise_strips;
  RowwisePermutedTuning rowwise_permuted;
  RowwiseCopiedTuning rowwise_copied;
  SpreadScanTuning scan_spread;
  ScanTuning scan;
};

// Measured on an H200 and an H100, with seeds up to 146 of `assay bench --survey` and shapes from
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
