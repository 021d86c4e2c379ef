// The values for the plans of scans. ../tuning.hpp explains their names.
#pragma once

#include "assay/kernels/common/arguments.hpp"

namespace assay::detail {

struct SpreadScanTuning {
  struct ByItem {
    Index most_elements;
    Index most_small_elements;
    Index wanted_items;  // of a lane, or twice as many if the input is not small
  };
  ByItem packs{150000, 30000, 2};
  ByItem singles{5000, 3000, 4};
  ByItem interleaved{12000, 4000, 4};
};

// The bytes of pieces are for the default grain, and shrink with it.
struct ScanTuning {
  // Eight blocks to a multiprocessor for whole matrices. A split also waits for others, so a few
  // larger ones keep as much input on its way as shared memory can hold.
  int threads = 128;
  Index whole_piece_bytes = 24576;
  Index row_piece_bytes = 26624;
  Index column_piece_bytes = 32768;
  // A matrix of up to this size is never split. With its links, it fits the default 48 KB.
  Index most_piece_bytes = 36864;
  Index least_piece_bytes = 4096;
  // The look-back of columns takes longer, so they have fewer pieces.
  Index least_column_piece_bytes = 8192;
  Index tiles_to_fill = 1;
  Index few_tiles_to_fill = 2;
  // A strip off the boundaries of packs shares a sector with each neighbour.
  Index strip_bytes = 128;
  Index cached_strip_bytes = 64;
  Index unaligned_strip_bytes = 256;
  // A thread of a small input is sooner done with one column than with a pack of them.
  Index most_unpacked_elements = 20000;
  Index strips_to_fill = 24;
  Index strips_to_fill_without_room = 3;
  // Rounding error grows with each piece that a block walks.
  Index most_walked_pieces = 1024;
  // A column's look-back reads a sum for every column of the strip, so its tree is narrower.
  int row_radix_log2 = 6;
  int column_radix_log2 = 3;
  // About as many as start while a sum is gathered and published. Columns gain nothing by it.
  Index latest_row_splits = 448;
  int pause_nanoseconds = 20;
};

}  // namespace assay::detail
