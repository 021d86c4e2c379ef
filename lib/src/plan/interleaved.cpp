// The plan for the map that interleaves a few long lines.
#include "permutations.hpp"

namespace assay::detail {
namespace {

bool suits_interleaving(const Request& request, const InputSize& size, const LoopNest& nest) {
  const InterleavedTuning& tuned = tuning_for(size.limits).interleaved;
  const Index lines = nest[0].extent;
  return request.pack_width > 1 && nest.rank() > 1 && request.inputs.size() == 1 &&
         takes_interleaved_map(1, request.inputs[0].element_size) && lines <= tuned.most_lines &&
         nest[0].stride[1] == 1 && nest[1].stride[1] == lines && nest[1].stride[0] == 1 &&
         nest[0].stride[0] != 0 && nest[1].extent >= size.shrunk_count(tuned.least_columns) &&
         !size.is_below(lines < tuned.many_lines ? tuned.least_elements
                                                 : tuned.least_elements_in_many_lines);
}

}  // namespace

bool plan_interleaved(const Request& request, const InputSize& size, const LoopNest& nest,
                      MapPlan& plan) {
  if (!suits_interleaving(request, size, nest)) return false;
  const InterleavedTuning& tuned = tuning_for(size.limits).interleaved;
  const int element_size = request.inputs[0].element_size;
  const int width = widest_load_bytes / element_size;
  const Index lines = nest[0].extent;
  const Index elements =
      std::min({tuned.tile_bytes / element_size, tuned.most_tile_packs * request.pack_width,
                divide_up(size.count, tuned.tiles_to_fill * size.limits.multiprocessors)});
  const Cut columns =
      cut_in_pieces(nest[1].extent, divide_up(nest[1].extent * lines, elements), sector_bytes);
  const Cut planes = cut_by_size(size.count / lines / columns.extent, 1);
  const Index least_pitch = columns.tile + width - 1;
  const Index pitch = least_pitch + ((nest[0].stride[0] - least_pitch) & (width - 1));
  if (columns.tiles * planes.tiles > most_counted) return false;

  InterleavedGeometry interleaved{.extents = {},
                                  .tiles = static_cast<int>(columns.tiles * planes.tiles),
                                  .plane_tiles = divider_for(columns.tiles),
                                  .tile_columns = static_cast<int>(columns.tile),
                                  .pitch = static_cast<int>(pitch),
                                  .line_packs = divider_for(divide_up(least_pitch, width))};
  Operands operands = plan.operands;
  nest.append_to(interleaved.extents, operands);
  if (!interleaved.extents.narrow) return false;
  plan.operands = operands;
  plan.launch = interleaved;
  const bool is_full = lines * columns.tile / request.pack_width > tuned.packs_for_whole_block;
  PlannedLaunch& launch =
      add_launch(plan.summary, "map_interleaved", size.limits,
                 std::min(size.tuning.block_threads, max_block_threads / (is_full ? 1 : 2)),
                 {columns, planes});
  launch.shared_bytes = static_cast<int>((divide_up(lines * pitch, width) + 1) * widest_load_bytes);
  launch.elements_per_item = lines;
  return true;
}

}  // namespace assay::detail
