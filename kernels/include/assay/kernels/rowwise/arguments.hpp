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

// Items that a lane holds in registers, in the short and the long form of the spread kernel.
constexpr int spread_held(bool are_packs, bool is_long, int element_size) {
  if (are_packs) return is_long ? 4 : 2;
  return !is_long ? 8 : element_size == 8 ? 16 : 32;
}

// Single elements come in parts of this many.
inline constexpr int spread_part = 4;

// A row's lanes of wider elements fill a sector themselves.
constexpr bool stages_spread_results(int element_size) { return element_size <= 4; }

struct SpreadRowwiseGeometry {
  Spread threads;
  int rows = 0;
  int tiles = 0;
  int length = 0;
  bool packed = false;
  bool is_long = false;
  int last_item = 0;
  int most_held = 0;
  int longer_lanes = 0;  // the others hold one fewer
  int step_bytes[2] = {};
  // A block's rows of single elements that are one run of the output leave through shared memory,
  // from this offset, with `padding` between them.
  int staged_offset = -1;
  int padding = 0;
  Divider row_length{};
};

struct ShortRowwiseGeometry {
  Cut rows;
  int length = 0;
};

struct HeldRowwiseGeometry {
  Cut rows;
  int length = 0;
  int lanes_log2 = 0;
};

// A flat pack must fetch its weights, and shift them if rows are not whole packs. So a tile of many
// rows is better written down its columns.
enum class StagedWrite : std::uint8_t { flat, down_packs, down_columns };

// Shared memory holds a tile's rows, and from `statistics_offset` on a functor for each.
struct StagedRowwiseGeometry {
  Cut rows;
  int length = 0;
  int lanes_log2 = 0;
  int statistics_offset = 0;
  StagedWrite write = StagedWrite::flat;
  // Going down, a thread takes every `row_step`th row, or batch of rows.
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

struct StridedRowwiseGeometry {
  RowsGeometry rows;
  bool writes_packs = false;
  // The order of a row's sums follows from its length and its lanes alone.
  bool has_fixed_order = false;
};

}  // namespace assay::detail
