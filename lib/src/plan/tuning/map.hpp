// The values for the plans of maps. ../tuning.hpp explains their names.
#pragma once

#include "assay/kernels/common/arguments.hpp"

namespace assay::detail {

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
  Index least_distant_runs = 100000;  // halves of packs are faster for fewer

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
  Index staged_thread_bytes = 160;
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
  Index most_interleaved_lines = 47;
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

}  // namespace assay::detail
