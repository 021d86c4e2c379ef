// Moving a contiguous range from global to shared memory in aligned packs.
#pragma once

#include "assay/kernels/hardware.cuh"
#include "assay/kernels/memory.cuh"

namespace assay::detail {

// Copies `count` elements to dynamic shared memory, at the same distance from a pack boundary, and
// returns where the first one went. The caller synchronises.
template <class T>
ASSAY_DEVICE T* stage_range(const T* first, int count, const Operand& operand) {
  constexpr int width = pack_width<T>;
  T* const staged = reinterpret_cast<T*>(dynamic_shared_memory());
  const int skipped = misalignment<width>(first);
  const int end = skipped + count;
  ASSAY_NO_UNROLL
  for (int at = thread_index() * width; at < end; at += block_threads() * width) {
    const T* const from = first - skipped + at;
    if (at >= skipped && at + width <= end) {
      start_copy_to_shared(staged + at, from);
    } else {
      store_aligned(staged + at,
                    fetch<width>(from, operand, SomeValid{skipped - at, end - at}).low);
    }
  }
  await_copies();
  return staged + skipped;
}

}  // namespace assay::detail
