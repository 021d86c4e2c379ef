// The scan for any strides. A group of lanes, from one to a whole block, walks its split of a row
// in rounds of one pack for each lane, and carries the total from round to round. No block waits
// for another, so the order of the additions, and with it every bit, is fixed by the plan.
#pragma once

#include "assay/kernels/reduce/rows.cuh"
#include "assay/kernels/scan/arguments.hpp"

namespace assay::detail {

template <class Total>
struct GroupScan {
  Total before;  // of the lanes below this one
  Total all;
};

// Over each aligned group of `lanes` threads, a power of two. Every thread of the block must call
// it.
template <class Reducer, class Total>
ASSAY_DEVICE GroupScan<Total> scan_group(const Reducer& reducer, Total own, int lanes) {
  GroupScan<Total> scan{reducer.identity(), own};
  ASSAY_UNROLL
  for (int distance = 1; distance < warp_lanes; distance *= 2) {
    if (distance >= lanes) return scan;
    const Total other = exchange_with_lane(scan.all, distance);
    if ((lane_index() & distance) != 0) scan.before = reducer.combine(other, scan.before);
    scan.all = reducer.combine(scan.all, other);
  }
  if (lanes == warp_lanes) return scan;

  __shared__ Total warp_totals[max_block_threads / warp_lanes];
  if (lane_index() == 0) warp_totals[warp_index()] = scan.all;
  __syncthreads();
  const int warps = lanes / warp_lanes;
  const int first_warp = warp_index() & -warps;
  scan.all = reducer.identity();
  ASSAY_NO_UNROLL
  for (int warp = first_warp; warp < first_warp + warps; ++warp) {
    if (warp == warp_index()) scan.before = reducer.combine(scan.all, scan.before);
    scan.all = reducer.combine(scan.all, warp_totals[warp]);
  }
  __syncthreads();  // the next round overwrites the totals
  return scan;
}

// One split of a row. Its packs are aligned to the output, so the first may start before it.
template <class T, class Out>
struct ScannedSplit {
  static constexpr int width = pack_width<T, Out>;

  const Source<Widen, T>& source;
  const T* in;
  Out* out;
  Index length;

  [[nodiscard]] ASSAY_DEVICE SomeValid valid_from(Index first) const {
    return {static_cast<int>(first < 0 ? -first : 0),
            static_cast<int>(first < length ? smaller<Index>(length - first, width) : 0)};
  }

  [[nodiscard]] ASSAY_DEVICE Window<T, width> request(Index first) const {
    const Operand& input = source.operands[0];
    const SomeValid valid = valid_from(first);
    if (input.stride[0] == 1 && valid.first < valid.end)
      return fetch<width>(in + first, input, valid);
    Array<T, width> elements;
    ASSAY_UNROLL
    for (int index = 0; index < width; ++index)
      elements[index] = valid(index) ? load(in + (first + index) * input.stride[0]) : T{};
    return aligned_window(to_pack<T>(elements));
  }

  ASSAY_DEVICE void write(Index first, const Pack<Out, width>& results, bool writes_packs) const {
    const SomeValid valid = valid_from(first);
    if (writes_packs && valid.first == 0 && valid.end == width) {
      store_aligned(out + first, results);
      return;
    }
    ASSAY_UNROLL
    for (int index = 0; index < width; ++index) {
      if (valid(index)) out[(first + index) * source.operands[1].stride[0]] = results[index];
    }
  }
};

// The results of this lane's pack. `carry` moves from the start of the round to its end.
template <class Reducer, class T, int Width, class Total>
ASSAY_DEVICE Array<Total, Width> scan_round(const Reducer& reducer, const Pack<T, Width>& pack,
                                            SomeValid valid, int lanes, bool is_exclusive,
                                            Total& carry) {
  Array<Total, Width> results;
  Total own = reducer.identity();
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) {
    const Total earlier = own;
    if (valid(index)) own = reducer.combine(own, reducer.lift(widen(pack[index]), 0));
    results[index] = is_exclusive ? earlier : own;
  }
  const GroupScan<Total> group = scan_group(reducer, own, lanes);
  const Total before = reducer.combine(carry, group.before);
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index)
    results[index] = reducer.combine(before, results[index]);
  carry = reducer.combine(carry, group.all);
  return results;
}

// When rows are split, reduce_rows has already left each split's total in the workspace.
template <class Reducer, class T>
__global__ void __launch_bounds__(max_block_threads)
    scan_rows(const __grid_constant__ Source<Widen, T> source,
              const __grid_constant__ ReduceGeometry geometry,
              const __grid_constant__ ScanGeometry scan) {
  await_previous_launch();
  using Total = typename Reducer::Accumulator;
  using Out = typename Reducer::Result;
  constexpr int width = ScannedSplit<T, Out>::width;
  const Reducer reducer;
  const Index splits = geometry.splits.divisor;
  const int lanes = 1 << scan.rows.row_lanes_log2;
  const int round = lanes * width;

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < scan.rows.rows.tiles * splits; tile += gridDim.x) {
    // Lanes past the last row have an empty split, and still take part in every round.
    const RowShare share = row_share(geometry, scan.rows, tile);
    const Index row = share.exists ? share.row : 0;
    const Index length = share.elements.end - share.elements.begin;
    const auto start =
        advanced(start_of_row(source, geometry, row), source.operands, 0, share.elements.begin);
    const ScannedSplit<T, Out> split{source, source.template address<const T>(0, start[0]),
                                     source.template address<Out>(1, start[1]),
                                     share.exists ? length : 0};

    // Start from the total of the earlier splits.
    Total carry = reducer.identity();
    if (share.split > 0) {
      const Total* const partials = static_cast<const Total*>(geometry.workspace) + row * splits;
      carry = combine_group(
          reducer, fold_partials(reducer, partials, share.split, share.lane, lanes), lanes);
    }

    // Each round's pack is on its way while the one before it is scanned.
    Index first = share.lane * width - (scan.writes_packs ? misalignment<width>(split.out) : 0);
    Window<T, width> next = split.request(first);
    ASSAY_NO_UNROLL
    for (Index left = length + scan.slack; left > 0; left -= round, first += round) {
      const Window<T, width> window = next;
      next = split.request(first + round);
      const auto results = scan_round(reducer, window.realigned(), split.valid_from(first), lanes,
                                      scan.is_exclusive, carry);
      split.write(first, to_pack<Out>(results), scan.writes_packs);
    }
  }
}

}  // namespace assay::detail
