// Element types, at run time and at compile time.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

// CUDA's own narrow floats, declared here so that a plain C++ file needs none of its headers.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)
struct __nv_fp8_e4m3;  // NOLINT(bugprone-reserved-identifier)
struct __nv_fp8_e5m2;  // NOLINT(bugprone-reserved-identifier)

// The library's one table of dtypes: X(enumerator, C++ type, name, bytes). A DType's value is its
// place here, so new rows go last.
#define ASSAY_DTYPES(X)             \
  X(f16, __half, "f16", 2)          \
  X(bf16, __nv_bfloat16, "bf16", 2) \
  X(f32, float, "f32", 4)           \
  X(f64, double, "f64", 8)          \
  X(i8, std::int8_t, "i8", 1)       \
  X(u8, std::uint8_t, "u8", 1)      \
  X(i32, std::int32_t, "i32", 4)    \
  X(i64, std::int64_t, "i64", 8)    \
  X(boolean, bool, "bool", 1)       \
  X(e4m3, __nv_fp8_e4m3, "e4m3", 1) \
  X(e5m2, __nv_fp8_e5m2, "e5m2", 1)

namespace assay {

#define ASSAY_ENUMERATOR(enumerator, Type, name, bytes) enumerator,
enum class DType : std::uint8_t { ASSAY_DTYPES(ASSAY_ENUMERATOR) };
#undef ASSAY_ENUMERATOR

// Bytes in an element; 0 for a value that is no DType.
[[nodiscard]] int size_of(DType dtype);
[[nodiscard]] std::string_view name_of(DType dtype);

namespace detail {

template <class T>
struct DTypeOf {};

#define ASSAY_DTYPE_OF(enumerator, Type, name, bytes) \
  template <>                                         \
  struct DTypeOf<Type> : std::integral_constant<DType, DType::enumerator> {};
ASSAY_DTYPES(ASSAY_DTYPE_OF)
#undef ASSAY_DTYPE_OF

}  // namespace detail

template <class T>
concept BuiltinElement = requires {
  detail::DTypeOf<T>::value;
};

template <BuiltinElement T>
inline constexpr DType dtype_of = detail::DTypeOf<T>::value;

}  // namespace assay
