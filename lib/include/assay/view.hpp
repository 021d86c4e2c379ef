// Device memory with a shape and strides. A view owns nothing; strides are in elements.
#pragma once

#include <concepts>
#include <cstddef>

#include "assay/dims.hpp"
#include "assay/dtype.hpp"

namespace assay {

// The element type is known at compile time, and may be a user's trivially copyable struct.
template <class T>
struct View {
  T* data = nullptr;  // the element at index (0, ..., 0)
  Dims shape;
  Dims strides;
};

// The element type is a run-time value.
template <class Void>
struct BasicAnyView {
  Void* data = nullptr;
  DType dtype = DType::f32;
  Dims shape;
  Dims strides;

  BasicAnyView() = default;
  BasicAnyView(Void* origin, DType type, const Dims& extents, const Dims& steps)
      : data(origin), dtype(type), shape(extents), strides(steps) {}
  BasicAnyView(Void* origin, DType type, const Dims& extents)
      : BasicAnyView(origin, type, extents, row_major_strides(extents)) {}

  template <class T>
  requires BuiltinElement<std::remove_const_t<T>> && std::convertible_to<T*, Void*> BasicAnyView(
      const View<T>& view)
      : BasicAnyView(view.data, dtype_of<std::remove_const_t<T>>, view.shape, view.strides) {}

  template <std::same_as<void> Mutable>
  requires std::is_const_v<Void> BasicAnyView(const BasicAnyView<Mutable>& view)
      : BasicAnyView(view.data, view.dtype, view.shape, view.strides) {}
};

using AnyView = BasicAnyView<void>;
using AnyConstView = BasicAnyView<const void>;

template <class T>
[[nodiscard]] View<T> view(T* data, const Dims& shape, const Dims& strides) {
  return {data, shape, strides};
}

template <class T>
[[nodiscard]] View<T> view(T* data, const Dims& shape) {
  return {data, shape, row_major_strides(shape)};
}

namespace detail {

// Matched by their members, so that this header needs neither Thrust nor an mdspan.
template <class Vector>
concept DeviceVector = requires(Vector& vector) {
  vector.data().get();
  vector.size();
};

template <class Span>
concept StridedSpan = requires(const Span& span) {
  span.data_handle() + span.stride(0) + span.extent(0) + Span::rank();
}
|| requires(const Span& span) {
  span.data_handle();
  requires Span::rank()
  == 0;
};

}  // namespace detail

// A thrust::device_vector, as one axis.
template <detail::DeviceVector Vector>
[[nodiscard]] auto view(Vector& vector) {
  return view(vector.data().get(), {static_cast<std::int64_t>(vector.size())});
}

// A std::mdspan or cuda::std::mdspan of device memory.
template <detail::StridedSpan Span>
[[nodiscard]] auto view(const Span& span) {
  Dims shape;
  Dims strides;
  if constexpr (Span::rank() > 0) {
    for (std::size_t axis = 0; axis < Span::rank(); ++axis) {
      shape.push_back(static_cast<std::int64_t>(span.extent(axis)));
      strides.push_back(static_cast<std::int64_t>(span.stride(axis)));
    }
  }
  return view(span.data_handle(), shape, strides);
}

}  // namespace assay
