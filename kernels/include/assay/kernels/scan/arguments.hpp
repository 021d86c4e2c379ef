// The arguments of the scan.
#pragma once

#include "assay/kernels/common/arguments.hpp"

namespace assay::detail {

// A scan sees its tensors as matrices that it sums downwards. The columns are the axes that lie
// inside the scanned one, so a contiguous row is a matrix of one column. A position counts
// elements across, then down, then from matrix to matrix.

enum class Spacing : std::uint8_t {
  flat,    // an element's offset is its position
  packed,  // each aligned pack of positions is one in memory
  strided
};

struct ScanOperand {
  Operand operand[1];
  Extents extents;
  Spacing spacing = Spacing::strided;
  Divider packs;  // that a stretch can touch
  bool has_aligned_lines = false;
};

// How a thread reads its chunk of a piece.
enum class Walk : std::uint8_t { along_packs, down_packs, down_elements };

// A tile is a strip of columns, either of whole matrices or of one split of a matrix. It passes
// through shared memory in pieces, and mostly is just one. There, each thread takes a chunk: some
// steps down one lane, which is a column or a pack of them.
struct ScanGeometry {
  ScanOperand input;
  ScanOperand output;
  Cut matrices;
  Cut splits;  // of a matrix's height
  Cut strips;
  Divider strip_tiles;
  Divider split_tiles;
  Index tiles = 0;

  int piece_height = 0;
  // Elements from line to line in shared memory, where each keeps its alignment.
  int pitch = 0;
  // How far position 0 of a flat input lies past the start of a cache line.
  int input_shift = 0;
  int results_offset = 0;  // in bytes of shared memory; 0 where they replace the elements
  int links_offset = 0;
  Divider strip_width;

  Walk walk = Walk::along_packs;
  Divider lanes;
  int chunks = 1;  // of a lane
  int chunk_steps = 0;
  // The height of the matrices where a piece holds whole ones, and otherwise more than any piece's.
  Divider period;
  bool has_whole_matrices = false;
  // For a walk along packs: a bit for each multiple of the period in a pack.
  unsigned starts_in_pack = 1;

  int radix_log2 = 1;     // of the look-back's tree
  int latest_splits = 0;  // whose own totals it reads, at least
  Index first_row_of_sums = 0;
  int pause_nanoseconds = 0;
  void* workspace = nullptr;
  bool is_exclusive = false;
};

// Items that a lane of the spread scan holds in registers.
constexpr int spread_scan_held(bool are_packs) { return are_packs ? 4 : 16; }

// Axis 0 is scanned, and the extents are narrow. A row's lanes come in groups that lie side by side
// in a warp. Each group has a part of the row, and its lanes take turns at the items.
struct SpreadScanGeometry {
  Operand operands[2];
  Extents extents;
  Spread threads;
  int group_lanes_log2 = 0;
  int rows = 0;
  int tiles = 0;
  int items = 0;
  int held = 0;
  bool packed = false;
  bool is_exclusive = false;
};

// The workspace holds the counter of tickets, and then rows with a slot for each column: one for
// each split's total, and after those one for each sum of the tree.
inline constexpr int ticket_bytes = widest_load_bytes;

// An integer has no value to spare for a vacant slot, so it takes a word for each half.
constexpr int slot_bytes(int total_bytes, bool is_integer) {
  return is_integer ? 2 * total_bytes : total_bytes;
}

struct VacateGeometry {
  Index packs = 0;
  void* workspace = nullptr;
};

}  // namespace assay::detail
