// Chooses among the maps:
//   dense    every operand is contiguous, and all reach a pack boundary together
//   cyclic   the output is contiguous, and each input is too or repeats along the inner axis
//   tiled    an input's fastest axis is not the output's
//   strided  everything else
#include <algorithm>
#include <optional>

#include "checks.hpp"
#include "iteration.hpp"
#include "overlap.hpp"
#include "tiling.hpp"

namespace assay::detail {
namespace {

// Below this most of a tile's threads would idle, and the cache serves the strided map well.
constexpr Index min_tiled_extent = 16;
// Copy gains 3% over blocks of 256 on an H200, and nothing loses.
constexpr int most_flat_threads = 128;

// A tile stores single elements where the strided map stores packs, so narrow ones need more.
Index min_tiled_width(int element_size) {
  return std::clamp<Index>(64 / element_size, min_tiled_extent, 48);
}

bool is_flat(const LoopNest& nest, std::size_t operand) {
  Index dense_stride = 1;
  for (int axis = 0; axis < nest.rank(); ++axis) {
    if (nest[axis].stride[operand] != dense_stride) return false;
    dense_stride *= nest[axis].extent;
  }
  return true;
}

bool is_faster_along(const LoopNest& nest, std::size_t input, int axis) {
  const Index step = std::abs(nest[axis].stride[input]);
  return step != 0 && step < std::abs(nest[0].stride[input]);
}

// The axis along which some input is contiguous though the output is not, or 0 for none.
int transposed_axis(const Request& request, const LoopNest& nest) {
  if (request.pack_width == 1 || nest.rank() < 2 ||
      nest[0].extent < min_tiled_width(request.output.element_size))
    return 0;
  for (std::size_t input = 0; input < request.inputs.size(); ++input) {
    for (int axis = 1; axis < nest.rank(); ++axis) {
      if (nest[axis].extent >= min_tiled_extent && std::abs(nest[axis].stride[input]) == 1 &&
          is_faster_along(nest, input, axis)) {
        return axis;
      }
    }
  }
  return 0;
}

void plan_tiled(const Request& request, const DeviceLimits& limits, const LoopNest& nest,
                MapPlan& plan) {
  int words = 0;
  for (const Tensor& input : request.inputs) words += words_for(input.element_size);
  const int edge = transpose_tile_edge(words);
  int shared_bytes = 0;
  for (std::size_t input = 0; input < request.inputs.size(); ++input) {
    const int bytes = edge * (edge + 1) * request.inputs[input].element_size;
    if (is_faster_along(nest, input, 1) && !plan.operands[input].in_place &&
        shared_bytes + bytes <= default_shared_bytes - static_shared_reserve) {
      plan.operands[input].tile_offset = shared_bytes;
      shared_bytes += bytes;
    }
  }
  const Cut across = cut_by_size(nest[0].extent, edge);
  const Cut down = cut_by_size(nest[1].extent, edge);
  const Cut planes = cut_by_size(count_of(request.output.shape) / across.extent / down.extent, 1);
  plan.kernel = MapKernel::tiled;
  nest.append_to(plan.tiled.extents, plan.operands);
  plan.tiled.tiles_across = divider_for(across.tiles);
  plan.tiled.tiles_down = divider_for(down.tiles);
  plan.tiled.tiles = across.tiles * down.tiles * planes.tiles;
  PlannedLaunch& launch =
      add_launch(plan.summary, "map_tiled", limits, max_block_threads, {across, down, planes});
  launch.shared_bytes = shared_bytes;
  launch.elements_per_item = 1;
}

// The period of the inputs that are not flat, if they have one that suits the cyclic map.
std::optional<Index> common_period(const Request& request, const LoopNest& nest,
                                   const Operands& operands) {
  const std::size_t output = request.inputs.size();
  if (output == 0 || request.pack_width == 1 || !operands[output].flat || nest.rank() > 2)
    return std::nullopt;
  Index period = 1;
  for (std::size_t input = 0; input < output; ++input) {
    if (operands[input].flat) continue;
    const Index step = std::abs(nest[0].stride[input]);
    if (nest.rank() == 2 ? nest[1].stride[input] != 0 : step != 0) return std::nullopt;
    if (step * nest[0].extent > INT32_MAX / 2) return std::nullopt;
    if (step != 0) period = nest[0].extent;
  }
  return period;
}

// Elements before the first pack, at least `margin`. A long output's packs start on a cache line,
// so that no two warps write parts of one sector.
Index head_of(const Request& request, const Operand& output, int margin) {
  constexpr Index fewest_lines = 16;
  const int element_size = request.output.element_size;
  const int line = line_bytes / element_size;
  const Index count = count_of(request.output.shape);
  const int unit =
      request.pack_width > 1 && count >= fewest_lines * line ? line : request.pack_width;
  const int skipped = misalignment_of(output, element_size, unit);
  return std::min(round_up(skipped + margin, unit) - skipped, count);
}

// `margin` elements at each end are kept out of the packs.
PackedRange add_packed_launch(const char* kernel, const Request& request,
                              const DeviceLimits& limits, int threads, int packs_per_thread,
                              int margin, MapPlan& plan) {
  const int width = request.pack_width;
  PackedRange range;
  range.count = count_of(request.output.shape);
  range.head = static_cast<int>(head_of(request, plan.operands[request.inputs.size()], margin));
  const Index packs = std::max<Index>(range.count - range.head - margin, 0) / width;
  range.packs = cut_by_size(packs, Index{threads} * packs_per_thread);
  threads = static_cast<int>(round_up(std::clamp<Index>(packs, 1, threads), warp_lanes));
  PlannedLaunch& launch = add_launch(plan.summary, kernel, limits, threads, {range.packs});
  launch.elements_per_item = width;
  launch.loose_elements = range.count - packs * width;
  return range;
}

void plan_packed(const Request& request, const DeviceLimits& limits, const Tuning& tuning,
                 LoopNest nest, MapPlan& plan) {
  const std::size_t output = request.inputs.size();
  const int width = request.pack_width;
  const int skipped = misalignment_of(plan.operands[output], request.output.element_size, width);
  bool dense = is_flat(nest, output);
  plan.operands[output].flat = dense;
  for (std::size_t input = 0; input < output; ++input) {
    Operand& operand = plan.operands[input];
    operand.flat = is_flat(nest, input);
    dense = dense && operand.flat &&
            misalignment_of(operand, request.inputs[input].element_size, width) == skipped;
  }
  const std::optional<Index> period = common_period(request, nest, plan.operands);
  nest.pad_to(2);
  nest.append_to(plan.strided.extents, plan.operands);  // gives every kernel its strides

  const int flat_threads = std::min(tuning.block_threads, most_flat_threads);
  if (dense) {
    plan.kernel = MapKernel::dense;
    plan.dense = add_packed_launch("map_dense", request, limits, flat_threads,
                                   dense_packs_per_thread, 0, plan);
  } else if (period) {
    plan.kernel = MapKernel::cyclic;
    plan.cyclic = {add_packed_launch("map_cyclic", request, limits, flat_threads,
                                     dense_packs_per_thread, width, plan),
                   divider_for(*period)};
    plan.cyclic.phase_step =
        static_cast<int>(Index{plan.summary.launches[0].threads} * width % *period);
    // The loads of two flat inputs keep memory busy, and prefetches then cost 3% on an H100.
    plan.cyclic.prefetches =
        std::ranges::count_if(std::span(plan.operands).first(output), &Operand::flat) < 2;
  } else {
    plan.kernel = MapKernel::strided;
    plan.strided.plane_size = nest[0].extent * nest[1].extent;
    plan.strided.range = add_packed_launch("map_strided", request, limits, tuning.block_threads,
                                           strided_packs_per_thread, 0, plan);
  }
}

}  // namespace

Status plan_map(const Request& request, const DeviceLimits& limits, const Tuning& tuning,
                MapPlan& plan) {
  const Dims& shape = request.output.shape;
  Status status = check_tensors(request);
  if (status.ok()) status = check_broadcasts_to(request, shape);
  if (!status.ok() || count_of(shape) == 0) return status;
  status = check_overlaps(request, true);
  if (!status.ok()) return status;

  const auto output = static_cast<int>(request.inputs.size());
  plan.operands = place_operands(request);
  for (int input = 0; input < output; ++input) {
    plan.operands[input].in_place = are_same_elements(request.inputs[input], request.output);
  }
  LoopNest nest;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    LoopAxis loop = input_axis(request, shape, axis);
    loop.stride[output] = request.output.strides[axis];
    nest.add_outer(loop);
  }
  nest.follow_memory_order(output, request, plan.operands);
  nest.merge();

  if (const int axis = transposed_axis(request, nest); axis != 0) {
    nest.move_inwards(axis, 1);
    plan_tiled(request, limits, nest, plan);
  } else {
    plan_packed(request, limits, tuning, nest, plan);
  }
  return {};
}

}  // namespace assay::detail
