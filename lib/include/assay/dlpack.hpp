// Views of DLPack tensors.
#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include "assay/status.hpp"
#include "assay/view.hpp"

namespace assay {
namespace detail {

inline std::optional<DType> from_dlpack(const DLDataType& type) {
  constexpr int bool_code = 6;   // kDLBool, which headers before DLPack 0.8 lack
  constexpr int e4m3_code = 10;  // kDLFloat8_e4m3fn, from DLPack 1.1 on
  constexpr int e5m2_code = 12;  // kDLFloat8_e5m2
  struct Match {
    int code;
    DType dtype;
  };
  constexpr Match matches[] = {
      {kDLFloat, DType::f16},   {kDLBfloat, DType::bf16}, {kDLFloat, DType::f32},
      {kDLFloat, DType::f64},   {kDLInt, DType::i8},      {kDLUInt, DType::u8},
      {kDLInt, DType::i32},     {kDLInt, DType::i64},     {bool_code, DType::boolean},
      {e4m3_code, DType::e4m3}, {e5m2_code, DType::e5m2}};
  for (const Match& match : matches) {
    if (type.lanes == 1 && type.code == match.code && type.bits == 8 * size_of(match.dtype)) {
      return match.dtype;
    }
  }
  return std::nullopt;
}

// Of this thread; 0 where there is no GPU. Compiled, so that this header needs none of CUDA's.
int current_device();

inline Status check_device(const DLDevice& device) {
  const DLDeviceType type = device.device_type;
  if (type == kDLCUDAHost || type == kDLCUDAManaged) return {};  // every device reaches these
  if (type != kDLCUDA) {
    return {ErrorCode::option, "from_dlpack: device type " + std::to_string(type) +
                                   " is not memory that CUDA kernels can reach"};
  }
  if (const int current = current_device(); device.device_id != current) {
    return {ErrorCode::option, "from_dlpack: the tensor is on device " +
                                   std::to_string(device.device_id) +
                                   ", and the current device is " + std::to_string(current)};
  }
  return {};
}

// DLManagedTensorVersioned, matched by its members because headers before DLPack 1.0 lack it.
template <class Managed>
concept VersionedTensor = requires(const Managed& managed) {
  managed.version.major;
  managed.flags;
  managed.dl_tensor;
};

}  // namespace detail

// Sets `result` to a view of the tensor's memory, which the tensor's owner keeps alive.
// A DLTensor does not say whether it is read-only.
inline Status from_dlpack(const DLTensor& tensor, AnyView& result) {
  if (Status status = detail::check_device(tensor.device); !status.ok()) return status;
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
  if (tensor.ndim > 0 && tensor.shape == nullptr)
    return {ErrorCode::null_pointer, "from_dlpack: the tensor's shape is null"};
  const Dims shape(tensor.shape, tensor.shape + tensor.ndim);
  result = AnyView(static_cast<char*>(tensor.data) + tensor.byte_offset, *dtype, shape,
                   tensor.strides != nullptr ? Dims(tensor.strides, tensor.strides + tensor.ndim)
                                             : row_major_strides(shape));
  return {};
}

inline Status from_dlpack(const DLTensor& tensor, AnyConstView& result) {
  AnyView view;
  Status status = from_dlpack(tensor, view);
  if (status.ok()) result = view;
  return status;
}

// A read-only tensor gives only an AnyConstView, which no operation takes as its output.
template <detail::VersionedTensor Managed, class Void>
Status from_dlpack(const Managed& managed, BasicAnyView<Void>& result) {
  constexpr std::uint64_t read_only = 1;  // DLPACK_FLAG_BITMASK_READ_ONLY
  // Under another major version the other members may lie anywhere.
  if (managed.version.major != 1) {
    return {ErrorCode::option, "from_dlpack: the tensor has DLPack major version " +
                                   std::to_string(managed.version.major) + ", not 1"};
  }
  if (!std::is_const_v<Void> && (managed.flags & read_only) != 0) {
    return {ErrorCode::option,
            "from_dlpack: the tensor is read-only, so it cannot be an output; take an "
            "AnyConstView of it"};
  }
  return from_dlpack(managed.dl_tensor, result);
}

}  // namespace assay
