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

// Calls `exchange(distance)` for each level of a tree over `lanes`, unrolled.
template <class Exchange>
ASSAY_DEVICE void for_each_level(int lanes, Exchange exchange) {
  ASSAY_UNROLL
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    if (distance < lanes) exchange(distance);
  }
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
    for_each_level(warp_lanes, [&](int distance) {
      total = reducer.combine(total, exchange_with_lane(total, distance));
    });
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

// Of up to four totals that lie `step` apart, and less than `end` after the first.
template <class Reducer, class Accumulator>
ASSAY_DEVICE Accumulator combine_four(const Reducer& reducer, const Accumulator* first, int step,
                                      int end) {
  const auto pair_from = [&](int place) {
    return place + step < end ? reducer.combine(first[place], first[place + step]) : first[place];
  };
  const Accumulator pair = pair_from(0);
  return 2 * step < end ? reducer.combine(pair, pair_from(2 * step)) : pair;
}

// Combines the `height` rows of a shared matrix into its first, four at a time to save barriers.
// Returns how many are left, which is at most `most_left`.
template <class Reducer, class Accumulator>
ASSAY_DEVICE int combine_down(const Reducer& reducer, Accumulator* matrix, int height, int width,
                              int most_left = 1) {
  ASSAY_NO_UNROLL
  while (height > most_left) {
    const int kept = (height + 3) / 4;
    ASSAY_NO_UNROLL
    for (int cell = thread_index(); cell < kept * width; cell += block_threads())
      matrix[cell] = combine_four(reducer, matrix + cell, kept * width, height * width - cell);
    __syncthreads();
    height = kept;
  }
  return height;
}

}  // namespace assay::detail
