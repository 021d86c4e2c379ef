// Moving a contiguous range between global and shared memory in aligned packs.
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
  const int pack_step = block_threads() * width;
  ASSAY_NO_UNROLL
  for (int base = thread_index() * width; base < end; base += reduce_packs_per_step * pack_step) {
    Pack<T, width> packs[reduce_packs_per_step];
    ASSAY_UNROLL
    for (int step = 0; step < reduce_packs_per_step; ++step) {
      const int at = base + step * pack_step;
      if (at >= end) break;
      packs[step] =
          fetch<width>(first - skipped + at, operand, SomeValid{skipped - at, end - at}).low;
    }
    ASSAY_UNROLL
    for (int step = 0; step < reduce_packs_per_step; ++step) {
      const int at = base + step * pack_step;
      if (at >= end) break;
      store_aligned(staged + at, packs[step]);
    }
  }
  return staged + skipped;
}

}  // namespace assay::detail
