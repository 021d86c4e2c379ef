// The kernels' argument structs. Plain C++, because the planner fills them in.
#pragma once

#include <cstdint>

namespace assay::detail {

using Index = std::int64_t;

inline constexpr int warp_lanes = 32;
inline constexpr int max_block_threads = 256;
// For the few plans that leave room for only two or three blocks on a multiprocessor.
inline constexpr int doubled_block_threads = 2 * max_block_threads;
inline constexpr int widest_load_bytes = 16;
// Copies to shared memory gain 10% on an H200 when each warp's start on a line on both sides.
inline constexpr int line_bytes = 128;
// What a kernel gets without asking for more.
inline constexpr int default_shared_bytes = 48 * 1024;
// Covers the __shared__ variables of any kernel that also has dynamic shared memory.
inline constexpr int static_shared_reserve = 1024;
inline constexpr int max_inputs = 8;
// Eight axes, and one of extent 1 for each group (kept, reduced) that would otherwise be empty.
inline constexpr int max_axes = 10;

// Packs that a thread requests before it uses the first, to cover the memory latency.
inline constexpr int dense_packs_per_thread = 2;
inline constexpr int strided_packs_per_thread = 4;
inline constexpr int reduce_packs_per_step = 4;
inline constexpr int single_rows_per_step = 8;

// A thread holds a whole row in registers.
inline constexpr int longest_short_softmax = 15;

// A thread holds its share of a tile of every input in registers: 16 elements each, or 4.
constexpr int transpose_tile_edge(int input_words) { return input_words <= 3 ? 64 : 32; }
constexpr int words_for(int bytes) { return (bytes + 3) / 4; }

// Division by a multiply and a shift (Granlund and Montgomery, 1994). Exact for dividends in
// [0, 2^63), which keeps the intermediate sum inside 64 bits.
struct Divider {
  Index divisor = 1;
  std::uint64_t multiplier = 1;
  int shift = 0;
};

// `extent` items in `tiles` runs of `tile`; the last run may be short.
struct Cut {
  Index extent = 1;
  Index tile = 1;
  Index tiles = 1;
};

// Merged axes, innermost first.
struct Extents {
  int rank = 0;
  Divider axis[max_axes];
};

struct Operand {
  void* origin = nullptr;
  // The bytes from the lowest to the highest element: wide loads stay inside them.
  std::uintptr_t span_begin = 0;
  std::uintptr_t span_end = 0;
  Index stride[max_axes] = {};
  // Where a transposed input's tile lies in shared memory, or -1.
  int tile_offset = -1;
  // An element's offset equals its position in the iteration.
  bool flat = false;
  // The input is also the output, which rules out the read-only cache.
  bool in_place = false;
};

// Elements [0, head) and those after the last whole pack are handled one by one.
struct PackedRange {
  Index count = 0;
  int head = 0;
  Cut packs;
};

// Inputs that are not flat repeat every `period` elements.
struct CyclicGeometry {
  PackedRange range;
  Divider period;
  int phase_step = 0;  // from one of a thread's packs to its next
  bool prefetches = false;
};

struct StridedGeometry {
  Extents extents;
  PackedRange range;
  Index plane_size = 1;  // elements in axes 0 and 1
};

// Axis 0 is the output's fastest, axis 1 the transposed inputs' fastest.
struct TiledGeometry {
  Extents extents;
  Divider tiles_across;
  Divider tiles_down;
  Index tiles = 0;
};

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
