#include "transposed.hpp"

#include "checks.hpp"
#include "tiled.hpp"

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
  staged.skew = lines_share_banks && !staged.is_one_run && lines > least_run ? width : 0;
  staged.run_packs = divider_for(
      divide_up(staged.is_one_run ? lines * length + width - 1 : length + slack, width));
  const Index elements = lines * staged.pitch + lines / job.request.pack_width * staged.skew;
  return static_cast<int>((divide_up(elements, width) + 1) * widest_load_bytes);
}

bool are_whole_squares(const Transposition& job, int width) {
  const LoopNest& nest = job.nest;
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

struct SquareLanes {
  Index threads;
  Index across;
  Index down;
};

bool plan_squares(const Transposition& job, int width, const SquareLanes& wanted, MapPlan& plan) {
  if (!are_whole_squares(job, width)) return false;
  const LoopNest& nest = job.nest;
  const Index columns = nest[0].extent / width;
  const Index lines = nest[1].extent / width;
  const Index most_threads = wanted.threads;
  const Index lanes_across = std::min<Index>(wanted.across, columns);
  const Index wanted_down = std::min<Index>(std::max<Index>(wanted.down, most_threads / columns),
                                            most_threads / lanes_across);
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
                          .tile_width = static_cast<int>(across.tile),
                          .side = width};
  Operands operands = job.operands;
  nest.append_to(squares.extents, operands);
  if (!squares.extents.narrow || squares.tiles > INT32_MAX) return false;
  plan.operands = operands;
  plan.launch = squares;
  add_launch(plan.summary,
             width < job.request.pack_width ? "map_squares of half packs" : "map_squares",
             job.limits, static_cast<int>(across.tile * down.tile), {across, down, planes})
      .elements_per_item = Index{width} * width;
  return true;
}

bool plan_any_squares(const Transposition& job, const InputSize& size, MapPlan& plan) {
  const TransposeTuning& tuned = job.tuned;
  const int width = job.request.pack_width;
  const Index block = size.tuning.block_threads;
  const SquareLanes usual{std::min(block, tuned.square_threads), tuned.lanes_across,
                          tuned.lanes_down};
  if (width <= small_square_side)
    return !size.is_below(tuned.least_elements_in_wide_squares) &&
           plan_squares(job, width, usual, plan);
  if (size.is_below(tuned.most_elements_in_small_squares)) {
    const Index threads = size.is_below(tuned.least_staged_elements) ? usual.threads : block;
    return plan_squares(job, small_square_side, {threads, usual.across, usual.down}, plan);
  }
  return plan_squares(job, width, usual, plan);
}

// For one input.
bool plan_transposed(const Request& request, const InputSize& size, LoopNest nest, MapPlan& plan) {
  Operands operands = plan.operands;
  if (nest[1].stride[0] < 0) nest.reverse(1, request, operands);
  const Transposition job{request, size.limits, nest, operands};
  TransposedGeometry tile;
  const auto [across, down] = cut_tiles(job, tile);
  const Cut planes = planes_of(request, nest);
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

// Whether one side is so short that a tile of it is one run, as with the channels of an image.
bool has_thin_side(const Transposition& job, const InputSize& size) {
  const LoopNest& nest = job.nest;
  const bool is_across = nest[0].extent <= nest[1].extent;
  const LoopAxis& thin = nest[is_across ? 0 : 1];
  const LoopAxis& other = nest[is_across ? 1 : 0];
  return thin.extent <= job.tuned.most_thin_side &&
         other.extent >= size.shrunk_count(job.tuned.least_side_beside_a_thin_one) &&
         other.stride[is_across ? job.output : 0] == thin.extent;
}

// With a kernel that moves packs, if one suits.
bool plan_packs(const Request& request, const InputSize& size, LoopNest nest, MapPlan& plan) {
  const int axis = transposed_axis(request, nest);
  if (axis == 0) return false;
  nest.move_inwards(axis, 1);
  const Transposition job{request, size.limits, nest, plan.operands};
  const bool has_one_input = request.inputs.size() == 1;
  const bool is_narrow = request.pack_width > small_square_side;
  const bool is_large =
      !size.is_below(job.tuned.least_large_elements) &&
      std::min(nest[0].extent, nest[1].extent) >= size.shrunk_count(job.tuned.least_large_side);
  const bool has_faster_tiles =
      is_large && !is_narrow && (!has_one_input || request.pack_width < small_square_side);
  if (!has_faster_tiles && plan_any_squares(job, size, plan)) return true;
  const bool is_thin = has_thin_side(job, size) && !size.is_below(job.tuned.least_staged_elements);
  return has_one_input && (is_thin || (is_large && is_narrow)) &&
         plan_transposed(request, size, nest, plan);
}

}  // namespace

bool plan_transposition(const Request& request, const DeviceLimits& limits, const Tuning& tuning,
                        const LoopNest& nest, MapPlan& plan) {
  const InputSize size{count_of(request.output.shape), request.output.element_size, limits, tuning};
  return plan_packs(request, size, nest, plan) || plan_tiled(request, size, nest, plan);
}

}  // namespace assay::detail
