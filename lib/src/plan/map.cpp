// Chooses among the maps, in this order:
//   squares      an input's fastest axis is not the output's, and both are whole aligned packs
//   interleaved  the output's is a few lines of a large input of narrow elements
//   tiled        any other input whose fastest axis is not the output's, unless it is small
//   dense        every pack of every operand is aligned and contiguous, or one element repeated
//   tiled        a large input has short runs in another order than the output's
//   gathered     a large output is contiguous, and each input is too or is broadcast
//   ragged       the same where an input has padded rows
//   strided      everything else
#include <algorithm>

#include "across_rows.hpp"
#include "checks.hpp"
#include "input_size.hpp"
#include "iteration.hpp"
#include "packed.hpp"
#include "permutations.hpp"
#include "strided.hpp"
#include "wave.hpp"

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

// Whether every row is whole packs, each aligned or one element repeated.
bool has_whole_pack_rows(const Request& request, const LoopNest& nest, const Operands& operands) {
  const int width = request.pack_width;
  const std::size_t output = request.inputs.size();
  if (nest.rank() == 0 || nest[0].extent % width != 0 ||
      count_of(request.output.shape) / width > most_counted)
    return false;
  for (std::size_t each = 0; each <= output; ++each) {
    const Index step = nest[0].stride[each];
    const int element_size = element_size_of(request, each);
    if (step != 0 && (step != 1 || misalignment_of(operands[each], element_size, width) != 0))
      return false;
    for (int axis = 1; axis < nest.rank(); ++axis) {
      const Index stride = nest[axis].stride[each];
      if (stride % (step == 0 ? 1 : width) != 0 || std::abs(stride) > INT32_MAX) return false;
    }
  }
  return true;
}

Admission admission_for(Index blocks, const DeviceLimits& limits) {
  const MapTuning& tuned = tuning_for(limits).map;
  if (blocks <= tuned.most_hasty_blocks) return Admission::at_start;
  const Index each = blocks / limits.multiprocessors;
  return each >= tuned.least_undisturbed_blocks_to_fill &&
                 each <= tuned.most_undisturbed_blocks_to_fill
             ? Admission::at_end
             : Admission::after_wait;
}

void plan_untransposed(const Request& request, const InputSize& size, LoopNest nest,
                       MapPlan& plan) {
  const DeviceLimits& limits = size.limits;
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
  const int threads = std::min(size.tuning.block_threads, tuning_for(limits).map.packed_threads);
  const auto add_dense = [&](Index head) -> DenseGeometry& {
    DenseGeometry& dense = plan.launch.emplace<DenseGeometry>();
    dense.range = add_packed_launch("map_dense", request, limits, threads, dense_packs_per_thread,
                                    head, 0, plan);
    dense.admission = admission_for(dense.range.packs.tiles, limits);
    return dense;
  };

  if (all_flat) {
    add_dense(head_of(request, plan.operands[output], 0));
  } else if (has_whole_pack_rows(request, nest, plan.operands)) {
    nest[0].extent /= width;
    for (Index& step : nest[0].stride) step *= width;
    const MapTuning& tuned = tuning_for(limits).map;
    for (std::size_t input = 0; input < output; ++input) {
      nest.repeat_sooner(input, size.shrunk_count(tuned.most_packs_before_a_repeat),
                         size.shrunk_count(tuned.packs_before_a_repeat));
    }
    nest.append_to(add_dense(0).extents, plan.operands);
  } else if (!plan_tiled_runs(request, size, nest, plan) &&
             !plan_across_rows(request, size, threads, nest, plan)) {
    plan_strided(request, size, nest, plan);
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

  const InputSize size{count_of(shape), request.output.element_size, limits, tuning};
  if (!plan_squares(request, size, nest, plan) && !plan_interleaved(request, size, nest, plan) &&
      !plan_tiled(request, size, nest, plan))
    plan_untransposed(request, size, nest, plan);
  const WaveTuning& wave = tuning_for(limits).wave;
  even_out_wave(request, size.twice(),
                std::holds_alternative<DenseGeometry>(plan.launch)     ? wave.dense
                : std::holds_alternative<StridedGeometry>(plan.launch) ? wave.strided
                                                                       : wave.usual,
                plan.summary);
  return {};
}

}  // namespace assay::detail
