// Summing the totals of a block's chunks, lane by lane.
#pragma once

#include "assay/kernels/common/group.cuh"
#include "assay/kernels/scan/chunks.cuh"

namespace assay::detail {

// The sum of a thread's lane, from the start of its warp or of a matrix to the end of its chunk.
template <class Totals>
struct Link {
  Totals totals;
  int earlier;  // the thread whose link goes before this one; negative if none does
};

template <class Totals>
struct LaneSums {
  Totals before;  // this thread's chunk
  Totals all;     // only of a piece that holds part of a matrix
};

template <class Totals>
ASSAY_DEVICE Totals follow_links(const Link<Totals>* links, int thread) {
  Totals sums{};
  ASSAY_NO_UNROLL
  for (; thread >= 0; thread = links[thread].earlier) sums = added(links[thread].totals, sums);
  return sums;
}

// Every thread of the block must call it.
template <class Total, int Width>
ASSAY_DEVICE LaneSums<Array<Total, Width>> sum_chunks(const ScanGeometry& scan, int lane,
                                                      ChunkTotal<Array<Total, Width>> own) {
  using Totals = Array<Total, Width>;
  const int lanes = static_cast<int>(scan.lanes.divisor);
  ASSAY_NO_UNROLL
  for (int distance = lanes; distance < warp_lanes; distance *= 2) {
    Totals lower;
    ASSAY_UNROLL
    for (int column = 0; column < Width; ++column)
      lower[column] = __shfl_up_sync(full_warp, own.totals[column], distance);
    const bool lower_has_start = __shfl_up_sync(full_warp, own.has_start ? 1 : 0, distance) != 0;
    if (lane_index() >= distance && !own.has_start)
      own = {added(lower, own.totals), lower_has_start};
  }

  auto* const links = reinterpret_cast<Link<Totals>*>(dynamic_shared_memory() + scan.links_offset);
  const int chunks_in_warp = divide_narrow(lane_index(), scan.lanes).quotient + 1;
  links[thread_index()] = {own.totals,
                           own.has_start ? -1 : thread_index() - chunks_in_warp * lanes};
  __syncthreads();
  LaneSums<Totals> sums{follow_links(links, thread_index() - lanes), {}};
  if (!scan.has_whole_matrices) sums.all = follow_links(links, (scan.chunks - 1) * lanes + lane);
  __syncthreads();  // the next call overwrites the links
  return sums;
}

}  // namespace assay::detail
