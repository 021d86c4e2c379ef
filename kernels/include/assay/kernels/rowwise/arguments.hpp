// The arguments of the row-wise kernels.
#pragma once

#include "assay/kernels/reduce/arguments.hpp"

namespace assay::detail {

// A thread holds a whole row in registers.
inline constexpr int longest_short_rowwise = 15;
// Narrow elements are slow in the other kernels up to here. Such a row is padded to a few lengths.
inline constexpr int longest_padded_rowwise = 32;
inline constexpr int rowwise_padding_step = 4;
inline constexpr int most_cluster_blocks = 16;
// Packs of a row that a lane holds in registers. With four, finding the row and combining the lanes
// took half of a 16-bit norm's instructions.
inline constexpr int held_packs = 8;

// Where a norm's further operands stand among a plan's, after the input and the output.
enum CompanionPlace : std::uint8_t { weight_place = 2, bias_place, mean_place, rstd_place };

// Rows of a pack of columns that a thread holds in registers.
constexpr int held_rows(int width, int element_size) {
  return (element_size == 8 ? 4 : 8) * (width > 1 ? 1 : 2);
}

// Elements that a lane holds in registers, in the short and the long form of the spread kernel.
constexpr int spread_held(bool is_long, int element_size) {
  return !is_long ? 8 : element_size == 8 ? 16 : 32;
}

// They come in parts of this many.
inline constexpr int spread_part = 4;

// A row's lanes of wider elements fill a sector themselves.
constexpr bool stages_spread_results(int element_size) { return element_size <= 4; }

struct SpreadRowwiseGeometry {
  Spread threads;
  int rows = 0;
  int tiles = 0;
  int length = 0;
  bool is_long = false;
  int most_held = 0;
  int longer_lanes = 0;  // the others hold one fewer
  int step_bytes[2] = {};
  // A block's rows that are one run of the output leave through shared memory,
  // from this offset, with `padding` between them.
  int staged_offset = -1;
  int padding = 0;
  Divider row_length{};
};

// The rows are the columns of dense matrices, each `width` wide. A tile has whole matrices.
struct ShortRowwiseGeometry {
  Cut rows;
  int length = 0;
  Divider width;
};

constexpr int longest_own_row(int element_size) {
  return element_size == 8 ? longest_short_rowwise : longest_padded_rowwise;
}

// A thread takes more of the shortest rows, to keep loads in flight.
constexpr int own_rows_for(int length) { return length <= 2 ? 4 : length <= 4 ? 2 : 1; }

struct OwnRowwiseGeometry {
  int count = 0;
  int tiles = 0;
  int length = 0;
  int step_bytes[2] = {};
};

inline constexpr int most_lane_packs = 4;
inline constexpr int most_hasty_packs = 2;
inline constexpr int fewest_lane_elements = 3;
inline constexpr int most_lane_elements = 8;

struct PacksForm {
  bool packed = false;  // or a pack is one element
  int lane_packs = 0;
  bool is_hasty = false;

  // With weights, a lane of one pack is always hasty. Single elements would each load theirs.
  [[nodiscard]] constexpr bool exists(bool takes_weights) const {
    if (!packed)
      return !takes_weights && !is_hasty && lane_packs >= fewest_lane_elements &&
             lane_packs <= most_lane_elements;
    if (is_hasty) return takes_weights && lane_packs <= most_hasty_packs;
    return lane_packs <= most_lane_packs && (!takes_weights || lane_packs > 1);
  }
  bool operator==(const PacksForm&) const = default;
};

struct PacksRowwiseGeometry {
  int count = 0;
  int tile = 0;
  int length = 0;
  int lanes = 1;
  int lanes_log2 = 0;
  int longer_lanes = 0;   // the others have one fewer
  int row_bytes[2] = {};  // if the rows lie one stride apart
  PacksForm form;
};

struct HeldRowwiseGeometry {
  Cut rows;
  int length = 0;
  int lanes_log2 = 0;
};

// Shared memory holds a tile's rows, and from `statistics_offset` on a functor for each.
struct StagedRowwiseGeometry {
  Cut rows;
  int length = 0;
  int lanes_log2 = 0;
  int statistics_offset = 0;
  // A flat pack must fetch its weights and shift them, so a tile of many rows is better weighed
  // down its columns. A thread then takes every `row_step`th batch of rows.
  bool goes_down = false;
  Divider column_lanes{};
  int row_step = 0;
};

// Where a block keeps its piece of a long row.
enum class LongRow : std::uint8_t {
  staged,
  partly_held,   // the last packs are in registers, so that a multiprocessor has room for more
  partly_reread  // a row in one piece, of which only the first `staged` elements stay
};
inline constexpr int long_held_packs = 8;

// Each piece of a row takes a block of one cluster.
struct LongRowwiseGeometry {
  LongRow form = LongRow::staged;
  Index tiles = 0;
  Cut elements;
  Divider pieces;
  int staged = 0;
};

// Columns that are split across blocks take a launch to find their totals and another to write.
enum class RowwisePass : std::uint8_t { whole, totals, write };

struct RowwiseColumnsGeometry {
  Cut packs;  // across the columns of all matrices; a tile has one lane for each
  Cut rows;
  Divider pack_tiles;
  Divider lanes;
  Divider row_lanes;
  bool packed = false;  // or a pack is one column
  RowwisePass pass = RowwisePass::whole;
};

// What the input holds where the output has an aligned pack.
enum class StripInput : std::uint8_t { aligned, shifted, gathered };

inline constexpr int most_strip_threads = 3 * max_block_threads / 2;

// Axis 0 has the rows of a matrix, and those up to `first_matrix_axis` its columns, along which the
// output is contiguous. A matrix is cut into strips, and a strip into pieces of `steps` steps. In a
// step, `row_lanes` rows each take `lanes` packs. A flat matrix is one strip, and its lanes run on
// through several rows. Either way, a thread's packs all have the same columns.
struct StripsRowwiseGeometry {
  int tiles = 0;
  Divider pieces;
  Divider strips;
  Divider lanes;
  int row_lanes = 1;
  int steps = 0;
  Divider step_rows;
  Divider step_columns;  // that have a total of their own
  int rows = 0;
  int columns = 0;
  int strip_columns = 0;
  // A row's packs are moved back to a multiple of this in the output. They then reach into the
  // neighbouring strips, so some lanes on each side only add to the totals.
  int alignment = 0;
  int halo_lanes = 0;
  bool is_flat = false;
  StripInput input = StripInput::aligned;
  bool locates_packs = false;  // which are runs of the input, though its columns are not one
  // By earlier launches. Otherwise the pieces of a strip are a cluster.
  bool is_given_functors = false;
  const void* functors = nullptr;
  int cells_offset = 0;
  int first_matrix_axis = 2;
  Extents extents;
};

struct StridedRowwiseGeometry {
  RowsGeometry rows;
  bool writes_packs = false;
  // The order of a row's sums follows from its length and its lanes alone.
  bool has_fixed_order = false;
};

}  // namespace assay::detail
