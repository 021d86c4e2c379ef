// The arguments of the row-wise kernels.
#pragma once

#include "assay/kernels/reduce/arguments.hpp"

namespace assay::detail {

inline constexpr int single_rows_per_step = 8;

// A thread holds a whole row in registers.
inline constexpr int longest_short_softmax = 15;

// Shared memory holds a tile's rows, and from `statistics_offset` on a normaliser for each.
struct StagedSoftmaxGeometry {
  Cut rows;
  int length = 0;
  int lanes_log2 = 0;
  int statistics_offset = 0;
};

// Only the first `staged` elements of a row stay in shared memory.
struct LongSoftmaxGeometry {
  Index rows = 0;
  int length = 0;
  int staged = 0;
};

// Columns that are split across blocks take a launch to find their totals and another to write.
enum class SoftmaxPass : std::uint8_t { whole, totals, write };

struct SoftmaxColumnsGeometry {
  Cut packs;  // across the columns of all matrices; a tile has one lane for each
  Cut rows;
  Divider pack_tiles;
  Divider row_lanes;
  bool packed = false;  // or a pack is one column
};

}  // namespace assay::detail
