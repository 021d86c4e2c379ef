// What the plans that stage rows in shared memory have in common.
#pragma once

#include "reduction.hpp"

namespace assay::detail {

inline bool has_contiguous_rows(const Reduction& reduction, int operand) {
  return reduction.reduced.rank() == 1 &&
         (reduction.reduced_count == 1 || reduction.reduced[0].stride[operand] == 1);
}

// Of a row-wise operation: its input, its output and any weights.
inline bool are_all_rows_contiguous(const Reduction& reduction) {
  return has_contiguous_rows(reduction, 0) && has_contiguous_rows(reduction, 1) &&
         std::ranges::all_of(reduction.request.companions, [&](const Companion& each) {
           return each.is_written() || has_contiguous_rows(reduction, each.place);
         });
}

inline bool is_dense_matrix(const Reduction& reduction, int operand) {
  return has_contiguous_rows(reduction, operand) && reduction.kept.rank() == 1 &&
         (reduction.outputs == 1 || reduction.kept[0].stride[operand] == reduction.reduced_count);
}

// Whether the input and the output are equally far from a pack boundary.
inline bool are_equally_aligned(const Reduction& reduction) {
  const auto misalignment = [&](int operand) {
    return misalignment_of(reduction.operands[operand], reduction.request.output.element_size,
                           reduction.request.pack_width);
  };
  return misalignment(0) == misalignment(1);
}

inline bool is_dense_pair(const Reduction& reduction) {
  return is_dense_matrix(reduction, 0) && is_dense_matrix(reduction, 1) &&
         are_all_rows_contiguous(reduction) && are_equally_aligned(reduction);
}

// For the kernel that gives a thread a row. Rows of whole packs would share their banks.
inline bool may_pad_rows(const Reduction& reduction) {
  const Index length = reduction.reduced_count;
  return reduction.request.has_short_rowwise && reduction.request.output.element_size == 2 &&
         length > longest_short_rowwise && length <= longest_padded_rowwise &&
         length % reduction.request.pack_width != 0;
}

// At most `fitting`, and fewer where a small input would leave multiprocessors idle.
inline Index rows_for_a_block(const Reduction& reduction, Index fitting) {
  const ShortRowsTuning& tuned = reduction.tuned.short_rows;
  const auto rows_in = [&](Index tiles) {
    return divide_up(reduction.outputs, tiles * reduction.limits.multiprocessors);
  };
  const Index shared_out =
      std::min(rows_in(tuned.tiles_to_fill),
               std::max(rows_in(tuned.full_tiles_to_fill), tuned.full_tile_rows));
  return std::min(fitting, round_up(shared_out, warp_lanes));
}

// Elements of a row-wise operation. Two blocks must share a multiprocessor, so that one loads while
// the other computes.
inline Index most_staged(const Reduction& reduction) {
  return (reduction.limits.max_shared_bytes / 2 - 2 * static_shared_reserve) /
         reduction.request.output.element_size;
}

// Elements in one round of a block's loads.
inline Index round_of(const Reduction& reduction) {
  return Index{reduction.tuning.block_threads} * reduce_packs_per_step *
         reduction.request.pack_width;
}

// Room for `elements` that start anywhere in a line.
inline int staged_bytes(Index elements, int element_size) {
  return static_cast<int>(
      round_up(elements * element_size + line_bytes - element_size, line_bytes));
}

inline int resident_blocks(const Reduction& reduction, int shared_bytes) {
  return std::max(reduction.limits.max_shared_bytes / (shared_bytes + static_shared_reserve), 1);
}

}  // namespace assay::detail
