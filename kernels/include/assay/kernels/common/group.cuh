// Combining the accumulators of neighbouring threads.
#pragma once

#include "assay/kernels/common/vocabulary.cuh"

namespace assay::detail {

inline constexpr unsigned full_warp = 0xffffffffU;

template <class T>
ASSAY_DEVICE T exchange_with_lane(T value, int lane_distance) {
  constexpr int word_count = (sizeof(T) + 3) / 4;  // words_for is a host function
  unsigned words[word_count] = {};
  memcpy(words, static_cast<const void*>(&value), sizeof(T));
  ASSAY_UNROLL
  for (unsigned& word : words) word = __shfl_xor_sync(full_warp, word, lane_distance);
  memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

// An operation, as a reducer for the functions below.
template <class Operation>
struct Combining {
  template <class Real>
  [[nodiscard]] ASSAY_DEVICE Real combine(Real a, Real b) const {
    return Operation{}(a, b);
  }
};

// The reducer has a cheaper way than a tree of `combine`.
template <class Reducer>
concept CombinesInWarp = requires {
  &Reducer::combine_in_warp;
};

template <class Reducer, class Accumulator>
ASSAY_DEVICE Accumulator combine_in_warp(const Reducer& reducer, Accumulator total, int lanes) {
  if constexpr (CombinesInWarp<Reducer>) {
    return lanes == 1 ? total : reducer.combine_in_warp(total, lanes);
  } else {
    // Rolled: unrolling it cost rows of 255 halves 12% on an H200.
    ASSAY_NO_UNROLL
    for (int distance = lanes >> 1; distance > 0; distance >>= 1) {
      total = reducer.combine(total, exchange_with_lane(total, distance));
    }
    return total;
  }
}

// Gives each thread the total of its aligned group of `lanes` threads, a power of two. Every thread
// of the block must call it, with the identity if it has nothing to add.
template <class Reducer, class Accumulator>
ASSAY_DEVICE Accumulator combine_group(const Reducer& reducer, Accumulator total, int lanes) {
  if (lanes <= warp_lanes) return combine_in_warp(reducer, total, lanes);
  if constexpr (CombinesInWarp<Reducer>) {
    total = reducer.combine_in_warp(total, warp_lanes);
  } else {
    // Unrolled, which saves a sum of a million floats 5%: its time is nearly all latency.
    ASSAY_UNROLL
    for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
      total = reducer.combine(total, exchange_with_lane(total, distance));
    }
  }

  // Bytes, because a __shared__ variable may not have a constructor and a user's struct may.
  alignas(Accumulator)
      __shared__ unsigned char storage[doubled_block_threads / warp_lanes * sizeof(Accumulator)];
  auto* const warp_totals = reinterpret_cast<Accumulator*>(storage);
  const int warps = lanes / warp_lanes;
  if (lane_index() == 0) warp_totals[warp_index()] = total;
  __syncthreads();
  total = warp_totals[(warp_index() & -warps) + (lane_index() & (warps - 1))];
  __syncthreads();  // the next call overwrites the totals
  return combine_in_warp(reducer, total, warps);
}

// Combines the `height` rows of a shared matrix into its first, four at a time to save barriers.
template <class Reducer, class Accumulator>
ASSAY_DEVICE void combine_down(const Reducer& reducer, Accumulator* matrix, int height, int width) {
  ASSAY_NO_UNROLL
  while (height > 1) {
    const int kept = (height + 3) / 4;
    const int step = kept * width;
    const int end = height * width;
    ASSAY_NO_UNROLL
    for (int cell = thread_index(); cell < step; cell += block_threads()) {
      const auto pair_from = [&](int place) {
        return place + step < end ? reducer.combine(matrix[place], matrix[place + step])
                                  : matrix[place];
      };
      const Accumulator first = pair_from(cell);
      matrix[cell] =
          cell + 2 * step < end ? reducer.combine(first, pair_from(cell + 2 * step)) : first;
    }
    __syncthreads();
    height = kept;
  }
}

}  // namespace assay::detail
