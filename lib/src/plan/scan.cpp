// A scan lays rows over lanes and blocks as the rows reduction does. Where that splits them, the
// reduction runs first, to give each split the total of those before it.
#include "scan.hpp"

#include "reduction.hpp"

namespace assay::detail {
namespace {

// Whether every split of every row of the output starts on a boundary of `width` elements.
bool are_splits_aligned(const Reduction& reduction, const Cut& elements, int width) {
  bool aligned =
      misalignment_of(reduction.operands[1], reduction.request.output.element_size, width) == 0 &&
      (elements.tiles == 1 || elements.tile % width == 0);
  for (int axis = 0; axis < reduction.kept.rank(); ++axis)
    aligned = aligned && reduction.kept[axis].stride[1] % width == 0;
  return aligned;
}

}  // namespace

Status plan_scan(const ReduceRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                 ScanPlan& plan) {
  ReduceRequest in_order = request;
  in_order.uses_indices = true;
  Tuning sparing = tuning;
  sparing.blocks_per_multiprocessor =
      std::min(tuning.blocks_per_multiprocessor, tuning_for(limits).scan.blocks_to_fill);
  Reduction reduction{in_order, limits, sparing, plan.operands, plan.geometry};
  Status status = build_loops(reduction, OutputShape::as_input);
  if (!status.ok() || reduction.outputs == 0) return status;

  const Reading<RowsGeometry> rows = plan_rows(reduction);
  const Cut& elements = rows.arguments.elements;
  const Index lanes = Index{1} << rows.arguments.row_lanes_log2;
  const int width = widest_load_bytes / request.output.element_size;
  ScanGeometry scan{rows.arguments};
  scan.writes_packs = reduction.reduced[0].stride[1] == 1 && reduction.reduced_count >= width;
  scan.slack = scan.writes_packs && !are_splits_aligned(reduction, elements, width) ? width - 1 : 0;

  // An element joins the carry through its own round or as part of a split's total. The carry is
  // added to in each round, and twice more on the way to a result.
  Index to_carry = width + group_depth + 1;
  if (const Index partials = share_outputs(reduction, rows.splits, plan.summary); partials > 0) {
    add_reading(reduction, rows, plan);
    to_carry = std::max(to_carry, rows.depth + divide_up(partials, lanes) + group_depth);
  }
  const Index rounds =
      divide_up(std::min(elements.tile, elements.extent) + scan.slack, lanes * width);
  plan.summary.depth = to_carry + rounds + 2;
  add_reading(reduction, Reading<ScanGeometry>{scan, "scan_rows", rows.threads, rows.cuts}, plan);
  return check_workspace_is_apart(reduction, plan.summary.workspace_bytes);
}

}  // namespace assay::detail
