#include "companions.hpp"

#include "checks.hpp"
#include "overlap.hpp"

namespace assay::detail {
namespace {

int row_axis(const ReduceRequest& request, const Dims& shape) {
  const auto axis = static_cast<int>(request.axes.list()[0]);
  return axis < 0 ? axis + shape.size() : axis;
}

Status check_shape(const ReduceRequest& request, const Dims& shape, const Companion& companion) {
  const int along = row_axis(request, shape);
  const Dims& given = companion.tensor.shape;
  if (!companion.is_written()) {
    if (given == Dims{shape[along]}) return {};
    return refuse(
        request, ErrorCode::shape,
        companion.name + (" has shape " + to_text(given) + ", not " + to_text(Dims{shape[along]})));
  }
  if (Status status =
          check_reduced_shape(request, companion.name, given, shape, AxisSet().set(along));
      !status.ok())
    return status;
  if (shape[along] == 0 && count_of(given) > 0) {
    return refuse(request, ErrorCode::shape,
                  "the input has shape " + to_text(shape) + ", and an empty row has no statistics");
  }
  return {};
}

Status check_is_apart(const ReduceRequest& request, const Companion& companion) {
  const auto overlaps = [&](const std::string& other) {
    return refuse(request, ErrorCode::overlap, companion.name + (" overlaps " + other));
  };
  if (may_overlap(companion.tensor, request.output)) return overlaps("the output");
  if (!companion.is_written()) return {};
  if (may_overlap_itself(companion.tensor)) return overlaps("itself");
  if (may_overlap(companion.tensor, request.inputs[0])) return overlaps(input_name(0));
  for (const Companion& other : request.companions) {
    if (&other != &companion && may_overlap(companion.tensor, other.tensor))
      return overlaps(other.name);
  }
  return {};
}

}  // namespace

Status check_companions(const ReduceRequest& request, const Dims& shape) {
  for (const Companion& companion : request.companions) {
    if (const Status fault = check_tensor(companion.tensor); !fault.ok())
      return refuse(request, fault.code(), companion.name + fault.message());
    if (Status status = check_shape(request, shape, companion); !status.ok()) return status;
  }
  for (const Companion& companion : request.companions) {
    if (Status status = check_is_apart(request, companion); !status.ok()) return status;
  }
  return {};
}

void add_companion_strides(const ReduceRequest& request, const Dims& shape, int axis,
                           LoopAxis& loop) {
  for (const Companion& companion : request.companions) {
    const int along = row_axis(request, shape);
    const Tensor& tensor = companion.tensor;
    if (companion.is_written() == (axis == along)) continue;
    const bool follows_a_dropped_axis = axis > along && tensor.shape.size() < shape.size();
    loop.stride[companion.place] =
        tensor.strides[axis == along ? 0 : axis - (follows_a_dropped_axis ? 1 : 0)];
  }
}

}  // namespace assay::detail
