// The plan for the map that turns packs over in shared memory.
#include "transposition.hpp"

namespace assay::detail {
namespace {

// Equal tiles, so that the last is not nearly empty.
Cut cut_near(Index extent, Index wanted, Index granule) {
  return cut_in_pieces(extent, std::max<Index>((extent + wanted / 2) / wanted, 1), granule);
}

// Elements in a tile: fewer where a small tensor would leave multiprocessors idle.
Index tile_elements(const Transposition& job) {
  const TransposeTuning& tuned = job.tuned;
  const Index fitting = std::min(tuned.tile_bytes / job.request.inputs[0].element_size,
                                 tuned.most_tile_packs * job.request.pack_width);
  const Index shared_out =
      count_of(job.request.output.shape) / (tuned.tiles_to_fill * job.limits.multiprocessors);
  return Index{1} << log2_at_most(
             std::min(fitting, std::max(shared_out, tuned.least_tile_elements)));
}

// Chooses the tile: the lines across it, and how far down each goes. It is about square, or takes a
// short axis whole and is longer along the other.
std::pair<Cut, Cut> cut_tiles(const Transposition& job, TransposedGeometry& tile) {
  const LoopNest& nest = job.nest;
  const int width = job.request.pack_width;
  const bool is_aligned = job.stays_aligned(job.output, 0, width);
  const Index elements = tile_elements(job);
  // Longer reads gain more than longer writes, as long as those are aligned.
  const int lean = is_aligned ? 1 : 0;
  const Index side = Index{1} << (log2_at_most(elements) + lean) / 2;
  Cut down = nest[1].extent < side * 3 / 2 ? cut_by_size(nest[1].extent, nest[1].extent)
                                           : cut_near(nest[1].extent, side, is_aligned ? 8 : 16);
  const Index lines = elements / down.tile;
  // Written as one run, the tile has no packs that are split between its columns.
  tile.is_one_output_run =
      nest[1].stride[job.output] == nest[0].extent &&
      nest[0].extent < std::max(2 * (is_aligned ? width : lines), least_transposed_run);
  tile.overlap = is_aligned || tile.is_one_output_run ? 0 : width - 1;
  const Index covered = nest[0].extent + tile.overlap;
  Cut across = cut_by_size(covered, covered);
  if (!tile.is_one_output_run) {
    tile.lanes_across_log2 =
        std::min({log2_at_least(divide_up(covered, width)), log2_at_most(lines / width),
                  is_aligned ? job.tuned.aligned_lanes_log2 : job.tuned.unaligned_lanes_log2});
    across = cut_near(covered, lines, Index{width} << tile.lanes_across_log2);
  }
  if (2 * across.tile <= lines && down.tiles > 1)
    down = cut_near(nest[1].extent, elements / across.tile, side);
  return {across, down};
}

// Lays out the tile, and returns its bytes.
int stage(const Transposition& job, Index lines, const Cut& down, StagedInput& staged) {
  const int element_size = job.request.inputs[0].element_size;
  const int width = widest_load_bytes / element_size;
  const Index stride = job.nest[0].stride[0];
  const Index length = std::min(down.tile, down.extent);
  staged.is_one_run =
      down.tiles == 1 && stride == length && (length % width != 0 || length < Index{4} * width);
  const Index slack =
      job.stays_aligned(0, 1, width) && (down.tiles == 1 || down.tile % width == 0) ? 0 : width - 1;
  const Index least_pitch = staged.is_one_run ? length : length + slack;
  staged.pitch = static_cast<int>(least_pitch + ((stride - least_pitch) & (width - 1)));
  const bool lines_share_banks =
      staged.pitch * job.request.pack_width * element_size % (2 * widest_load_bytes) == 0;
  staged.skew = lines_share_banks && !staged.is_one_run && lines > least_transposed_run ? width : 0;
  staged.run_packs = divider_for(
      divide_up(staged.is_one_run ? lines * length + width - 1 : length + slack, width));
  const Index elements = lines * staged.pitch + lines / job.request.pack_width * staged.skew;
  return static_cast<int>((divide_up(elements, width) + 1) * widest_load_bytes);
}

}  // namespace

bool plan_transposed(const Request& request, const InputSize& size, LoopNest nest, MapPlan& plan) {
  Operands operands = plan.operands;
  if (nest[1].stride[0] < 0) nest.reverse(1, request, operands);
  const Transposition job{request, size.limits, nest, operands};
  TransposedGeometry tile;
  const auto [across, down] = cut_tiles(job, tile);
  const Cut planes = job.planes();
  const int shared_bytes =
      stage(job, std::min(across.tile + tile.overlap, nest[0].extent), down, tile.input);
  tile.tiles = across.tiles * down.tiles * planes.tiles;
  if (tile.tiles > INT32_MAX || shared_bytes > size.limits.max_shared_bytes - static_shared_reserve)
    return false;

  tile.across = divider_for(across.tile);
  tile.down = divider_for(std::min(down.tile, down.extent));
  tile.tiles_across = divider_for(across.tiles);
  tile.tiles_down = divider_for(down.tiles);
  nest.append_to(tile.extents, operands);
  plan.operands = operands;
  plan.launch = tile;
  const Index packs = across.tile * down.tile / request.pack_width;
  const int threads =
      std::min(size.tuning.block_threads,
               packs > job.tuned.packs_for_whole_block ? max_block_threads : max_block_threads / 2);
  PlannedLaunch& launch =
      add_launch(plan.summary, "map_transposed", size.limits, threads, {across, down, planes});
  launch.shared_bytes = shared_bytes;
  launch.elements_per_item = 1;
  return true;
}

}  // namespace assay::detail
