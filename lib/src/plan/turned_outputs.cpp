// The plan for a reduction of a few rows whose outputs lie in another order than its input.
#include "few_rows.hpp"
#include "sides.hpp"

namespace assay::detail {
namespace {

// A tile has at most `room` outputs. Returns its columns and its lines.
std::pair<Cut, Cut> cut_tiles(const Sides& sides, Index wanted_columns, Index room) {
  const Index lines = sides.across.count();
  const Cut columns =
      cut_down(sides.down.count(), sides.leading_down, std::min(wanted_columns, room / 4));
  if (lines >= 2 * (room / columns.tile) || lines > room)
    return {columns, cut_by_size(lines, Index{1} << log2_at_most(room / columns.tile))};
  return {cut_by_size(columns.extent, room / lines), cut_by_size(lines, lines)};
}

}  // namespace

bool has_scattered_outputs(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  const FewRowsTuning& tuned = reduction.tuned.few_rows;
  const std::size_t output = request.inputs.size();
  const LoopNest& kept = reduction.kept;
  const Index rows = reduction.reduced_count;
  const bool has_long_runs = reduction.reduced[0].stride[0] == 1 &&
                             rows * request.inputs[0].element_size > tuned.most_turned_row_bytes;
  if (rows > tuned.most_turned_rows || has_long_runs || kept.rank() < 2 ||
      reduction.size().is_below(tuned.least_turned_elements))
    return false;
  const bool writes_few_runs =
      kept[0].extent <= tuned.most_unturned_runs && kept[1].stride[output] == 1;
  return !writes_few_runs && std::abs(kept[0].stride[output]) * request.output.element_size >=
                                 tuned.least_turned_stride_bytes;
}

std::optional<Reading<ElementsGeometry>> plan_turned_elements(Reduction& reduction) {
  if (!has_scattered_outputs(reduction) || !fits_elements_kernel(reduction)) return std::nullopt;
  const ReduceRequest& request = reduction.request;
  const FewRowsTuning& tuned = reduction.tuned.few_rows;
  const auto output = static_cast<int>(request.inputs.size());
  LoopNest kept = reduction.kept;
  Operands operands = reduction.operands;
  kept.follow_memory_order(output, request, operands);
  if (kept[0].stride[output] != 1) return std::nullopt;

  const Sides sides = choose_sides(request, reduction.size(), kept, 0, {.favours_reads = true});
  const ElementsForm form = form_for_singles(reduction);
  const Index threads = std::min<Index>(reduction.tuning.block_threads, tuned.threads);
  const auto [columns, lines] = cut_tiles(sides, tuned.turned_columns,
                                          threads * outputs_in(form, request.outputs_per_thread));
  const Index shared_bytes = columns.tile * (lines.tile | 1) * request.turned_cell_size;
  if (shared_bytes > default_shared_bytes - static_shared_reserve) return std::nullopt;

  reduction.operands = operands;
  reduction.kept = sides.across;
  for (int axis = 0; axis < sides.down.rank(); ++axis) reduction.kept.add_outer(sides.down[axis]);
  settle_loops(reduction);
  const Index tiles = columns.tiles * lines.tiles;
  const Cut rows = cut_by_size(reduction.reduced_count, reduction.reduced_count);
  return Reading<ElementsGeometry>{
      .arguments = {.outputs = {},
                    .rows = rows,
                    .output_tiles = divider_for(tiles),
                    .tiles = tiles,
                    .form = form,
                    .turned = {.grid = grid_of(columns.tiles, lines.tiles,
                                               reduction.size().widest_band()),
                               .lines = static_cast<int>(lines.extent),
                               .columns = static_cast<int>(columns.extent),
                               .tile_lines = divider_for(lines.tile),
                               .tile_columns = divider_for(columns.tile)}},
      .kernel = "reduce_elements turned",
      .threads = static_cast<int>(threads),
      .cuts = {columns, lines, rows},
      .depth = depth_of_elements(rows.tile),
      .shared_bytes = static_cast<int>(shared_bytes)};
}

}  // namespace assay::detail
