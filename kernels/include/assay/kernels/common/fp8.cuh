// The 8-bit floats: their codes, to and from float. They are only stored, never computed in.
#pragma once

#include "assay/kernels/common/hardware.cuh"

// Declared, so that only the files that use them pay for <cuda_fp8.h>.
struct __nv_fp8_e4m3;  // NOLINT(bugprone-reserved-identifier)
struct __nv_fp8_e5m2;  // NOLINT(bugprone-reserved-identifier)

// The conversions came to sm_89 one release of CUDA after sm_90.
#if defined(__CUDA_ARCH__) && \
    (__CUDA_ARCH__ >= 900 ||  \
     (__CUDA_ARCH__ == 890 && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1201))
#define ASSAY_CONVERTS_FP8
#endif

namespace assay::detail {

template <class T>
concept Fp8 = OneOf<T, __nv_fp8_e4m3, __nv_fp8_e5m2>;

template <Fp8 T>
inline constexpr bool is_e4m3 = std::is_same_v<T, __nv_fp8_e4m3>;

// The twin of the hardware's conversion.
template <Fp8 T>
ASSAY_DEVICE std::uint32_t encode_fp8(float value) {
  constexpr float largest = is_e4m3<T> ? 448 : 57344;
  constexpr float smallest_normal = is_e4m3<T> ? 0x1p-6F : 0x1p-14F;
  constexpr int dropped_bits = is_e4m3<T> ? 20 : 21;
  // A float of this size has the spacing of the subnormals, so adding it rounds to one of them.
  constexpr float rounder = smallest_normal * (1 << dropped_bits);
  if (isnan(value)) return 0x7f;
  const std::uint32_t sign = __float_as_uint(value) >> 24 & 0x80;
  const float magnitude = smaller(fabsf(value), largest);
  if (magnitude < smallest_normal)
    return sign | (__float_as_uint(magnitude + rounder) - __float_as_uint(rounder));
  const std::uint32_t bits =
      __float_as_uint(magnitude) - __float_as_uint(smallest_normal / 2);  // with the new bias
  const std::uint32_t to_even = (1U << (dropped_bits - 1)) - 1 + (bits >> dropped_bits & 1);
  return sign | (bits + to_even) >> dropped_bits;
}

// Two codes, the first in the low byte. Rounds to nearest even, and saturates.
template <Fp8 T>
ASSAY_DEVICE std::uint16_t encode_fp8_pair(float first, float second) {
#ifdef ASSAY_CONVERTS_FP8
  std::uint16_t codes;
  if constexpr (is_e4m3<T>) {
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(codes) : "f"(second), "f"(first));
  } else {
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(codes) : "f"(second), "f"(first));
  }
  return codes;
#else
  return static_cast<std::uint16_t>(encode_fp8<T>(second) << 8 | encode_fp8<T>(first));
#endif
}

// Exact, by way of f16, which holds every value of both types.
template <Fp8 T>
ASSAY_DEVICE Array<float, 2> decode_fp8_pair(std::uint16_t codes) {
  const auto from_half = [](std::uint32_t bits) {
    return __half2float(reinterpret_bits<__half>(static_cast<std::uint16_t>(bits)));
  };
  if constexpr (!is_e4m3<T>) {
    return {{from_half(codes << 8), from_half(codes & 0xff00)}};  // the high byte of an f16
  } else {
#ifdef ASSAY_CONVERTS_FP8
    std::uint32_t halves;
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(codes));
    return {{from_half(halves), from_half(halves >> 16)}};
#else
    const auto decode = [&](std::uint32_t code) {
      const std::uint32_t magnitude = code & 0x7f;
      return from_half((code & 0x80) << 8 | (magnitude == 0x7f ? 0x7fff : magnitude << 7)) * 256;
    };
    return {{decode(codes), decode(codes >> 8)}};
#endif
  }
}

// A float that rounds to a much narrower type as `value` does: an inexact one gets an odd last bit,
// so that it is never a tie.
template <class From>
ASSAY_DEVICE float narrowed_for_fp8(From value) {
  const auto nearest = static_cast<float>(value);
  if constexpr (std::is_same_v<From, double>) {
    const std::uint32_t bits = __float_as_uint(nearest);
    if (fabs(value) > fabsf(nearest)) return __uint_as_float(bits | 1);
    if (fabs(value) < fabsf(nearest)) return __uint_as_float((bits - 1) | 1);
  }
  return nearest;  // an integer that float cannot hold saturates anyway
}

}  // namespace assay::detail

#undef ASSAY_CONVERTS_FP8
