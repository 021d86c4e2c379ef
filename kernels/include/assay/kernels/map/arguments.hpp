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
  Admission admission = Admission::after_wait;
  PackedRange range;
  Extents extents;
  // Rows that are not whole packs may be whole halves of one. Offsets then fit an int.
  bool has_half_packs = false;
  // If not 0, a pack of the output takes turns at 2 or 4 parts, which lie a step apart in each
  // input.
  int zipped_parts = 0;
  int part_steps[max_inputs] = {};
};

constexpr bool takes_half_packs(int pack_width) { return pack_width >= 4; }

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

// The second of two inputs, where the first is flat and aligned. Its rows are contiguous or one
// value, and row `r` starts at `r / repeats % rows * stride`.
struct LoneBroadcast {
  bool exists = false;
  int stride = 0;
  Divider repeats;
  Divider rows;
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
  LoneBroadcast lone;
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
// The further axes across come next, and then those down. A few lanes go across, the next ones
// down, and any further ones across again.
struct SquaresGeometry {
  Extents extents;
  TileGrid grid;
  // These count squares.
  int across = 0;
  int down = 0;
  int tile_width = 0;
  Divider along_axis[2];
  Divider lanes_across;
  Divider lanes_down;
  int further_across = 0;  // positions on the further axes across
  int side = 0;
};

inline constexpr int most_turned_inputs = 3;
inline constexpr int turned_axes = 4;
inline constexpr int most_turned_columns = 32;

// The elements of each input that a thread moves. Other maps gain too little by more.
inline constexpr int few_turned_steps = 4;
inline constexpr int many_turned_steps = 8;
constexpr bool has_many_turned_steps(int inputs, std::size_t widest_input) {
  return widest_input <= (inputs == 1 ? 2U : 4U);
}

// An odd number of a thread's loads spreads the lines over the banks.
constexpr int turned_pitch_for(int steps, int element_size) {
  const int pack = widest_load_bytes / element_size;
  return most_turned_columns + (steps < pack ? steps : pack);
}

// Axes 0 and 2 go across, and the output is contiguous along the first. Axes 1 and 3 go down. A
// position across is a line, and one down is a column. Offsets fit an int.
struct TurnedGeometry {
  int steps = 0;
  int lines_log2 = 0;
  int columns_log2 = 0;
  Divider tiles_across;
  bool is_matrix = false;  // of axes 0 and 1 alone
  // Of axes 0 and 1, to whole threads' shares.
  Divider padded_extents[2];
  int extents[turned_axes] = {};
  int strides[most_turned_inputs + 1][turned_axes] = {};
  // Where an input lies in shared memory, or -1 if it is read as the output is written.
  int cells[most_turned_inputs] = {};
  int step_bytes[most_turned_inputs + 1] = {};
};

// A thread holds its share of one input's tile in registers, in parts of adjacent lines.
inline constexpr int lines_in_a_part = 4;
constexpr int tiled_parts_for(int element_size) { return element_size <= 4 ? 9 : 5; }

// What an input is like along a run of the output.
enum class TiledInput : std::uint8_t { staged, constant, contiguous };

// Axes [0, first_down) go across, and the output is contiguous along them. A position across is a
// line, and one down is a column. Each column's run of the output is moved back to a sector
// boundary, so a tile also stages the `overlap` lines before its own. The extents are narrow.
struct TiledGeometry {
  Extents extents;
  int first_down = 1;
  TileGrid grid;
  int lines = 0;
  int tile_lines = 0;
  int overlap = 0;
  // No tile has columns of two planes.
  int plane_columns = 0;
  int tile_columns = 0;
  Divider plane_tiles;

  // The lanes of a column take turns at its parts.
  int column_lanes = 0;
  int parts = 0;  // of a lane
  bool lanes_go_across = false;
  Divider fast_lanes;

  // A tile of whole lines that the output continues along is one run.
  bool is_one_run = false;
  Divider run_packs;

  TiledInput inputs[max_inputs] = {};
  // Shared memory has each column's place, and then these. A constant input has a cell for each
  // column, and a contiguous one none.
  int cells[max_inputs] = {};
  int lists[max_inputs] = {};
  int first_cell = 0;  // of a column's first pack
  int pitch = 0;
  bool has_aligned_parts = false;  // each can go to its cells in packs
};

// Wider elements are as fast one at a time.
constexpr bool takes_lines(int inputs, std::size_t widest_input) {
  return inputs <= 2 && widest_input <= 2;
}

// Axis 0 has the lines, and the output is contiguous along it. The other axes have the columns, and
// the leading input is contiguous along a plane of those. Any other is constant or contiguous along
// a run of the output, which is a column, or a whole tile of a few lines. As in the tiled map, runs
// are moved back to a sector boundary. The extents are narrow.
struct LinesGeometry {
  Extents extents;
  int leader = 0;
  TileGrid grid;
  int tile_lines = 0;
  int overlap = 0;
  int plane_columns = 0;
  int tile_columns = 0;
  Divider plane_tiles;
  bool is_one_run = false;
  Divider run_packs{};

  // Shared memory has each column's place, and from this byte on the lines. `pitch` is as far from
  // a whole number of packs as their stride is, so each keeps its alignment.
  int cells = 0;
  int pitch = 0;
  int padding = 0;  // after each pack's worth of lines, which spreads them over the banks
  Divider line_packs{};
  // A run meets the padding, or goes on in the next column, at each of these bits.
  unsigned jumps_in_pack = 1;
  int jump = 0;
};

}  // namespace assay::detail
