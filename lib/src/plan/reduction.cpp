// Checks a request over axes, and turns it into loops.
#include "reduction.hpp"

#include "checks.hpp"
#include "companions.hpp"

namespace assay::detail {
namespace {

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

Status check_request(const ReduceRequest& request, OutputShape output, Dims& shape,
                     AxisSet& reduced) {
  Status status = check_tensors(request);
  if (status.ok()) status = common_shape(request, shape);
  if (status.ok()) status = select_axes(request, shape.size(), reduced);
  if (status.ok())
    status = check_reduced_shape(request, "the output", request.output.shape, shape,
                                 output == OutputShape::reduced ? reduced : AxisSet{});
  if (status.ok()) status = check_overlaps(request, request.is_in_place);
  if (status.ok()) status = check_companions(request, shape);
  if (status.ok() && request.combine != Combine::ordered && !request.has_atomic_form) {
    return refuse(request, ErrorCode::option, "only sum, prod, min and max combine atomically");
  }
  return status;
}

}  // namespace

bool Reduction::are_rows_whole_packs(std::size_t operand) const {
  const int width = request.pack_width;
  bool are_whole =
      reduced_count % width == 0 &&
      misalignment_of(operands[operand], element_size_of(request, operand), width) == 0;
  for (int axis = 0; axis < kept.rank(); ++axis)
    are_whole = are_whole && kept[axis].stride[operand] % width == 0;
  return are_whole;
}

void settle_loops(Reduction& reduction) {
  reduction.geometry.extents = {};
  for (LoopNest* nest : {&reduction.reduced, &reduction.kept}) {
    nest->merge();
    nest->pad_to(1);
    nest->append_to(reduction.geometry.extents, reduction.operands);
  }
  reduction.geometry.first_kept = reduction.reduced.rank();
  reduction.geometry.reduced_count = reduction.reduced_count;
}

Status build_loops(Reduction& reduction, OutputShape output) {
  const ReduceRequest& request = reduction.request;
  Dims shape;
  AxisSet reduced;
  Status status = check_request(request, output, shape, reduced);
  if (!status.ok() || count_of(request.output.shape) == 0) return status;
  if (count_of(shape) == 0 && request.needs_an_element) {
    return refuse(request, ErrorCode::shape,
                  "the input has shape " + to_text(shape) +
                      ", and a reduced axis of extent 0 leaves no element to choose");
  }

  reduction.outputs = 1;
  const bool has_elements = count_of(shape) > 0;
  const bool keeps_rank = request.output.shape.size() == shape.size();
  int output_axis = request.output.shape.size();
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    LoopAxis loop = input_axis(request, shape, axis);
    if (keeps_rank || !reduced[axis]) --output_axis;
    if (output == OutputShape::as_input || !reduced[axis]) {
      loop.stride[request.inputs.size()] = request.output.strides[output_axis];
    }
    add_companion_strides(request, shape, axis, loop);
    if (!reduced[axis]) {
      reduction.kept.add_outer(loop);
      reduction.outputs *= loop.extent;
    } else if (has_elements) {
      reduction.reduced.add_outer(loop);
    }
  }
  reduction.reduced_count = count_of(shape) / reduction.outputs;

  reduction.operands = place_operands(request);
  if (!request.uses_indices) reduction.reduced.follow_memory_order(0, request, reduction.operands);
  reduction.kept.follow_memory_order(0, request, reduction.operands);
  settle_loops(reduction);
  return {};
}

Status check_workspace_is_apart(const Reduction& reduction, std::size_t workspace_bytes) {
  const ReduceRequest& request = reduction.request;
  if (request.workspace == nullptr || workspace_bytes == 0) return {};
  const auto begin = reinterpret_cast<std::uintptr_t>(request.workspace);
  const ByteSpan workspace{begin, begin + workspace_bytes};
  for (std::size_t each = 0; each <= request.inputs.size(); ++each) {
    if (workspace.meets(
            span_of(each < request.inputs.size() ? request.inputs[each] : request.output))) {
      return refuse(request, ErrorCode::overlap,
                    "the workspace overlaps " +
                        (each < request.inputs.size() ? input_name(each) : "the output"));
    }
  }
  for (const Companion& companion : request.companions) {
    if (workspace.meets(span_of(companion.tensor)))
      return refuse(request, ErrorCode::overlap,
                    std::string("the workspace overlaps ") + companion.name);
  }
  return {};
}

}  // namespace assay::detail
