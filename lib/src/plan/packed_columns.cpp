// The plan for the reduction down columns of whole, aligned packs.
#include "reduction.hpp"

namespace assay::detail {
namespace {

// The widest tiles that leave no multiprocessor much more to do than the others.
Index lanes_across(const Reduction& reduction, Index packs, Index widest, Index narrowest) {
  const auto busy = [&](Index lanes) {
    return percent_busy(divide_up(packs, lanes), reduction.limits.multiprocessors);
  };
  const PackedColumnsTuning& tuned = reduction.tuned.packed_columns;
  Index best = widest;
  for (Index lanes = widest / 2; lanes >= narrowest && busy(best) < tuned.even_percent;
       lanes /= 2) {
    if (busy(lanes) > busy(best) + tuned.least_gain_percent) best = lanes;
  }
  return best;
}

bool has_packed_columns(const Reduction& reduction) {
  const int width = reduction.request.column_width;
  return reduction.request.has_packed_columns && reduction.has_narrow_counts() &&
         reduction.reduced.rank() == 1 && reduction.kept[0].stride[0] == 1 &&
         reduction.kept[0].extent % width == 0 && are_rows_aligned(reduction, width);
}

bool has_gaps(const Reduction& reduction) {
  return reduction.kept.span_of(0) + reduction.reduced.span_of(0) >= reduction.size().count;
}

}  // namespace

std::optional<Reading<PackedColumnsGeometry>> plan_packed_columns(const Reduction& reduction) {
  const PackedColumnsTuning& tuned = reduction.tuned.packed_columns;
  const ReduceRequest& request = reduction.request;
  const InputSize size = reduction.size();
  const Index rows = reduction.reduced_count;
  const int width = request.column_width;
  const Index packs = reduction.outputs / width;
  const Index multiprocessors = reduction.limits.multiprocessors;
  if (!has_packed_columns(reduction) || size.is_below_bytes(tuned.least_bytes) ||
      !size.is_below_bytes(tuned.most_bytes) ||
      rows <
          size.shrunk_count(size.element_size == 2 ? tuned.least_narrow_rows : tuned.least_rows) ||
      packs > tuned.most_packs_to_fill * multiprocessors ||
      (reduction.kept[0].extent < size.shrunk_count(tuned.least_row_packs) * width &&
       (has_narrow_matrices(reduction) || has_gaps(reduction))))
    return std::nullopt;

  const PackedColumnsTuning::BySize& sized =
      size.is_below_bytes(tuned.most_small_bytes) ? tuned.small : tuned.large;
  const Index block = reduction.tuning.block_threads;
  const Index row_lanes =
      Index{1} << log2_at_most(std::min({sized.threads_to_fill * multiprocessors / packs,
                                         rows / size.shrunk_count(tuned.least_turns),
                                         2 * block / sized.least_lanes, tuned.most_row_lanes}));
  const Index most_turns = divide_up(rows, row_lanes);
  const Index step_bytes = reduction.reduced[0].stride[0] * row_lanes * size.element_size;
  // Too few threads, or too long a chain of roundings: such columns are split.
  if (packs * row_lanes < size.shrunk_count(sized.least_threads_to_fill) * multiprocessors ||
      most_turns > tuned.most_turns || std::abs(step_bytes) > INT32_MAX)
    return std::nullopt;
  const Index narrowest = std::max(sized.least_lanes, std::min(tuned.threads, block) / row_lanes);
  const Index lanes =
      lanes_across(reduction, packs,
                   std::min(std::max(sized.lanes, narrowest), 2 * block / row_lanes), narrowest);
  const Index shared_bytes = lanes * row_lanes * width * request.accumulator_size;
  if (percent_busy(divide_up(packs, lanes), multiprocessors) < tuned.least_percent ||
      shared_bytes > reduction.limits.max_shared_bytes - static_shared_reserve)
    return std::nullopt;

  const Cut outputs = cut_by_size(reduction.outputs, lanes * width);
  return Reading<PackedColumnsGeometry>{
      .arguments = {.outputs = static_cast<int>(outputs.extent),
                    .tiles = static_cast<int>(outputs.tiles),
                    .lanes = static_cast<int>(lanes),
                    .lanes_log2 = log2_at_most(lanes),
                    .row_lanes = static_cast<int>(row_lanes),
                    .most_turns = static_cast<int>(most_turns),
                    .longer_lanes = static_cast<int>((rows - 1) % row_lanes + 1),
                    .step_bytes = static_cast<int>(step_bytes)},
      .kernel = "reduce_packed_columns",
      .threads = static_cast<int>(lanes * row_lanes),
      .cuts = {outputs},
      .depth = divide_up(most_turns, reduce_packs_per_step) + reduce_packs_per_step + group_depth,
      .shared_bytes = static_cast<int>(shared_bytes),
      .elements_per_item = rows};
}

}  // namespace assay::detail
