// What the arguments of every family of kernels are made of. Plain C++, because the planner fills
// them in.
#pragma once

#include <cstdint>

namespace assay::detail {

using Index = std::int64_t;

// docs/architecture.md defines pack, run, segment, split and tile.

inline constexpr int warp_lanes = 32;
inline constexpr int max_block_threads = 256;
// For the few plans that leave room for only two or three blocks on a multiprocessor.
inline constexpr int doubled_block_threads = 2 * max_block_threads;
inline constexpr int widest_load_bytes = 16;
// Copies to shared memory gain 10% on an H200 when each warp's start on a line on both sides.
inline constexpr int line_bytes = 128;
// The least that a load or a store moves. A store of part of one costs several whole ones.
inline constexpr int sector_bytes = 32;
// What a kernel gets without asking for more.
inline constexpr int default_shared_bytes = 48 * 1024;
// Covers the __shared__ variables of any kernel that also has dynamic shared memory.
inline constexpr int static_shared_reserve = 1024;
// What every GPU with clusters can run together.
inline constexpr int portable_cluster_blocks = 8;
inline constexpr int max_inputs = 8;
// Eight axes, and one of extent 1 for each group (kept, reduced) that would otherwise be empty.
inline constexpr int max_axes = 10;

constexpr int words_for(int bytes) { return (bytes + 3) / 4; }

// Division by a multiply and a shift (Granlund and Montgomery, 1994). Exact for dividends in
// [0, 2^63), which keeps the intermediate sum inside 64 bits.
struct Divider {
  Index divisor = 1;
  std::uint64_t multiplier = 1;
  int shift = 0;
  std::uint32_t narrow_multiplier = 1;  // for a dividend and a divisor below 2^31
};

// `extent` items in `tiles` parts of `tile` each; the last part may be short.
struct Cut {
  Index extent = 1;
  Index tile = 1;
  Index tiles = 1;
};

// When a launch lets the next one start, up to its own wait.
enum class Admission : std::uint8_t { at_start, after_wait };

// A block's threads as `rows` of `lanes`, both powers of two. The threads of a row are neighbours,
// or else the rows are interleaved, and then a few collectors combine each.
struct Spread {
  int rows = 1;
  int lanes = 1;
  int row_shift = 0;
  int lane_shift = 0;
  int collectors_log2 = 0;
};

// Tiles in two dimensions. They go across a band, and then down it, so that neighbours either way
// meet in the cache.
struct TileGrid {
  int tiles = 0;
  Divider in_band;
  Divider band_width;
  Divider last_band_width;
  int last_band = 0;
};

// Merged axes, innermost first.
struct Extents {
  int rank = 0;
  // Every extent and stride fits an int.
  bool narrow = false;
  Divider axis[max_axes];
};

struct Operand {
  void* origin = nullptr;
  // The bytes from the lowest to the highest element: wide loads stay inside them.
  std::uintptr_t span_begin = 0;
  std::uintptr_t span_end = 0;
  Index stride[max_axes] = {};
  // An element's offset equals its position in the iteration.
  bool flat = false;
  bool is_prefetched = false;
  int read_ahead_bytes = 0;  // whole lines
};

}  // namespace assay::detail
