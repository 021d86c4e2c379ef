// The plan for the row-wise kernel that stages several dense rows in a block, with lanes for each.
#include "staging.hpp"

namespace assay::detail {

std::optional<Reading<StagedRowwiseGeometry>> plan_rowwise_staged(const Reduction& reduction) {
  const int width = reduction.request.pack_width;
  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  const int threads = reduction.tuning.block_threads;
  const Index round = round_of(reduction);
  if (length <= longest_short_rowwise || length >= round || !is_dense_pair(reduction))
    return std::nullopt;
  // A tile has a row for each group of lanes, and 5 to 10 packs for each lane; a small input has
  // more lanes to a row, to fill the device.
  const Index to_fill_device =
      std::min(reduction.limits.multiprocessors *
                   reduction.size().shrunk_count(reduction.tuned.rowwise.staged_threads_to_fill) /
                   reduction.outputs,
               length / width);
  const RowwiseTuning& tuned = reduction.tuned.rowwise;
  const Index for_work =
      length / width /
      (element_size == 8 ? tuned.staged_double_packs_per_lane : tuned.staged_packs_per_lane);
  const int lanes_log2 = log2_at_most(std::min<Index>(std::max(for_work, to_fill_device), threads));
  const Index groups = threads >> lanes_log2;
  const Index wanted_rows =
      std::min(round / length, reduction.outputs / reduction.limits.multiprocessors);
  const Cut rows =
      cut_by_size(reduction.outputs, groups * std::max<Index>(wanted_rows / groups, 1));
  if (rows.tile * length > most_staged(reduction)) return std::nullopt;
  const int row_bytes = staged_bytes(rows.tile * length, element_size);
  StagedRowwiseGeometry geometry{rows, static_cast<int>(length), lanes_log2, row_bytes};
  if (reduction.request.takes_weights) {
    const Index column_lanes = std::min<Index>(length, threads);
    geometry.goes_down =
        length <= tuned.longest_row_down_columns(reduction.request.combines_at_a_cost);
    geometry.column_lanes = divider_for(column_lanes);
    geometry.row_step = static_cast<int>(threads / column_lanes);
  }
  return Reading<StagedRowwiseGeometry>{
      .arguments = geometry,
      .kernel = geometry.goes_down ? "rowwise_staged down columns" : "rowwise_staged",
      .threads = threads,
      .cuts = {rows},
      .depth = divide_up(length / width, Index{1} << lanes_log2) + 2 + width + group_depth,
      .shared_bytes = row_bytes + static_cast<int>(rows.tile) * reduction.request.accumulator_size,
      .elements_per_item = length};
}

}  // namespace assay::detail
