#include "checks.hpp"

#include "overlap.hpp"

namespace assay::detail {
namespace {

using Wide = __int128_t;

bool is_empty(const Dims& shape) { return std::find(shape.begin(), shape.end(), 0) != shape.end(); }

bool count_fits(const Dims& shape) {
  Wide count = 1;
  return is_empty(shape) || std::all_of(shape.begin(), shape.end(), [&](Index extent) {
           count *= extent;
           return count <= max_count;
         });
}

bool span_fits(const Tensor& tensor) {
  Wide below = 0;
  Wide above = 1;
  for (int axis = 0; axis < tensor.shape.size(); ++axis) {
    const Wide reach = Wide{tensor.shape[axis] - 1} * tensor.strides[axis];
    (reach < 0 ? below : above) += reach;
    if (above - below > max_count / tensor.element_size) return false;
  }
  const Wide address = reinterpret_cast<std::uintptr_t>(tensor.data);
  return address + below * tensor.element_size >= 0 &&
         address + above * tensor.element_size <= Wide{UINTPTR_MAX};
}

Index extent_from_end(const Dims& shape, int place) {
  return place < shape.size() ? shape[shape.size() - 1 - place] : 1;
}

}  // namespace

Status check_tensor(const Tensor& tensor) {
  const Dims& shape = tensor.shape;
  if (shape.size() > max_rank) {
    return {ErrorCode::shape,
            " has rank " + std::to_string(shape.size()) + ", above the limit of 8"};
  }
  if (tensor.strides.size() != shape.size()) {
    return {ErrorCode::shape, " has shape " + to_text(shape) + " but " +
                                  std::to_string(tensor.strides.size()) + " strides"};
  }
  if (std::any_of(shape.begin(), shape.end(), [](Index extent) { return extent < 0; })) {
    return {ErrorCode::shape, " has a negative extent in " + to_text(shape)};
  }
  if (is_empty(shape)) return {};
  if (!count_fits(shape)) {
    return {ErrorCode::size_overflow, " has more than 2^62 elements in " + to_text(shape)};
  }
  if (tensor.data == nullptr) return {ErrorCode::null_pointer, " is null"};
  if (reinterpret_cast<std::uintptr_t>(tensor.data) % tensor.alignment != 0) {
    return {ErrorCode::misaligned_pointer,
            " is not on a " + std::to_string(tensor.alignment) + "-byte boundary"};
  }
  if (!span_fits(tensor)) {
    return {ErrorCode::size_overflow, " with shape " + to_text(shape) + " and strides " +
                                          to_text(tensor.strides) + " overflows the address space"};
  }
  return {};
}

Index count_of(const Dims& shape) {
  if (is_empty(shape)) return 0;
  Index count = 1;
  for (const Index extent : shape) count *= extent;
  return count;
}

ByteSpan span_of(const Tensor& tensor) {
  if (is_empty(tensor.shape)) return {};
  const auto address = reinterpret_cast<std::uintptr_t>(tensor.data);
  ByteSpan span{address, address + tensor.element_size};
  for (int axis = 0; axis < tensor.shape.size(); ++axis) {
    const Index reach = (tensor.shape[axis] - 1) * tensor.strides[axis] * tensor.element_size;
    (reach < 0 ? span.begin : span.end) += static_cast<std::uintptr_t>(reach);
  }
  return span;
}

std::string to_text(const Dims& dims) {
  std::string text;
  for (const Index value : dims) text += (text.empty() ? "" : ", ") + std::to_string(value);
  return "(" + text + ")";
}

std::string input_name(std::size_t index) { return "input " + std::to_string(index); }

Status refuse(const Request& request, ErrorCode code, const std::string& cause) {
  return {code, std::string(request.operation) + ": " + cause};
}

Status check_tensors(const Request& request) {
  for (std::size_t index = 0; index < request.inputs.size(); ++index) {
    const Status fault = check_tensor(request.inputs[index]);
    if (!fault.ok()) return refuse(request, fault.code(), input_name(index) + fault.message());
  }
  const Status fault = check_tensor(request.output);
  return fault.ok() ? fault : refuse(request, fault.code(), "the output" + fault.message());
}

Status common_shape(const Request& request, Dims& shape) {
  int rank = 0;
  for (const Tensor& input : request.inputs) rank = std::max(rank, input.shape.size());
  shape = {};
  for (int place = rank - 1; place >= 0; --place) {
    Index extent = 1;
    for (const Tensor& input : request.inputs) {
      if (extent == 1) extent = extent_from_end(input.shape, place);
    }
    shape.push_back(extent);
  }
  if (!count_fits(shape)) {
    return refuse(request, ErrorCode::size_overflow,
                  "the inputs broadcast to more than 2^62 elements in " + to_text(shape));
  }
  return check_broadcasts_to(request, shape);
}

Status check_broadcasts_to(const Request& request, const Dims& shape) {
  for (std::size_t index = 0; index < request.inputs.size(); ++index) {
    const Dims& own = request.inputs[index].shape;
    bool fits = own.size() <= shape.size();
    for (int place = 0; fits && place < own.size(); ++place) {
      const Index extent = extent_from_end(own, place);
      fits = extent == 1 || extent == extent_from_end(shape, place);
    }
    if (!fits) {
      return refuse(request, ErrorCode::shape,
                    input_name(index) + " has shape " + to_text(own) +
                        ", which does not broadcast to " + to_text(shape));
    }
  }
  return {};
}

Status check_reduced_shape(const Request& request, const std::string& name, const Dims& given,
                           const Dims& shape, const AxisSet& reduced) {
  Dims dropped;
  Dims ones;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (!reduced[axis]) dropped.push_back(shape[axis]);
    ones.push_back(reduced[axis] ? 1 : shape[axis]);
  }
  if (given == dropped || given == ones) return {};
  return refuse(request, ErrorCode::shape,
                name + " has shape " + to_text(given) + ", not " + to_text(dropped) +
                    (ones == dropped ? "" : " or " + to_text(ones)));
}

Status check_overlaps(const Request& request, bool allow_in_place) {
  if (may_overlap_itself(request.output)) {
    return refuse(request, ErrorCode::overlap,
                  "the output's elements overlap each other: shape " +
                      to_text(request.output.shape) + ", strides " +
                      to_text(request.output.strides));
  }
  for (std::size_t index = 0; index < request.inputs.size(); ++index) {
    const Tensor& input = request.inputs[index];
    if (allow_in_place && are_same_elements(input, request.output)) continue;
    if (may_overlap(input, request.output)) {
      return refuse(request, ErrorCode::overlap, "the output overlaps " + input_name(index));
    }
  }
  return {};
}

}  // namespace assay::detail
