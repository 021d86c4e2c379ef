// The arguments of the maps.
#pragma once

#include "assay/kernels/common/arguments.hpp"

namespace assay::detail {

// What a thread requests before it uses the first, to cover the memory latency.
inline constexpr int dense_packs_per_thread = 2;
constexpr int strided_steps_for(int inputs, int pack_width) {
  return 2 * inputs < pack_width ? 8 : 4;
}
inline constexpr int few_strided_steps = 2;

// Elements [0, head) and those after the last whole pack are handled one by one.
struct PackedRange {
  Index count = 0;
  int head = 0;
  Cut packs;
};

// With no axes every operand is flat. Otherwise axis 0 counts packs, not elements, the extents are
// narrow, and there is no head or tail.
struct DenseGeometry {
  Admission admission = Admission::at_end;
  PackedRange range;
  Extents extents;
};

// Wider elements are faster one at a time.
constexpr bool takes_ragged_map(int inputs, int pack_width) {
  return pack_width >= 8 || (pack_width == 4 && inputs == 1);
}

// Rows are axis 0. They are contiguous, and a pack long or more.
struct RaggedGeometry {
  PackedRange range;
  Extents extents;
  // From one of a thread's packs to its next.
  int row_step = 0;
  int column_step = 0;
};

// With wider elements, the gathered map takes only flat inputs and single values.
inline constexpr int least_gathered_width = 4;
inline constexpr int gathered_packs_per_thread = 2;
inline constexpr int axes_in_a_gathered_row = 2;
// Enough to divide a count of two packs exactly.
inline constexpr int run_reciprocal_bits = 16;

// A flat operand's share of the first pack starts `skipped_bytes` after an aligned address.
struct FlatPacks {
  void* first = nullptr;
  int skipped_bytes = 0;
};

// A row is a pack long or more. It is one run along axis 0, or where those are shorter, all the
// runs along axis 1. The count of packs fits an int, and so do the offsets in every input that is
// not flat.
struct GatheredGeometry {
  PackedRange range;
  Extents extents;
  int moving_axes = 0;  // the inputs only repeat along any further ones
  Divider row;
  bool has_long_rows = false;  // so that few warps meet the end of one
  int run_reciprocal = 0;      // 0 for rows of one run
  FlatPacks flat[max_inputs + 1];
};

// If it is narrow, a thread's elements lie `step` apart along one axis, whose extent is cut to
// that. Otherwise every element is a start.
struct StridedGeometry {
  Admission admission = Admission::after_wait;
  bool narrow = false;
  Index starts = 0;
  Divider inside_steps;  // the positions inside that axis
  Divider step;
  int last_step = 0;
  int longer_walks = 0;  // those that start further along end a step sooner
  int step_bytes[max_inputs + 1] = {};
  Extents extents;
};

// Whether a square of every input fits a thread's registers. `input_bytes` has an element of each.
constexpr bool takes_squares(int input_bytes, int pack_width) {
  return pack_width > 1 && pack_width <= 8 && input_bytes * pack_width * pack_width <= 256;
}

// Narrow elements also come in squares of this side, which need less alignment and make more
// threads.
inline constexpr int small_square_side = 4;

// Axis 0 is the output's fastest, axis 1 the transposed inputs' fastest, and both are whole packs.
// A few lanes go across, the next ones down, and any further ones across again.
struct SquaresGeometry {
  Extents extents;
  Divider tiles_across;
  Divider tiles_down;
  Index tiles = 0;
  Divider lanes_across;
  Divider lanes_down;
  int tile_width = 0;  // in squares
  int side = 0;        // of a square
};

// A thread holds its share of a tile of every input in registers.
constexpr int tiled_steps_for(int input_words) { return input_words <= 3 ? 16 : 8; }
inline constexpr int listed_together = 4;

// Axes [first_axis, end_axis), as one of `count` positions.
struct TileSide {
  int first_axis = 0;
  int end_axis = 0;
  int count = 0;
  int tile = 0;
  int cell_stride = 0;
  bool is_one_axis = false;
};

// A thread holds one place along a side of the tile, and walks the other in steps.
struct TileOrder {
  TileSide held;
  TileSide walked;
  Divider fast_lanes;  // neighbouring threads, which lie along one side
  Divider step;
  int cell_step = 0;
  bool walks_fast = false;  // that side is the walked one
};

// The output's fastest axes go across, and the staged inputs' go down. The extents are narrow.
struct TiledGeometry {
  TileOrder reading;
  TileOrder writing;
  Divider tiles_across;
  Divider tiles_down;
  int tiles = 0;
  int first_plane = 0;
  // In shared memory. An input that is read in the order of writing has -1 for its cells.
  int cells[max_inputs] = {};
  int lists[max_inputs + 1] = {};
  Extents extents;
};

// Shared memory holds a line of the tile for each position on axis 0. `pitch` is as far from a
// whole number of packs as the lines' stride is, so each line keeps its alignment there.
struct StagedInput {
  int pitch = 0;
  int skew = 0;  // more space after each pack's worth of lines, which spreads them over the banks
  bool is_one_run = false;
  Divider run_packs;
};

// Axis 0 is the output's fastest, and along axis 1 the input has a stride of 1.
struct TransposedGeometry {
  Extents extents;
  Divider tiles_across;
  Divider tiles_down;
  Index tiles = 0;
  Divider across;  // a tile's extent on axis 0
  Divider down;
  // Lines before the tile that it also stages, so that its output packs can be aligned.
  int overlap = 0;
  int lanes_across_log2 = 0;
  bool is_one_output_run = false;
  StagedInput input;
};

}  // namespace assay::detail
