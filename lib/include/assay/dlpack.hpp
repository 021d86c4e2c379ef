// Views of DLPack tensors.
#pragma once

#include <dlpack/dlpack.h>

#include <optional>
#include <string>

#include "assay/status.hpp"
#include "assay/view.hpp"

namespace assay {
namespace detail {

inline std::optional<DType> from_dlpack(const DLDataType& type) {
  constexpr int bool_code = 6;  // kDLBool, which headers before DLPack 0.8 lack
  struct Match {
    int code;
    DType dtype;
  };
  constexpr Match matches[] = {
      {kDLFloat, DType::f16}, {kDLBfloat, DType::bf16}, {kDLFloat, DType::f32},
      {kDLFloat, DType::f64}, {kDLInt, DType::i8},      {kDLUInt, DType::u8},
      {kDLInt, DType::i32},   {kDLInt, DType::i64},     {bool_code, DType::boolean}};
  for (const Match& match : matches) {
    if (type.lanes == 1 && type.code == match.code && type.bits == 8 * size_of(match.dtype)) {
      return match.dtype;
    }
  }
  return std::nullopt;
}

}  // namespace detail

// Sets `result` to a view of the tensor's memory, which the tensor's owner keeps alive.
inline Status from_dlpack(const DLTensor& tensor, AnyView& result) {
  const DLDeviceType device = tensor.device.device_type;
  if (device != kDLCUDA && device != kDLCUDAHost && device != kDLCUDAManaged) {
    return {ErrorCode::option, "from_dlpack: device type " + std::to_string(device) +
                                   " is not memory that CUDA kernels can reach"};
  }
  const std::optional<DType> dtype = detail::from_dlpack(tensor.dtype);
  if (!dtype) {
    return {ErrorCode::dtype, "from_dlpack: no dtype has code " +
                                  std::to_string(tensor.dtype.code) + ", " +
                                  std::to_string(tensor.dtype.bits) + " bits and " +
                                  std::to_string(tensor.dtype.lanes) + " lanes"};
  }
  if (tensor.ndim < 0 || tensor.ndim > max_rank) {
    return {ErrorCode::shape, "from_dlpack: rank " + std::to_string(tensor.ndim) +
                                  " is outside 0 to " + std::to_string(max_rank)};
  }
  const Dims shape(tensor.shape, tensor.shape + tensor.ndim);
  result = AnyView(static_cast<char*>(tensor.data) + tensor.byte_offset, *dtype, shape,
                   tensor.strides != nullptr ? Dims(tensor.strides, tensor.strides + tensor.ndim)
                                             : row_major_strides(shape));
  return {};
}

}  // namespace assay
