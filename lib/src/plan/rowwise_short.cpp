// The plans for the row-wise kernel that stages many short rows, and gives a thread whole ones.
#include "staging.hpp"

namespace assay::detail {
namespace {

// In elements.
Index tile_capacity(const Reduction& reduction) {
  return std::min(round_of(reduction), most_staged(reduction));
}

const char* name_of(bool is_padded, bool are_matrices) {
  if (are_matrices)
    return is_padded ? "rowwise_short of padded matrices" : "rowwise_short of matrices";
  return is_padded ? "rowwise_short padded" : "rowwise_short";
}

Reading<ShortRowwiseGeometry> read_tiles(const Reduction& reduction, Index tile_rows, Index width,
                                         int threads) {
  const Index length = reduction.reduced_count;
  const Cut rows = cut_by_size(reduction.outputs, tile_rows);
  return {.arguments = {rows, static_cast<int>(length), divider_for(width)},
          .kernel = name_of(length > longest_short_rowwise, width > 1),
          .threads = threads,
          .cuts = {rows},
          .depth = length,
          .shared_bytes = staged_bytes(rows.tile * length, reduction.request.output.element_size),
          .elements_per_item = length};
}

// Whether the rows are the columns of matrices that follow each other, in both operands.
bool are_dense_matrices(const Reduction& reduction) {
  if (reduction.kept.rank() != 2) return false;
  const Index width = reduction.kept[0].extent;
  const auto is_dense = [&](int operand) {
    return reduction.kept[0].stride[operand] == 1 &&
           reduction.reduced[0].stride[operand] == width &&
           reduction.kept[1].stride[operand] == width * reduction.reduced_count;
  };
  return is_dense(0) && is_dense(1) && are_equally_aligned(reduction);
}

bool are_better_staged(const Reduction& reduction) {
  const RowwiseMatricesTuning& tuned = reduction.tuned.rowwise_matrices;
  const InputSize size = reduction.size();
  if (reduction.kept[0].extent * size.element_size <= tuned.most_thin_bytes &&
      reduction.reduced_count >= tuned.least_thin_rows)
    return !size.is_below(tuned.least_thin_elements);
  return size.element_size < 8 && !has_very_short_packed_columns(reduction) &&
         !size.is_below(size.element_size == 2 ? tuned.least_narrow_elements
                                               : tuned.least_float_elements);
}

}  // namespace

std::optional<Reading<ShortRowwiseGeometry>> plan_rowwise_short(const Reduction& reduction) {
  const Index length = reduction.reduced_count;
  if (!reduction.request.has_short_rowwise ||
      (length > longest_short_rowwise && !may_pad_rows(reduction)) || !is_dense_pair(reduction))
    return std::nullopt;
  const Index fitting = rows_for_a_block(reduction, tile_capacity(reduction) / length);
  return read_tiles(reduction, fitting > warp_lanes ? fitting / warp_lanes * warp_lanes : fitting,
                    1, reduction.tuning.block_threads);
}

std::optional<Reading<ShortRowwiseGeometry>> plan_rowwise_matrices(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  const int element_size = request.output.element_size;
  const Index length = reduction.reduced_count;
  const Index width = reduction.kept[0].extent;
  // In place, a tile's first and last packs would be read while a neighbour replaces them.
  if (!request.has_short_rowwise || request.is_batch_invariant || request.is_in_place ||
      length > (element_size == 2 ? longest_padded_rowwise : longest_short_rowwise) ||
      width * length > tile_capacity(reduction) || !are_dense_matrices(reduction) ||
      !are_better_staged(reduction))
    return std::nullopt;
  const int block = reduction.tuning.block_threads;
  const int threads = length > longest_short_rowwise || element_size == sizeof(double)
                          ? std::min(reduction.tuned.rowwise_matrices.few_threads, block)
                          : block;
  const Index fitting = rows_for_a_block(reduction, tile_capacity(reduction) / length);
  const Index wanted = fitting > threads ? fitting / threads * threads : fitting;
  return read_tiles(reduction, std::max<Index>(wanted / width, 1) * width, width, threads);
}

}  // namespace assay::detail
