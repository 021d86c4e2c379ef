// The arguments of the reductions.
#pragma once

#include "assay/kernels/common/arguments.hpp"

namespace assay::detail {

// Packs that a thread requests before it uses the first, to cover the memory latency.
inline constexpr int reduce_packs_per_step = 4;
inline constexpr int element_rows_per_step = 4;

inline constexpr int spread_elements_per_step = 8;
inline constexpr int spread_edges_per_step = 2;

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

// The packs of a row, or its single elements.
struct SpreadItems {
  Divider in_segment;
  int in_row = 0;
  int in_split = 0;
};

struct SpreadGeometry {
  Spread threads;
  int rows = 0;
  int tiles = 0;
  Divider row_tiles;
  SpreadItems packs;
  SpreadItems singles;
};

// Rows lie `pitch` apart along the first kept axis. With a `width` above 1 they are matrices along
// the second, whose columns are reduced. The other kept axes are planes.
struct ShortRowsGeometry {
  Cut rows;
  Divider planes;
  Index tiles = 0;
  int length = 0;
  int pitch = 0;
  bool aligned = false;  // every row starts on a pack boundary
  int rotation_mask = 0;
  int span = 0;  // of a row or a matrix
  Divider width{};
};

// The first kept axis is the columns of a matrix, and the others count matrices. A strip is a run
// of columns: one pack if every row starts on a pack boundary, and otherwise as many as a tile
// holds. `fold` adjacent rows of a narrow dense matrix are read as one wide row, from the first
// that starts on a pack boundary. The loose rows before and after them are read singly.
struct ColumnsGeometry {
  Cut strips;  // of all matrices
  Cut rows;
  Divider strip_tiles;
  Divider strips_per_row;
  Divider strip_width;
  Divider strip_lanes;
  Divider lanes;  // of a tile's strips together
  Divider row_lanes;
  Divider width;  // before folding
  int fold = 1;
  int folded_packs = 0;
  int leftover_rows = 0;  // the rows, modulo the fold
  bool has_loose_rows = false;
  bool aligned = false;
};

// A tile is `lanes` packs of the outputs, in their order. A thread takes every `row_lanes`th row.
struct PackedColumnsGeometry {
  int outputs = 0;
  int tiles = 0;
  int lanes = 1;
  int lanes_log2 = 0;
  int row_lanes = 1;
  int most_turns = 0;
  int longer_lanes = 0;  // the others take one fewer
  int step_bytes = 0;
};

// A lane holds up to `items`, which are aligned packs or single elements.
struct HeldForm {
  bool packed = false;
  int items = 0;

  bool operator==(const HeldForm&) const = default;
};

inline constexpr HeldForm held_forms[] = {{false, 4}, {false, 8}, {false, 16}, {true, 2},
                                          {true, 3},  {true, 4},  {true, 6}};

inline constexpr int most_interleaved_lanes = doubled_block_threads / warp_lanes;

// A block is one tile of rows, whose lanes are neighbours or else are interleaved. Only then can
// their number be other than a power of two.
struct HeldRowsGeometry {
  int count = 0;
  int tile = 0;
  int lanes = 0;
  bool is_interleaved = false;
  int row_shift = 0;
  int lane_shift = 0;
  int lane_mask = 0;
  int most_items = 0;
  int longer_lanes = 0;  // the others have one fewer
  int lane_bytes = 0;
  int step_bytes = 0;
  // Of each element in a mean.
  float share = 0;
  double fine_share = 0;
  HeldForm form;
};

// What a thread takes.
enum class ElementsForm : std::uint8_t {
  usual,
  few_outputs,   // of a small input, whose time is that of one thread
  many_outputs,  // of one step of rows, which would not pay for the thread's start
  pack
};

// `usual` is what the reducer leaves registers for.
constexpr int outputs_in(ElementsForm form, int usual) {
  return form == ElementsForm::few_outputs ? 2 : form == ElementsForm::many_outputs ? 8 : usual;
}

// The other forms for single elements are worth a kernel only for the named reductions of floats.
constexpr bool has_form(ElementsForm form, int usual, bool is_named_for_floats) {
  return form == ElementsForm::usual ||
         (is_named_for_floats && (form == ElementsForm::few_outputs ? usual > 2 : usual == 4));
}

// Outputs that lie in another order than the input's are taken in tiles, which shared memory turns
// over. An output's position is its column times `lines`, plus its line. The output is contiguous
// along the lines.
struct TurnedOutputs {
  TileGrid grid;  // columns go across it
  int lines = 0;
  int columns = 0;
  Divider tile_lines;
  Divider tile_columns;
};

struct ElementsGeometry {
  Cut outputs;  // or packs of them
  Cut rows;
  Divider output_tiles;
  Index tiles = 0;
  ElementsForm form = ElementsForm::usual;
  TurnedOutputs turned{};  // no tiles if they are not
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

// Where the columns of a strip go.
struct alignas(widest_load_bytes) ColumnTarget {
  Index output = 0;
  Index offset = 0;
  int columns = 0;
};

struct SeedGeometry {
  Cut outputs;
};

struct FinishGeometry {
  Cut outputs;
  Index partials = 0;  // for each output
  int lanes_log2 = 0;
  bool replaces_first_partial = false;  // for a later launch, instead of writing the result
};

}  // namespace assay::detail
