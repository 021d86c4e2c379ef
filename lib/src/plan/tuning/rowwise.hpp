// The values for the plans of row-wise operations. ../tuning.hpp explains their names.
#pragma once

#include "by_cost.hpp"

namespace assay::detail {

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

// Where small dense matrices are better staged than read in place.
struct RowwiseMatricesTuning {
  // A warp would use little of each sector.
  Index most_thin_bytes = 31;
  Index least_thin_rows = 5;
  Index least_thin_elements = 5000;
  // Any others.
  Index least_narrow_elements = 70000;
  Index least_float_elements = 85000;
  // For long columns, and in f64.
  int few_threads = 128;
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
  Index most_long_twisted_elements = 32000;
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
  Index shortest_very_long_column = 600;
  Index least_elements_in_very_long_columns = 22500;  // if they are read once
  Index shortest_shifted_column = 128;
  Index least_matrix_bytes = 4096;
  Index least_double_columns = 32;
  // Of an input with gaps between short runs of its columns.
  Index most_span_factor = 3;

  Index least_steps = 12;
  Index most_steps = 32;
  Index least_packs = 4;
  Index least_unaligned_packs = 16;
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
  // A fastest axis that both share, after which their orders part.
  Index most_shared_run_bytes = 4;
  Index least_elements_in_shared_runs = 60000;
  // Rows along the input, and across the output.
  Index longest_short_row = 10;
  Index shortest_long_row = 1024;
  Index shortest_row_across_packs = 128;
  // Rows along the output, that a block could not write as one run, or would have too few of.
  Index least_scattered_elements = 4000;
  Index least_scattered_axis = 20;
  Index shortest_narrow_lone_row = 200;
  Index shortest_lone_row = 375;
  Index least_elements_in_lone_rows = 750;
};

}  // namespace assay::detail
