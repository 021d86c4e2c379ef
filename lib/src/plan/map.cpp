// Chooses among the maps, in this order:
//   transposed  an input's fastest axis is not the output's
//   tiled       the same for several inputs of wide elements
//   dense       every pack of every operand is aligned and contiguous, or one element repeated
//   ragged      the output is contiguous, and each input is too, or its rows are, or they repeat
//   strided     everything else
#include <algorithm>
#include <optional>

#include "checks.hpp"
#include "iteration.hpp"
#include "tiling.hpp"
#include "transposed.hpp"
#include "tuning.hpp"

namespace assay::detail {
namespace {

bool is_flat(const LoopNest& nest, std::size_t operand) {
  Index dense_stride = 1;
  for (int axis = 0; axis < nest.rank(); ++axis) {
    if (nest[axis].stride[operand] != dense_stride) return false;
    dense_stride *= nest[axis].extent;
  }
  return true;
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

// `margin` elements or more at the end are kept out of the packs.
PackedRange add_packed_launch(const char* kernel, const Request& request,
                              const DeviceLimits& limits, int threads, int packs_per_thread,
                              Index head, int margin, MapPlan& plan) {
  const int width = request.pack_width;
  PackedRange range;
  range.count = count_of(request.output.shape);
  range.head = static_cast<int>(head);
  const Index packs = std::max<Index>(range.count - range.head - margin, 0) / width;
  range.packs = cut_by_size(packs, Index{threads} * packs_per_thread);
  threads = static_cast<int>(round_up(std::clamp<Index>(packs, 1, threads), warp_lanes));
  PlannedLaunch& launch = add_launch(plan.summary, kernel, limits, threads, {range.packs});
  launch.elements_per_item = width;
  launch.loose_elements = range.count - packs * width;
  return range;
}

// Whether every row is whole packs, each aligned or one element repeated.
bool has_whole_pack_rows(const Request& request, const LoopNest& nest, const Operands& operands) {
  const int width = request.pack_width;
  const std::size_t output = request.inputs.size();
  if (nest.rank() == 0 || nest[0].extent % width != 0 ||
      count_of(request.output.shape) / width > most_counted)
    return false;
  for (std::size_t each = 0; each <= output; ++each) {
    const Index step = nest[0].stride[each];
    const int element_size = (each < output ? request.inputs[each] : request.output).element_size;
    if (step != 0 && (step != 1 || misalignment_of(operands[each], element_size, width) != 0))
      return false;
    for (int axis = 1; axis < nest.rank(); ++axis) {
      const Index stride = nest[axis].stride[each];
      if (stride % (step == 0 ? 1 : width) != 0 || std::abs(stride) > INT32_MAX) return false;
    }
  }
  return true;
}

// The rows that the ragged map would see, if it suits.
std::optional<LoopNest> ragged_rows(const Request& request, LoopNest nest, const Operands& operands,
                                    bool are_packs_worth_it) {
  const std::size_t output = request.inputs.size();
  const int width = request.pack_width;
  if (output == 0 || width == 1 || !operands[output].flat) return std::nullopt;
  // Flat operands go by position, so their strides do not count. If nothing else moves, any rows
  // do.
  bool is_constant = true;
  bool rows_repeat = nest.rank() <= 2;
  bool rows_are_packed = nest[0].extent >= width;
  for (std::size_t each = 0; each <= output; ++each) {
    for (int axis = 0; axis < nest.rank(); ++axis) {
      if (operands[each].flat) nest[axis].stride[each] = 0;
      is_constant = is_constant && nest[axis].stride[each] == 0;
      rows_repeat = rows_repeat && (axis == 0 || nest[axis].stride[each] == 0);
    }
    rows_are_packed = rows_are_packed && (nest[0].stride[each] == 0 || nest[0].stride[each] == 1);
  }
  if (is_constant) {
    nest = {};
    nest.add_outer({width});
  }
  nest.pad_to(2);
  if (is_constant) return nest;

  const Index count = count_of(request.output.shape);
  if (nest[0].extent > most_counted || !(rows_repeat || (rows_are_packed && are_packs_worth_it &&
                                                         count / nest[0].extent <= most_counted)))
    return std::nullopt;
  for (std::size_t input = 0; input < output; ++input) {
    // A repeating row's offsets are ints, and so are the strides of other rows.
    if (std::abs(nest[0].stride[input]) > most_counted / nest[0].extent) return std::nullopt;
    for (int axis = 1; axis < nest.rank(); ++axis) {
      if (std::abs(nest[axis].stride[input]) > most_counted) return std::nullopt;
    }
  }
  return nest;
}

void plan_ragged(const Request& request, const DeviceLimits& limits, int threads,
                 const LoopNest& rows, MapPlan& plan) {
  const int width = request.pack_width;
  const std::size_t output = request.inputs.size();
  RaggedGeometry& ragged = plan.launch.emplace<RaggedGeometry>();
  rows.append_to(ragged.extents, plan.operands);
  ragged.rows_repeat = rows.rank() == 2 && rows[1].stride == LoopAxis{}.stride;
  ragged.range = add_packed_launch(
      "map_ragged", request, limits, threads,
      ragged.rows_repeat ? dense_packs_per_thread : tuning_for(limits).map.ragged_packs_per_thread,
      head_of(request, plan.operands[output], width), width, plan);
  const Index thread_step = Index{plan.summary.launches[0].threads} * width;
  ragged.row_step = static_cast<int>(thread_step / rows[0].extent);
  ragged.column_step = static_cast<int>(thread_step % rows[0].extent);
  const auto inputs = std::span(plan.operands).first(output);
  // The loads of two flat inputs keep memory busy, and prefetches then cost 3% on an H100.
  if (ragged.rows_repeat && std::ranges::count_if(inputs, &Operand::flat) >= 2) return;
  for (Operand& input : inputs) {
    // A prefetch can guess where later rows lie only if they follow each other.
    input.is_prefetched =
        input.flat || (input.stride[0] == 1 && input.stride[1] >= rows[0].extent &&
                       rows[1].extent > Index{2} * ragged.row_step);
  }
}

void plan_strided(const Request& request, const DeviceLimits& limits, int most_threads,
                  LoopNest nest, MapPlan& plan) {
  const Index count = count_of(request.output.shape);
  const int per_thread = strided_elements_per_thread(request.pack_width);
  const auto threads = static_cast<int>(
      std::min<Index>(most_threads, round_up(divide_up(count, per_thread), warp_lanes)));
  StridedGeometry& strided = plan.launch.emplace<StridedGeometry>();
  strided.elements = cut_by_size(count, Index{threads} * per_thread);
  nest.pad_to(1);
  nest.append_to(strided.extents, plan.operands);
  strided.narrow = count <= INT32_MAX;
  for (std::size_t each = 0; each <= request.inputs.size(); ++each)
    strided.narrow = strided.narrow && nest.span_of(each) <= INT32_MAX;
  add_launch(plan.summary, "map_strided", limits, threads, {strided.elements}).elements_per_item =
      1;
}

void plan_untransposed(const Request& request, const DeviceLimits& limits, const Tuning& tuning,
                       LoopNest nest, MapPlan& plan) {
  const std::size_t output = request.inputs.size();
  const int width = request.pack_width;
  const int skipped = misalignment_of(plan.operands[output], request.output.element_size, width);
  bool all_flat = is_flat(nest, output);
  plan.operands[output].flat = all_flat;
  for (std::size_t input = 0; input < output; ++input) {
    Operand& operand = plan.operands[input];
    operand.flat = is_flat(nest, input);
    all_flat = all_flat && operand.flat &&
               misalignment_of(operand, request.inputs[input].element_size, width) == skipped;
  }
  const MapTuning& tuned = tuning_for(limits).map;
  const int threads = std::min(tuning.block_threads, tuned.packed_threads);
  const Index grains = count_of(request.output.shape) /
                       divide_up(tuning.min_split_bytes, request.output.element_size);
  const bool are_packs_worth_it = width >= tuned.least_ragged_width &&
                                  grains >= tuned.ragged_grains_to_fill * limits.multiprocessors;
  const auto add_dense = [&](Index head) -> DenseGeometry& {
    return plan.launch.emplace<DenseGeometry>(
        DenseGeometry{add_packed_launch("map_dense", request, limits, threads,
                                        dense_packs_per_thread, head, 0, plan),
                      {}});
  };

  if (all_flat) {
    add_dense(head_of(request, plan.operands[output], 0));
  } else if (has_whole_pack_rows(request, nest, plan.operands)) {
    nest[0].extent /= width;
    for (Index& step : nest[0].stride) step *= width;
    nest.append_to(add_dense(0).extents, plan.operands);
  } else if (const auto rows = ragged_rows(request, nest, plan.operands, are_packs_worth_it)) {
    plan_ragged(request, limits, threads, *rows, plan);
  } else {
    plan_strided(request, limits, tuning.block_threads, nest, plan);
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
  LoopNest nest;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    LoopAxis loop = input_axis(request, shape, axis);
    loop.stride[output] = request.output.strides[axis];
    nest.add_outer(loop);
  }
  nest.follow_memory_order(output, request, plan.operands);
  nest.merge();

  if (!plan_transposition(request, limits, tuning, nest, plan))
    plan_untransposed(request, limits, tuning, nest, plan);
  return {};
}

}  // namespace assay::detail
