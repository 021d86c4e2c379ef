// Chooses among the maps, in this order:
//   dense        the output interleaves 2 or 4 rows, which are whole parts of packs
//   squares      an input's fastest axis is not the output's, and both are whole aligned packs
//   turned       the same at any alignment, unless it is large. If it is small, this comes first
//   lines        the same for a large input of narrow elements
//   tiled        any other input whose fastest axis is not the output's, unless it is small
//   dense        every pack of every operand is aligned and contiguous, or one element repeated
//   dense        rows are whole halves of a pack, and the output is not small
//   tiled        a large input has short runs in another order than the output's. If they are
//                far apart there, this comes first
//   gathered     a large output is contiguous, and each input is too or is broadcast
//   ragged       the same where an input has padded rows
//   strided      everything else
#include <algorithm>

#include "across_rows.hpp"
#include "checks.hpp"
#include "dense.hpp"
#include "input_size.hpp"
#include "iteration.hpp"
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

bool plan_transposed(const Request& request, const InputSize& size, const LoopNest& nest,
                     MapPlan& plan) {
  const bool turns_first = is_turned_before_squares(request, size);
  const auto first = turns_first ? plan_turned : plan_squares;
  const auto second = turns_first ? plan_squares : plan_turned;
  return first(request, size, nest, plan) || second(request, size, nest, plan) ||
         plan_lines(request, size, nest, plan) || plan_tiled(request, size, nest, plan);
}

void plan_untransposed(const Request& request, const InputSize& size, const LoopNest& nest,
                       MapPlan& plan) {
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

  if (all_flat) {
    plan_flat(request, size, plan);
  } else if (!plan_whole_packs(request, size, nest, plan) &&
             !plan_distant_runs(request, size, nest, plan) &&
             !plan_half_packs(request, size, nest, plan) &&
             !plan_tiled_runs(request, size, nest, plan) &&
             !plan_across_rows(request, size, nest, plan)) {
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
  if (!plan_zipped_packs(request, size, nest, plan) && !plan_transposed(request, size, nest, plan))
    plan_untransposed(request, size, nest, plan);
  const WaveTuning& wave = tuning_for(limits).wave;
  const auto* const dense = std::get_if<DenseGeometry>(&plan.launch);
  // Launches that start ahead of their turn need the room.
  if (dense != nullptr && dense->admission == Admission::at_start) return {};
  even_out_wave(request, size.twice(),
                dense != nullptr                                       ? wave.dense
                : std::holds_alternative<StridedGeometry>(plan.launch) ? wave.strided
                                                                       : wave.usual,
                plan.summary);
  return {};
}

}  // namespace assay::detail
