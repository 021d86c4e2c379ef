// CUDA's headers and the few helpers that every kernel uses.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "assay/kernels/common/arguments.hpp"

#define ASSAY_DEVICE __device__ __forceinline__

#ifdef __CUDACC__
#define ASSAY_UNROLL _Pragma("unroll")
#define ASSAY_NO_UNROLL _Pragma("unroll 1")
#define ASSAY_UNROLL_FOUR _Pragma("unroll 4")
#else
#define ASSAY_UNROLL
#define ASSAY_NO_UNROLL
#define ASSAY_UNROLL_FOUR
#endif

namespace assay::detail {

// std::array's members are host functions.
template <class T, int Size>
struct Array {
  T items[Size];

  ASSAY_DEVICE T& operator[](int index) { return items[index]; }
  ASSAY_DEVICE const T& operator[](int index) const { return items[index]; }
};

template <class T, class... Candidates>
concept OneOf = (std::is_same_v<T, Candidates> || ...);

template <class T>
ASSAY_DEVICE T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class To, class From>
ASSAY_DEVICE To reinterpret_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

// Calls `use` with `value` as a compile-time constant, which it finds by bisection.
template <int Least, int Most, class Use>
ASSAY_DEVICE void with_constant(int value, Use use) {
  if constexpr (Least == Most) {
    use(std::integral_constant<int, Most>{});
  } else if (constexpr int middle = (Least + Most) / 2; value <= middle) {
    with_constant<Least, middle>(value, use);
  } else {
    with_constant<middle + 1, Most>(value, use);
  }
}

ASSAY_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
ASSAY_DEVICE int block_threads() { return static_cast<int>(blockDim.x); }
ASSAY_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % warp_lanes); }
ASSAY_DEVICE int warp_index() { return static_cast<int>(threadIdx.x / warp_lanes); }
ASSAY_DEVICE int block_warps() { return static_cast<int>(blockDim.x / warp_lanes); }

}  // namespace assay::detail
