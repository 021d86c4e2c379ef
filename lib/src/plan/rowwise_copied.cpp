// The plan for a row-wise operation whose input is first copied to its output, where the rows are
// then replaced.
#include "rowwise_lie.hpp"
#include "staging.hpp"

namespace assay::detail {
namespace {

// Whether the operands share only their fastest axis, which is short.
bool has_short_shared_runs(const Reduction& reduction) {
  const auto next_axis = [&](std::size_t operand) {
    const LoopAxis* next = &reduction.reduced[0];
    for (int axis = 1; axis < reduction.kept.rank(); ++axis) {
      if (order_of(reduction.kept[axis], operand) < order_of(*next, operand))
        next = &reduction.kept[axis];
    }
    return next;
  };
  return reduction.kept[0].extent * reduction.request.output.element_size <=
             reduction.tuned.rowwise_copied.most_shared_run_bytes &&
         next_axis(0) != next_axis(1);
}

bool is_better_copied(const Reduction& reduction) {
  const RowwiseCopiedTuning& tuned = reduction.tuned.rowwise_copied;
  const InputSize size = reduction.size();
  const Lie lie = lie_of(reduction);
  const Index length = reduction.reduced_count;
  const bool is_narrow = reduction.request.output.element_size <= 2;
  const bool is_large =
      !size.is_below(is_narrow ? tuned.least_narrow_elements : tuned.least_wide_elements);
  // The input's. A block covers a short one several times, and so meets the output's neighbours.
  const Index fastest_axis = reduction.kept[0].extent;
  if (lie == Lie::twisted) {
    return is_large && length >= size.shrunk_count(tuned.shortest_twisted_row) &&
           fastest_axis >= size.shrunk_count(tuned.least_twisted_axis);
  }
  if (lie == Lie::across)
    return !size.is_below(tuned.least_elements_in_shared_runs) && has_short_shared_runs(reduction);
  if (lie != Lie::turned) return false;
  if (!has_contiguous_rows(reduction, 1)) {
    const bool is_across_packs = reduction.reduced[0].stride[1] % reduction.request.pack_width == 0;
    return is_narrow && is_large &&
           (length >=
                (is_across_packs ? tuned.shortest_row_across_packs : tuned.shortest_long_row) ||
            length <= tuned.longest_short_row);
  }
  if (length >= (is_narrow ? tuned.shortest_narrow_lone_row : tuned.shortest_lone_row))
    return (is_narrow || size.fits_cache()) && !size.is_below(tuned.least_elements_in_lone_rows);
  return !are_output_rows_dense(reduction) && !size.is_below(tuned.least_scattered_elements) &&
         (fastest_axis >= tuned.least_scattered_axis || length * size.element_size < sector_bytes);
}

// Whether no thread loads an element that another replaces meanwhile, even to drop it.
bool is_safe_in_place(const ReduceRequest& request, const RowwisePlan& plan) {
  if (plan.summary.launch_count != 1) return false;
  const int width = request.pack_width;
  const auto are_whole_packs = [&](Index tile_elements) {
    return tile_elements % width == 0 &&
           misalignment_of(plan.operands[0], request.output.element_size, width) == 0;
  };
  const RowwiseLaunch& launch = plan.launches[0];
  if (const auto* rows = std::get_if<ShortRowwiseGeometry>(&launch))
    return are_whole_packs(rows->rows.tile * rows->length);
  if (const auto* rows = std::get_if<StagedRowwiseGeometry>(&launch))
    return are_whole_packs(rows->rows.tile * rows->length);
  if (const auto* rows = std::get_if<LongRowwiseGeometry>(&launch)) {
    return rows->form != LongRow::partly_reread && plan.geometry.extents.rank == 2 &&
           are_whole_packs(rows->elements.extent) && are_whole_packs(plan.operands[0].stride[1]);
  }
  return std::holds_alternative<OwnRowwiseGeometry>(launch) ||
         std::holds_alternative<PacksRowwiseGeometry>(launch) ||
         std::holds_alternative<SpreadRowwiseGeometry>(launch) ||
         std::holds_alternative<HeldRowwiseGeometry>(launch) ||
         std::holds_alternative<RowwiseColumnsGeometry>(launch);
}

}  // namespace

bool plan_rowwise_copied(const Reduction& reduction, RowwisePlan& plan) {
  if (!is_better_copied(reduction)) return false;
  const ReduceRequest& request = reduction.request;
  const Request copying{request.operation, request.output, request.inputs, request.pack_width};
  ReduceRequest in_place = request;
  in_place.inputs = {&request.output, 1};
  in_place.is_in_place = true;
  MapPlan copy;
  RowwisePlan rest;
  auto& launches = rest.summary.launches;
  if (!plan_map(copying, reduction.limits, reduction.tuning, copy).ok() ||
      !plan_rowwise(in_place, reduction.limits, reduction.tuning, rest).ok() ||
      !is_safe_in_place(in_place, rest))
    return false;
  std::shift_right(launches.begin(), launches.end(), 1);
  launches[0] = copy.summary.launches[0];
  ++rest.summary.launch_count;
  rest.copy = copy;
  plan = rest;
  return true;
}

}  // namespace assay::detail
