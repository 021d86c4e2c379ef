// Combining the accumulators of neighbouring threads.
#pragma once

#include "assay/kernels/vocabulary.cuh"

namespace assay::detail {

inline constexpr unsigned full_warp = 0xffffffffU;

template <class T>
ASSAY_DEVICE T exchange_with_lane(T value, int lane_distance) {
  constexpr int word_count = (sizeof(T) + 3) / 4;
  unsigned words[word_count] = {};
  memcpy(words, static_cast<const void*>(&value), sizeof(T));
  ASSAY_UNROLL
  for (unsigned& word : words) word = __shfl_xor_sync(full_warp, word, lane_distance);
  memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

// Gives each thread the total of its aligned group of `lanes` threads, a power of two. Every thread
// of the block must call it, with the identity if it has nothing to add.
template <class Reducer, class Accumulator>
ASSAY_DEVICE Accumulator combine_group(const Reducer& reducer, Accumulator total, int lanes) {
  // Rolled: unrolling the loops here cost rows of 255 halves 12% on an H200.
  ASSAY_NO_UNROLL
  for (int distance = smaller(lanes, warp_lanes) / 2; distance > 0; distance /= 2) {
    total = reducer.combine(total, exchange_with_lane(total, distance));
  }
  if (lanes <= warp_lanes) return total;

  // Bytes, because a __shared__ variable may not have a constructor and a user's struct may.
  alignas(Accumulator)
      __shared__ unsigned char storage[max_block_threads / warp_lanes * sizeof(Accumulator)];
  auto* const warp_totals = reinterpret_cast<Accumulator*>(storage);
  const int warp = thread_index() / warp_lanes;
  const int warps = lanes / warp_lanes;
  if (thread_index() % warp_lanes == 0) warp_totals[warp] = total;
  __syncthreads();
  const int first_warp = warp & -warps;
  total = warp_totals[first_warp];
  ASSAY_NO_UNROLL
  for (int other = 1; other < warps; ++other) {
    total = reducer.combine(total, warp_totals[first_warp + other]);
  }
  __syncthreads();  // the next call overwrites the totals
  return total;
}

}  // namespace assay::detail
