// Combining into global memory: a native atomic where there is one, else compare-and-swap.
#pragma once

#include "assay/kernels/functors/operations.cuh"

namespace assay::detail {

template <class T, class Operation>
ASSAY_DEVICE void combine_by_compare_and_swap(T* target, T value, Operation operation) {
  using Bits = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  Bits* const word = reinterpret_cast<Bits*>(target);
  // A guess instead of a plain load, which would race. Bits are compared because NaN != NaN.
  Bits seen = 0;
  Bits expected = 0;
  do {
    expected = seen;
    const T combined = operation(reinterpret_bits<T>(expected), value);
    seen = atomicCAS(word, expected, reinterpret_bits<Bits>(combined));
  } while (seen != expected);
}

template <class T, class Operation>
ASSAY_DEVICE void combine_atomically(T* target, T value, Operation operation) {
  using Signed = std::conditional_t<sizeof(T) == 8, long long, int>;
  if constexpr (std::is_same_v<Operation, operations::Add> && Floating<T>) {
    atomicAdd(target, value);
  } else if constexpr (std::is_same_v<Operation, operations::Add>) {
    atomicAdd(reinterpret_cast<unsigned long long*>(target),
              static_cast<unsigned long long>(value));
  } else if constexpr (std::is_same_v<Operation, operations::Minimum> && !Floating<T>) {
    atomicMin(reinterpret_cast<Signed*>(target), static_cast<Signed>(value));
  } else if constexpr (std::is_same_v<Operation, operations::Maximum> && !Floating<T>) {
    atomicMax(reinterpret_cast<Signed*>(target), static_cast<Signed>(value));
  } else {
    combine_by_compare_and_swap(target, value, operation);
  }
}

}  // namespace assay::detail
