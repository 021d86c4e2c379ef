// Element types, the types that they are computed in, and the conversions between them.
#pragma once

#include <limits>

#include "assay/kernels/common/fp8.cuh"

namespace assay::detail {

template <class T>
concept HalfFloat = OneOf<T, __half, __nv_bfloat16>;

template <class T>
concept Floating = HalfFloat<T> || OneOf<T, float, double>;

template <class T>
concept Number = Floating<T> || std::is_integral_v<T>;

// Unlike a user's struct, it can move in packs.
template <class T>
concept Packable = Number<T> || Fp8<T>;

template <class T>
using Computed = std::conditional_t<HalfFloat<T>, float, T>;

template <class T>
inline constexpr T highest = std::numeric_limits<T>::has_infinity
                                 ? std::numeric_limits<T>::infinity()
                                 : std::numeric_limits<T>::max();

template <class T>
inline constexpr T lowest = std::numeric_limits<T>::has_infinity
                                ? static_cast<T>(-std::numeric_limits<double>::infinity())
                                : std::numeric_limits<T>::min();

template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

template <class T>
ASSAY_DEVICE Computed<T> widen(const T& value) {
  if constexpr (std::is_same_v<T, __half>) {
    return __half2float(value);
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    // As a shift, the compiler can merge it with the one that takes the element from its pack.
    return reinterpret_bits<float>(std::uint32_t{reinterpret_bits<std::uint16_t>(value)} << 16);
  } else {
    return value;
  }
}

template <class Integer, class Float>
ASSAY_DEVICE Integer saturate(Float value) {
  // The upper limit may round up to a power of two, which is then the first value out of range.
  if (value >= static_cast<Float>(highest<Integer>)) return highest<Integer>;
  if (value <= static_cast<Float>(lowest<Integer>)) return lowest<Integer>;
  return isnan(value) ? Integer{0} : static_cast<Integer>(value);
}

template <class From>
ASSAY_DEVICE __nv_bfloat16 to_bfloat16(From value) {
  if constexpr (std::is_same_v<From, double>) {
    return __double2bfloat16(value);
  } else if constexpr (std::is_integral_v<From> && sizeof(From) >= sizeof(float)) {
    return integer_to_bfloat16(value);  // by way of float it would round twice
  } else {
    return __float2bfloat16_rn(static_cast<float>(value));
  }
}

// The contract's cast: one rounding to a float, saturation from a float to an integer or to fp8,
// and wrapping otherwise.
template <class To, class From>
ASSAY_DEVICE To convert(const From& value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (HalfFloat<From>) {
    return convert<To>(widen(value));
  } else if constexpr (Fp8<From> && Packable<To>) {
    return convert<To>(decode_fp8_pair<From>(reinterpret_bits<std::uint8_t>(value))[0]);
  } else if constexpr (Fp8<To> && Number<From>) {
    return reinterpret_bits<To>(
        static_cast<std::uint8_t>(encode_fp8_pair<To>(narrowed_for_fp8(value), 0)));
  } else if constexpr (std::is_same_v<To, __half> && std::is_same_v<From, double>) {
    return __double2half(value);
  } else if constexpr (std::is_same_v<To, __half>) {
    // An integer that float cannot hold is far past the largest f16.
    return __float2half_rn(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, __nv_bfloat16>) {
    return to_bfloat16(value);
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != From{0};
  } else if constexpr (std::is_integral_v<To> && Floating<From>) {
    return saturate<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace assay::detail
