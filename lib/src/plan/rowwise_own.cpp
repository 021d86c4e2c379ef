// The plan for the row-wise kernel that gives a thread whole rows.
#include "rowwise_lie.hpp"
#include "staging.hpp"

namespace assay::detail {
namespace {

// A warp's load takes one element of each row, so neighbouring rows must share sectors, or a row's
// own few elements.
bool is_fastest(const Reduction& reduction, Lie lie) {
  const RowwiseOwnTuning& tuned = reduction.tuned.rowwise_own;
  const InputSize size = reduction.size();
  const Index length = reduction.reduced_count;
  const Index row_bytes = length * size.element_size;
  if (length > longest_short_rowwise &&
      reduction.outputs <
          size.shrunk_count(tuned.long_rows_to_fill) * reduction.limits.multiprocessors)
    return false;
  switch (lie) {
    case Lie::in_packs:
      return false;
    case Lie::along:
      return length <= tuned.longest_row && row_bytes <= tuned.most_row_bytes &&
             (!is_dense_pair(reduction) ||
              size.is_below_bytes(length <= tuned.longest_tiny_row ? tuned.most_bytes_in_tiny_rows
                                                                   : tuned.most_dense_bytes));
    case Lie::across:
      if (size.element_size == sizeof(double)) return !size.is_below(tuned.least_double_elements);
      if (size.element_size == 2 && has_very_short_packed_columns(reduction)) return false;
      return length <= longest_short_rowwise ||
             reduction.kept[0].extent >= tuned.least_long_columns;
    case Lie::turned:
      if (!has_contiguous_rows(reduction, 1)) return row_bytes <= tuned.most_turned_row_bytes;
      return length <= tuned.longest_tiny_row &&
             (size.element_size > 2 || are_output_rows_dense(reduction) ||
              size.is_below(tuned.most_small_elements));
    case Lie::twisted:
      return length <= tuned.longest_twisted_row || size.is_below(tuned.most_small_elements);
  }
  return false;
}

// Returns false, with no change, if a warp would use too little of each sector in any order.
bool order_rows(Reduction& reduction, Lie lie) {
  const RowwiseOwnTuning& tuned = reduction.tuned.rowwise_own;
  const InputSize size = reduction.size();
  if (reduction.kept.rank() == 1) return true;
  const bool is_permuted = lie == Lie::turned || lie == Lie::twisted;
  if (!is_permuted || !lay_rows_in_patches(reduction)) {
    const bool scatters_loads =
        lie == Lie::twisted || (lie == Lie::turned && has_contiguous_rows(reduction, 1) &&
                                !are_output_rows_dense(reduction));
    if (scatters_loads && !size.is_below(tuned.most_small_elements)) return false;
    reduction.kept.follow_memory_order(1, reduction.request, reduction.operands);
  }
  settle_loops(reduction);
  return true;
}

}  // namespace

std::optional<Reading<OwnRowwiseGeometry>> plan_rowwise_own(Reduction& reduction) {
  const RowwiseOwnTuning& tuned = reduction.tuned.rowwise_own;
  const ReduceRequest& request = reduction.request;
  const int element_size = request.output.element_size;
  const Index length = reduction.reduced_count;
  if (!request.has_short_rowwise || request.is_batch_invariant || !reduction.has_narrow_counts() ||
      length > longest_own_row(element_size))
    return std::nullopt;
  OwnRowwiseGeometry geometry{.count = static_cast<int>(reduction.outputs),
                              .length = static_cast<int>(length)};
  if (!reduction.narrow_steps(reduction.reduced[0], 1, geometry.step_bytes)) return std::nullopt;
  if (const Lie lie = lie_of(reduction); !is_fastest(reduction, lie) || !order_rows(reduction, lie))
    return std::nullopt;

  const bool is_padded = length > longest_short_rowwise;
  const bool wants_few = is_padded || reduction.size().is_below(tuned.most_few_thread_elements);
  const int threads =
      std::min(wants_few ? tuned.few_threads : tuned.threads, reduction.tuning.block_threads);
  const Cut rows = cut_by_size(reduction.outputs, Index{threads} * own_rows_for(geometry.length));
  geometry.tiles = static_cast<int>(rows.tiles);
  return Reading<OwnRowwiseGeometry>{.arguments = geometry,
                                     .kernel = is_padded ? "rowwise_own padded" : "rowwise_own",
                                     .threads = threads,
                                     .cuts = {rows},
                                     .depth = length,
                                     .elements_per_item = length};
}

}  // namespace assay::detail
