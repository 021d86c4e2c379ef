// Softmax for an input that is contiguous along a kept axis, such as over the channels of NCHW. A
// thread walks down a pack of adjacent columns twice, the second time mostly in cache; the threads
// that share columns meet in shared memory in between.
#pragma once

#include "assay/kernels/rowwise/rows.cuh"

namespace assay::detail {

// One thread's rows of a pack of columns.
template <class T, int Width>
struct ColumnWalk {
  static constexpr int in_flight = Width > 1 ? reduce_packs_per_step : single_rows_per_step;
  using Packs = Array<Pack<T, Width>, in_flight>;

  const T* in;
  Index in_step;
  Index count;

  // Calls `visit(packs, valid)` for each few rows.
  template <class Visit>
  ASSAY_DEVICE void for_each_step(Visit visit) const {
    const T* next = in;
    Index left = count;
    const auto take = [&](auto valid) {
      Packs packs{};
      ASSAY_UNROLL
      for (int step = 0; step < in_flight; ++step, next += in_step) {
        if (valid(step)) packs[step] = load_aligned<Width>(next);
      }
      visit(packs, valid);
    };
    ASSAY_NO_UNROLL
    for (; left >= in_flight; left -= in_flight) take(AllValid{});
    if (left > 0) take(SomeValid{0, static_cast<int>(left)});
  }
};

template <class T, int Width>
using ColumnTotals = Array<typename reducers::LogSumExp<T>::Accumulator, Width>;

template <class T, int Width>
ASSAY_DEVICE ColumnTotals<T, Width> fold_exponentials_down(const ColumnWalk<T, Width>& walk) {
  constexpr int rows = ColumnWalk<T, Width>::in_flight;
  const reducers::LogSumExp<T> reducer;
  ColumnTotals<T, Width> totals;
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column) totals[column] = reducer.identity();
  walk.for_each_step([&](const auto& packs, auto valid) {
    ASSAY_UNROLL
    for (int column = 0; column < Width; ++column) {
      Array<Computed<T>, rows> down;
      ASSAY_UNROLL
      for (int step = 0; step < rows; ++step) down[step] = widen(packs[step][column]);
      totals[column] = reducer.fold(totals[column], down, valid, {});
    }
  });
  return totals;
}

// Gives every thread the totals of all the threads that share its `lane`.
template <class T, int Width>
ASSAY_DEVICE void share_totals(ColumnTotals<T, Width>& totals, int lane, int lanes, int row_lane,
                               int row_lanes) {
  using Reducer = reducers::LogSumExp<T>;
  auto* const cells = reinterpret_cast<typename Reducer::Accumulator*>(dynamic_shared_memory());
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column) {
    if (row_lane < row_lanes) cells[(row_lane * Width + column) * lanes + lane] = totals[column];
  }
  __syncthreads();
  combine_down(Reducer{}, cells, row_lanes, Width * lanes);
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column) totals[column] = cells[column * lanes + lane];
  __syncthreads();  // the next tile overwrites the cells
}

template <class T, int Width>
ASSAY_DEVICE void write_softmax_down(const ColumnWalk<T, Width>& walk,
                                     const ColumnTotals<T, Width>& totals, T* out, Index out_step) {
  Array<Normaliser<T>, Width> normalisers;
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column)
    normalisers[column] = Normaliser<T>(totals[column]);
  walk.for_each_step([&](const auto& packs, auto valid) {
    ASSAY_UNROLL
    for (int step = 0; step < ColumnWalk<T, Width>::in_flight; ++step, out += out_step) {
      if (!valid(step)) break;
      Array<Computed<T>, Width> values;
      ASSAY_UNROLL
      for (int column = 0; column < Width; ++column)
        values[column] = normalisers[column](packs[step][column]);
      store_aligned(out, to_pack<T>(values));
    }
  });
}

// With a Width above 1, every pack of the input and the output is aligned.
template <class T, int Width>
__global__ void __launch_bounds__(max_block_threads, Width > 1 ? 3 : 4)
    softmax_columns(const __grid_constant__ Source<Widen, T> source,
                    const __grid_constant__ ReduceGeometry geometry,
                    const __grid_constant__ SoftmaxColumnsGeometry columns, SoftmaxPass pass) {
  await_previous_launch();
  using Accumulator = typename reducers::LogSumExp<T>::Accumulator;
  const auto lanes = static_cast<int>(columns.packs.tile);
  const int lane = thread_index() % lanes;
  const int row_lane = thread_index() / lanes;
  const auto row_lanes = static_cast<int>(columns.row_lanes.divisor);
  const Index splits = columns.rows.tiles;

  ASSAY_NO_UNROLL
  for (Index turn = blockIdx.x; turn < columns.packs.tiles * splits; turn += gridDim.x) {
    // What the last launch read last is still in cache.
    const Index tile = pass == SoftmaxPass::write ? columns.packs.tiles * splits - 1 - turn : turn;
    const auto [split, pack_tile] = divide(tile, columns.pack_tiles);
    const Index pack = pack_tile * lanes + lane;
    const bool exists = pack < columns.packs.extent && row_lane < row_lanes;
    const Index first_column = exists ? pack * Width : 0;
    const Range rows = tile_range(columns.rows, split);
    const Index left = exists ? rows.end - rows.begin - row_lane : 0;
    const auto start = advanced(start_of_row(source, geometry, first_column), source.operands, 0,
                                rows.begin + (left > 0 ? row_lane : 0));
    const ColumnWalk<T, Width> walk{
        source.template address<const T>(0, start[0]), row_lanes * source.operands[0].stride[0],
        left > 0 ? divide(left - 1, columns.row_lanes).quotient + 1 : 0};
    const auto partial = [&](int column) -> Accumulator* {
      return static_cast<Accumulator*>(geometry.workspace) + (first_column + column) * splits;
    };

    ColumnTotals<T, Width> totals;
    if (pass == SoftmaxPass::write) {
      ASSAY_UNROLL
      for (int column = 0; column < Width; ++column) totals[column] = *partial(column);
    } else {
      totals = fold_exponentials_down(walk);
      if (row_lanes > 1) share_totals<T>(totals, lane, lanes, row_lane, row_lanes);
    }
    if (pass != SoftmaxPass::totals) {
      write_softmax_down(walk, totals, source.template address<T>(1, start[1]),
                         row_lanes * source.operands[1].stride[0]);
    } else if (exists && row_lane == 0) {
      ASSAY_UNROLL
      for (int column = 0; column < Width; ++column) partial(column)[split] = totals[column];
    }
  }
}

}  // namespace assay::detail
