#include "transposed.hpp"

#include "checks.hpp"
#include "input_size.hpp"

namespace assay::detail {
namespace {

// Below these most of a block's threads would idle, and the cache serves the strided map well.
constexpr Index least_run = 16;
constexpr Index least_tile = 256;

struct Transposition {
  const Request& request;
  const DeviceLimits& limits;
  const LoopNest& nest;
  const Operands& operands;
  std::size_t output = request.inputs.size();
  const TransposeTuning& tuned = tuning_for(limits).transpose;

  [[nodiscard]] bool is_staged(std::size_t input) const {
    return nest[1].stride[input] == 1 && std::abs(nest[0].stride[input]) > 1;
  }

  // Whether an operand is on a boundary of `width` elements wherever all axes but `along` lead.
  [[nodiscard]] bool stays_aligned(std::size_t operand, int along, int width) const {
    for (int axis = 0; axis < nest.rank(); ++axis) {
      if (axis != along && nest[axis].stride[operand] % width != 0) return false;
    }
    const int element_size =
        (operand < output ? request.inputs[operand] : request.output).element_size;
    return misalignment_of(operands[operand], element_size, width) == 0;
  }
};

// The axis along which some input is contiguous though the output is not, or 0 for none.
int transposed_axis(const Request& request, const LoopNest& nest) {
  const std::size_t output = request.inputs.size();
  if (request.pack_width == 1 || nest.rank() < 2 || nest[0].stride[output] != 1) return 0;
  for (std::size_t input = 0; input < output; ++input) {
    for (int axis = 1; axis < nest.rank(); ++axis) {
      const Index step = nest[axis].stride[input];
      const bool output_continues = step == 1 && nest[axis].stride[output] == nest[0].extent;
      if (std::abs(step) == 1 && std::abs(nest[0].stride[input]) > 1 &&
          nest[0].extent * nest[axis].extent >= least_tile &&
          (nest[0].extent >= least_run || output_continues)) {
        return axis;
      }
    }
  }
  return 0;
}

Cut planes_of(const Request& request, const LoopNest& nest) {
  return cut_by_size(count_of(request.output.shape) / nest[0].extent / nest[1].extent, 1);
}

// Equal tiles, so that the last is not nearly empty.
Cut cut_near(Index extent, Index wanted, Index granule) {
  return cut_in_pieces(extent, std::max<Index>((extent + wanted / 2) / wanted, 1), granule);
}

// Elements in a tile: fewer where a small tensor would leave multiprocessors idle.
Index tile_elements(const Transposition& job) {
  const TransposeTuning& tuned = job.tuned;
  int staged_bytes = 0;
  for (std::size_t input = 0; input < job.output; ++input)
    staged_bytes += job.is_staged(input) ? job.request.inputs[input].element_size : 0;
  const Index fitting = std::min(tuned.tile_bytes / std::max(staged_bytes, 1),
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
  tile.is_one_output_run = nest[1].stride[job.output] == nest[0].extent &&
                           nest[0].extent < std::max(2 * (is_aligned ? width : lines), least_run);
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

// Lays out an input's part of the tile, and returns its bytes.
int stage(const Transposition& job, std::size_t input, Index lines, const Cut& down,
          StagedInput& staged) {
  const int element_size = job.request.inputs[input].element_size;
  const int width = widest_load_bytes / element_size;
  const Index stride = job.nest[0].stride[input];
  const Index length = std::min(down.tile, down.extent);
  staged.is_one_run =
      down.tiles == 1 && stride == length && (length % width != 0 || length < Index{4} * width);
  const Index slack =
      job.stays_aligned(input, 1, width) && (down.tiles == 1 || down.tile % width == 0) ? 0
                                                                                        : width - 1;
  const Index least_pitch = staged.is_one_run ? length : length + slack;
  staged.pitch = static_cast<int>(least_pitch + ((stride - least_pitch) & (width - 1)));
  const bool lines_share_banks =
      staged.pitch * job.request.pack_width * element_size % (2 * widest_load_bytes) == 0;
  staged.skew = lines_share_banks && !staged.is_one_run && lines > least_run ? width : 0;
  staged.run_packs = divider_for(
      divide_up(staged.is_one_run ? lines * length + width - 1 : length + slack, width));
  const Index elements = lines * staged.pitch + lines / job.request.pack_width * staged.skew;
  return static_cast<int>((divide_up(elements, width) + 1) * widest_load_bytes);
}

bool plan_tiled(const Request& request, const DeviceLimits& limits, const LoopNest& nest,
                MapPlan& plan) {
  if (nest[0].extent < least_run || nest[1].extent < least_run) return false;
  int words = 0;
  for (const Tensor& input : request.inputs) words += words_for(input.element_size);
  const int edge = tiled_edge(words);
  TiledGeometry& tiled = plan.launch.emplace<TiledGeometry>();
  int shared_bytes = 0;
  for (std::size_t input = 0; input < request.inputs.size(); ++input) {
    const int bytes = edge * (edge + 1) * request.inputs[input].element_size;
    const Index step = std::abs(nest[1].stride[input]);
    const bool is_staged = step != 0 && step < std::abs(nest[0].stride[input]) &&
                           shared_bytes + bytes <= default_shared_bytes - static_shared_reserve;
    tiled.offsets[input] = is_staged ? shared_bytes : -1;
    if (is_staged) shared_bytes += bytes;
  }
  const Cut across = cut_by_size(nest[0].extent, edge);
  const Cut down = cut_by_size(nest[1].extent, edge);
  const Cut planes = planes_of(request, nest);
  nest.append_to(tiled.extents, plan.operands);
  tiled.tiles_across = divider_for(across.tiles);
  tiled.tiles_down = divider_for(down.tiles);
  tiled.tiles = across.tiles * down.tiles * planes.tiles;
  PlannedLaunch& launch =
      add_launch(plan.summary, "map_tiled", limits, max_block_threads, {across, down, planes});
  launch.shared_bytes = shared_bytes;
  launch.elements_per_item = 1;
  return true;
}

bool are_whole_squares(const Transposition& job) {
  const LoopNest& nest = job.nest;
  const int width = job.request.pack_width;
  int input_bytes = 0;
  bool are_whole = nest[0].extent % width == 0 && nest[1].extent % width == 0 &&
                   job.stays_aligned(job.output, 0, width);
  for (std::size_t input = 0; input < job.output; ++input) {
    input_bytes += job.request.inputs[input].element_size;
    const int along = nest[1].stride[input] == 1 ? 1 : 0;
    const Index step = nest[along].stride[input];
    are_whole = are_whole && (step == 0 || (step == 1 && job.stays_aligned(input, along, width)));
  }
  return are_whole && takes_squares(input_bytes, width);
}

bool plan_squares(const Transposition& job, const Tuning& tuning, MapPlan& plan) {
  if (!are_whole_squares(job)) return false;
  const LoopNest& nest = job.nest;
  const int width = job.request.pack_width;
  const Index columns = nest[0].extent / width;
  const Index lines = nest[1].extent / width;
  const Index most_threads = std::min<Index>(tuning.block_threads, job.tuned.square_threads);
  const Index lanes_across = std::min<Index>(job.tuned.lanes_across, columns);
  const Index wanted_down = std::min<Index>(
      std::max<Index>(job.tuned.lanes_down, most_threads / columns), most_threads / lanes_across);
  const Cut down = cut_in_pieces(lines, divide_up(lines, wanted_down), lines > wanted_down ? 2 : 1);
  const Index widest = std::max<Index>(most_threads / down.tile / lanes_across, 1) * lanes_across;
  const Cut across = cut_in_pieces(columns, divide_up(columns, widest), lanes_across);
  const Cut planes = planes_of(job.request, nest);

  SquaresGeometry squares{.extents = {},
                          .tiles_across = divider_for(across.tiles),
                          .tiles_down = divider_for(down.tiles),
                          .tiles = across.tiles * down.tiles * planes.tiles,
                          .lanes_across = divider_for(lanes_across),
                          .lanes_down = divider_for(down.tile),
                          .tile_width = static_cast<int>(across.tile)};
  Operands operands = job.operands;
  nest.append_to(squares.extents, operands);
  if (!squares.extents.narrow || squares.tiles > INT32_MAX) return false;
  plan.operands = operands;
  plan.launch = squares;
  add_launch(plan.summary, "map_squares", job.limits, static_cast<int>(across.tile * down.tile),
             {across, down, planes})
      .elements_per_item = Index{width} * width;
  return true;
}

}  // namespace

bool plan_transposition(const Request& request, const DeviceLimits& limits, const Tuning& tuning,
                        LoopNest nest, MapPlan& plan) {
  const int axis = transposed_axis(request, nest);
  if (axis == 0) return false;
  nest.move_inwards(axis, 1);
  const TransposeTuning& tuned = tuning_for(limits).transpose;
  const InputSize size{count_of(request.output.shape), request.output.element_size, limits, tuning};
  const bool is_tiled =
      takes_tiled_map(static_cast<int>(request.inputs.size()), request.pack_width);
  const bool has_full_tiles =
      is_tiled && !size.fits_cache() &&
      std::min(nest[0].extent, nest[1].extent) >= tuned.least_side_for_tiles;
  if (!has_full_tiles && plan_squares({request, limits, nest, plan.operands}, tuning, plan))
    return true;
  if (size.is_below(tuned.least_staged_elements)) return false;
  if (is_tiled) return plan_tiled(request, limits, nest, plan);
  Operands operands = plan.operands;
  const Transposition job{request, limits, nest, operands};
  bool stages_any = false;
  for (std::size_t input = 0; input < job.output; ++input)
    stages_any = stages_any || job.is_staged(input);
  if (!stages_any) nest.reverse(1, request, operands);

  TransposedGeometry tile;
  const auto [across, down] = cut_tiles(job, tile);
  const Cut planes = planes_of(request, nest);
  int shared_bytes = 0;
  for (std::size_t input = 0; input < job.output; ++input) {
    if (!job.is_staged(input)) continue;
    tile.inputs[input].offset = shared_bytes;
    shared_bytes += stage(job, input, std::min(across.tile + tile.overlap, nest[0].extent), down,
                          tile.inputs[input]);
  }
  tile.tiles = across.tiles * down.tiles * planes.tiles;
  const bool has_short_runs = tile.overlap > 0 && nest[0].extent < tuned.least_split_run;
  if (has_short_runs || tile.tiles > INT32_MAX ||
      shared_bytes > limits.max_shared_bytes - static_shared_reserve)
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
      std::min(tuning.block_threads,
               packs > job.tuned.packs_for_whole_block ? max_block_threads : max_block_threads / 2);
  PlannedLaunch& launch =
      add_launch(plan.summary, "map_transposed", limits, threads, {across, down, planes});
  launch.shared_bytes = shared_bytes;
  launch.elements_per_item = 1;
  return true;
}

}  // namespace assay::detail
