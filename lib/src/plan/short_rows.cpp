// The plan for the reduction that stages many short rows.
#include "staging.hpp"

namespace assay::detail {

std::optional<Reading<ShortRowsGeometry>> plan_short_rows(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  const int width = request.pack_width;
  const Index length = reduction.reduced_count;
  const Index pitch = reduction.kept[0].stride[0];
  const Index plane_rows = reduction.kept[0].extent;
  // Gaps are staged too, so they must be small.
  if (request.inputs.size() != 1 || width == 1 || !has_contiguous_rows(reduction, 0) ||
      pitch < length || pitch > length + std::max<Index>(length / 2, width) ||
      plane_rows < warp_lanes) {
    return std::nullopt;
  }
  const int element_size = request.inputs[0].element_size;
  bool aligned = misalignment_of(reduction.operands[0], element_size, width) == 0;
  for (int axis = 0; axis < reduction.kept.rank(); ++axis)
    aligned = aligned && reduction.kept[axis].stride[0] % width == 0;
  const ShortRowsTuning& tuned = reduction.tuned.short_rows;
  if (pitch >= (!aligned || !request.uses_indices ? tuned.most_packs
                : reduction.size().fits_cache()   ? tuned.most_cached_packs_with_indices
                                                  : tuned.most_packs_with_indices) *
                   width ||
      reduction.outputs < tuned.rows_to_fill * (length / width) * reduction.limits.multiprocessors)
    return std::nullopt;

  const bool has_short_planes = reduction.kept.rank() > 1 &&
                                plane_rows < reduction.size().shrunk_count(tuned.least_plane_rows);
  if (has_short_planes ? length <= tuned.longest_unstaged_row_in_short_planes
                       : length <= tuned.longest_unstaged_row &&
                             reduction.size().is_below(tuned.most_unstaged_elements))
    return std::nullopt;

  const int most_threads = reduction.tuning.block_threads;
  const Index packs_per_thread =
      pitch > tuned.packs_per_thread * width ? tuned.most_packs_per_thread : tuned.packs_per_thread;
  const Index fitting =
      rows_for_a_block(reduction, most_threads * packs_per_thread * width / pitch);
  const Cut rows = cut_in_pieces(
      plane_rows,
      divide_up(plane_rows, fitting > most_threads ? fitting / warp_lanes * warp_lanes : fitting),
      fitting > most_threads ? warp_lanes : 1);
  const Cut planes = cut_by_size(reduction.outputs / plane_rows, 1);
  const Index body = std::max<Index>(length & -Index{width}, 1);
  const Index rotations = std::min(pitch & -pitch, Index{1} << log2_at_most(body));
  return Reading<ShortRowsGeometry>{
      .arguments = {rows, divider_for(planes.tiles), rows.tiles * planes.tiles,
                    static_cast<int>(length), static_cast<int>(pitch), aligned,
                    static_cast<int>(rotations - 1), static_cast<int>(length)},
      .kernel = "reduce_short_rows",
      .threads = static_cast<int>(std::min<Index>(
          most_threads,
          round_up(std::max(rows.tile, rows.tile * pitch / width / tuned.most_packs_per_thread),
                   warp_lanes))),
      .cuts = {rows, planes},
      .depth = length,
      .shared_bytes = staged_bytes(rows.tile * pitch, element_size),
      .elements_per_item = length};
}

}  // namespace assay::detail
