// The arguments of the reductions.
#pragma once

#include "assay/kernels/common/arguments.hpp"

namespace assay::detail {

// Packs that a thread requests before it uses the first, to cover the memory latency.
inline constexpr int reduce_packs_per_step = 4;

enum class Destination : std::uint8_t { output, partials, atomic_output, atomic_workspace };

// What all reduction kernels share. Axes [0, first_kept) are reduced and the others are kept.
struct ReduceGeometry {
  Extents extents;
  int first_kept = 1;
  Index reduced_count = 0;
  Divider splits;  // blocks that share an output
  void* workspace = nullptr;
  Destination destination = Destination::output;
  bool wide_output = false;  // write the f32 result of a 16-bit reduction unrounded
};

// A row is the input of one output: segments (axes 1 to first_kept) of elements (axis 0).
struct RowsGeometry {
  Cut rows;
  Cut segments;
  Cut elements;
  Divider pieces;  // elements.tiles
  int row_lanes_log2 = 0;
  int segment_lanes_log2 = 0;  // the lanes of a row that walk one segment together
  bool packed = false;
};

struct ShortRowsGeometry {
  Cut rows;
  int length = 0;
  bool whole_packs = false;  // every row is a whole number of aligned packs
};

// `fold` adjacent rows of a narrow dense matrix are read as one wide row.
struct ColumnsGeometry {
  Cut packs;  // across the columns of all matrices; a tile has one lane for each
  Cut rows;
  Divider pack_tiles;
  Divider packs_per_row;
  Divider width;  // before folding
  int fold = 1;
  int leftover_rows = 0;
  int row_lanes = 1;
  bool aligned = false;  // every pack of every input
};

// Axis 0 is the only reduced one. `pitch` is as far from a multiple of a line as the rows' stride
// is, so each row keeps its alignment in shared memory.
struct StagedColumnsGeometry {
  Cut columns;
  Cut rows;
  Divider column_tiles;
  Index tiles = 0;
  int staged_rows = 1;
  int pitch = 0;
  int buffer_bytes = 0;
};

// Where the columns of one lane of a tile go.
struct ColumnTarget {
  Index output = 0;
  Index offset = 0;
  int first_owned = 0;  // earlier columns of the pack belong to its neighbour
};

struct FinishGeometry {
  Cut outputs;
  Index partials = 0;  // for each output
  int lanes_log2 = 0;
  bool replaces_first_partial = false;  // for a later launch, instead of writing the result
};

}  // namespace assay::detail
