// Element types, at run time and at compile time.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

// CUDA's own half types, declared here so that a plain C++ file needs none of its headers.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace assay {

enum class DType : std::uint8_t { f16, bf16, f32, f64, i8, u8, i32, i64, boolean };

// Bytes in an element; 0 for a value that is no DType.
[[nodiscard]] int size_of(DType dtype);
[[nodiscard]] std::string_view name_of(DType dtype);

template <class T>
concept BuiltinElement = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16> ||
    std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, std::int8_t> ||
    std::is_same_v<T, std::uint8_t> || std::is_same_v<T, std::int32_t> ||
    std::is_same_v<T, std::int64_t> || std::is_same_v<T, bool>;

template <BuiltinElement T>
inline constexpr DType dtype_of = std::is_same_v<T, __half>          ? DType::f16
                                  : std::is_same_v<T, __nv_bfloat16> ? DType::bf16
                                  : std::is_same_v<T, float>         ? DType::f32
                                  : std::is_same_v<T, double>        ? DType::f64
                                  : std::is_same_v<T, std::int8_t>   ? DType::i8
                                  : std::is_same_v<T, std::uint8_t>  ? DType::u8
                                  : std::is_same_v<T, std::int32_t>  ? DType::i32
                                  : std::is_same_v<T, std::int64_t>  ? DType::i64
                                                                     : DType::boolean;

}  // namespace assay
