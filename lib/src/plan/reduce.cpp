// Checks a reduction, and chooses among its kernels:
//   short rows      a dense matrix whose rows are a few packs or less
//   staged columns  a wide kept axis is contiguous, and its rows start off pack boundaries
//   columns         any other contiguous kept axis
//   rows            everything else
// Softmax has its own choice, in softmax_strategies.cpp.
#include <bitset>

#include "checks.hpp"
#include "reduce_strategies.hpp"
#include "tiling.hpp"

namespace assay::detail {
namespace {

using AxisSet = std::bitset<max_rank>;

Status select_axes(const ReduceRequest& request, int rank, AxisSet& reduced) {
  if (request.axes.is_all()) {
    for (int axis = 0; axis < rank; ++axis) reduced.set(axis);
    return {};
  }
  if (request.axes.list().size() > max_rank) {
    return refuse(request, ErrorCode::axis, "more than 8 axes are listed");
  }
  for (const Index axis : request.axes.list()) {
    if (axis < -rank || axis >= rank) {
      return refuse(
          request, ErrorCode::axis,
          "axis " + std::to_string(axis) + " is outside an input of rank " + std::to_string(rank));
    }
    const auto place = static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
    if (reduced[place]) {
      return refuse(request, ErrorCode::axis, "axis " + std::to_string(place) + " is listed twice");
    }
    reduced.set(place);
  }
  return {};
}

Status check_output_shape(const ReduceRequest& request, const Dims& shape, const AxisSet& reduced) {
  Dims dropped;
  Dims ones;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const bool is_reduced = reduced[axis] && !request.is_softmax;
    if (!is_reduced) dropped.push_back(shape[axis]);
    ones.push_back(is_reduced ? 1 : shape[axis]);
  }
  if (request.output.shape == dropped || request.output.shape == ones) return {};
  return refuse(request, ErrorCode::shape,
                "the output has shape " + to_text(request.output.shape) + ", not " +
                    to_text(dropped) + (ones == dropped ? "" : " or " + to_text(ones)));
}

Status check_request(const ReduceRequest& request, Dims& shape, AxisSet& reduced) {
  Status status = check_tensors(request);
  if (status.ok()) status = common_shape(request, shape);
  if (status.ok()) status = select_axes(request, shape.size(), reduced);
  if (status.ok()) status = check_output_shape(request, shape, reduced);
  if (status.ok()) status = check_overlaps(request, false);
  if (status.ok() && request.combine != Combine::ordered && !request.has_atomic_form) {
    return refuse(request, ErrorCode::option, "only sum, prod, min and max combine atomically");
  }
  return status;
}

Status check_workspace_is_apart(const ReduceRequest& request, const ReducePlan& plan) {
  if (request.workspace == nullptr || plan.summary.workspace_bytes == 0) return {};
  const auto begin = reinterpret_cast<std::uintptr_t>(request.workspace);
  const ByteSpan workspace{begin, begin + plan.summary.workspace_bytes};
  for (std::size_t each = 0; each <= request.inputs.size(); ++each) {
    if (workspace.meets({plan.operands[each].span_begin, plan.operands[each].span_end})) {
      return refuse(request, ErrorCode::overlap,
                    "the workspace overlaps " +
                        (each < request.inputs.size() ? input_name(each) : "the output"));
    }
  }
  return {};
}

void build_loops(const Dims& shape, const AxisSet& reduced, Reduction& reduction,
                 ReducePlan& plan) {
  const ReduceRequest& request = reduction.request;
  const bool has_elements = count_of(shape) > 0;
  const bool keeps_rank = request.output.shape.size() == shape.size();
  int output_axis = request.output.shape.size();
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    LoopAxis loop = input_axis(request, shape, axis);
    if (keeps_rank || !reduced[axis]) --output_axis;
    if (request.is_softmax || !reduced[axis]) {
      loop.stride[request.inputs.size()] = request.output.strides[output_axis];
    }
    if (!reduced[axis]) {
      reduction.kept.add_outer(loop);
      reduction.outputs *= loop.extent;
    } else if (has_elements) {
      reduction.reduced.add_outer(loop);
    }
  }
  reduction.reduced_count = count_of(shape) / reduction.outputs;

  plan.operands = place_operands(request);
  if (!request.uses_indices) reduction.reduced.follow_memory_order(0, request, plan.operands);
  reduction.kept.follow_memory_order(0, request, plan.operands);
  for (LoopNest* nest : {&reduction.reduced, &reduction.kept}) {
    nest->merge();
    nest->pad_to(1);
    nest->append_to(plan.geometry.extents, plan.operands);
  }
  plan.geometry.first_kept = reduction.reduced.rank();
  plan.geometry.reduced_count = reduction.reduced_count;
}

void add_finish(const Reduction& reduction, Index partials, ReducePlan& plan) {
  // With few outputs the launch is all latency, and lanes are free.
  const Index partials_per_lane = reduction.outputs < reduction.limits.multiprocessors ? 1 : 4;
  const int threads = reduction.tuning.block_threads;
  const int lanes_log2 =
      std::min(log2_at_most(partials / partials_per_lane), log2_at_most(threads));
  plan.finish = {cut_by_size(reduction.outputs, threads >> lanes_log2), partials, lanes_log2};
  const auto used =
      round_up(std::min(reduction.outputs, plan.finish.outputs.tile) << lanes_log2, warp_lanes);
  add_launch(plan.summary, "finish_partials", reduction.limits, static_cast<int>(used),
             {plan.finish.outputs});
  if (partials > 1) plan.summary.depth += divide_up(partials, Index{1} << lanes_log2) + group_depth;
}

void add_reading_launch(const Reduction& reduction, const ReduceLaunch& reading, const char* kernel,
                        ReducePlan& plan) {
  PlannedLaunch& launch = add_launch(plan.summary, kernel, reduction.limits, reading.threads,
                                     {reading.cuts[0], reading.cuts[1], reading.cuts[2]});
  launch.shared_bytes = reading.shared_bytes;
  launch.elements_per_item = reading.elements_per_item;
  launch.loose_elements = reading.loose_elements;
}

Destination choose_destination(const ReduceRequest& request, Index splits) {
  if (splits == 1) return Destination::output;
  if (request.combine == Combine::ordered) return Destination::partials;
  return request.accumulator_size == request.output.element_size ? Destination::atomic_output
                                                                 : Destination::atomic_workspace;
}

void add_launches(const Reduction& reduction, const ReduceLaunch& reading, ReducePlan& plan) {
  const ReduceRequest& request = reduction.request;
  const Destination destination = choose_destination(request, reading.splits);
  const Index partials = destination == Destination::partials           ? reading.splits
                         : destination == Destination::atomic_workspace ? 1
                                                                        : 0;
  plan.geometry.destination = destination;
  plan.geometry.splits = divider_for(reading.splits);
  plan.summary.workspace_bytes =
      static_cast<std::size_t>(reduction.outputs * partials) * request.accumulator_size;
  plan.summary.blocks_per_output = reading.splits;
  plan.summary.depth = reading.depth;
  if (request.is_softmax && plan.kernel == ReduceKernel::rows) {
    if (partials > 0) {
      add_reading_launch(reduction, reading, reading.kernel, plan);
      plan.summary.depth += divide_up(partials, Index{1} << plan.rows.row_lanes_log2) + group_depth;
    }
    add_reading_launch(reduction, reading, "softmax_rows", plan);
    return;
  }
  if (reading.splits > 1 && request.combine == Combine::atomic) {
    const int threads = reduction.tuning.block_threads;
    plan.seeds = cut_by_size(reduction.outputs, threads);
    add_launch(plan.summary, "seed_atomics", reduction.limits, threads, {plan.seeds});
    plan.summary.depth += reading.splits;
  }
  add_reading_launch(reduction, reading, reading.kernel, plan);
  if (partials == 0) return;
  add_finish(reduction, partials, plan);
  if (request.is_softmax) {
    plan.finish.replaces_first_partial = true;
    add_reading_launch(reduction, reading, reading.kernel, plan);
  }
}

}  // namespace

Status plan_reduce(const ReduceRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                   ReducePlan& plan) {
  Dims shape;
  AxisSet reduced;
  Status status = check_request(request, shape, reduced);
  if (!status.ok() || count_of(request.output.shape) == 0) return status;
  if (count_of(shape) == 0 && request.needs_an_element) {
    return refuse(request, ErrorCode::shape,
                  "the input has shape " + to_text(shape) +
                      ", and a reduced axis of extent 0 leaves no element to choose");
  }

  Reduction reduction{request, limits, tuning, {}, {}};
  build_loops(shape, reduced, reduction, plan);
  if (reduction.reduced_count == 0) {
    add_finish(reduction, 0, plan);
    return {};
  }
  std::optional<ReduceLaunch> reading =
      request.is_softmax ? plan_softmax(reduction, plan) : plan_short_rows(reduction, plan);
  if (!request.is_softmax && !reading) reading = plan_columns(reduction, plan);
  add_launches(reduction, reading ? *reading : plan_rows(reduction, plan), plan);
  return check_workspace_is_apart(request, plan);
}

}  // namespace assay::detail
