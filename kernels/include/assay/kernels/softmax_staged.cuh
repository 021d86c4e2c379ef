// Softmax for a dense matrix whose rows fit in shared memory, so that each is read only once.
// Groups of lanes find each row's peak and sum; the block then writes the tile as one contiguous
// range.
#pragma once

#include "assay/kernels/softmax.cuh"
#include "assay/kernels/stage.cuh"

namespace assay::detail {

// The row is elements [begin, end) of `staged`, which starts on a pack boundary.
template <class T>
ASSAY_DEVICE typename reducers::LogSumExp<T>::Accumulator fold_staged_exponentials(
    const T* staged, int begin, int end, int lane, int lanes) {
  constexpr int width = pack_width<T>;
  const reducers::LogSumExp<T> reducer;
  auto total = reducer.identity();
  ASSAY_NO_UNROLL
  for (int at = (begin & -width) + lane * width; at < end; at += lanes * width) {
    const Pack<T, width> pack = load_aligned<width>(staged + at, false);
    Array<Computed<T>, width> values;
    ASSAY_UNROLL
    for (int index = 0; index < width; ++index) values[index] = widen(pack[index]);
    if (at < begin || at + width > end) {
      const SomeValid valid{begin - at, end - at};
      ASSAY_UNROLL
      for (int index = 0; index < width; ++index) {
        if (!valid(index)) values[index] = lowest<Computed<T>>;  // adds nothing
      }
    }
    total = reducer.fold(total, values, AllValid{}, {});
  }
  return total;
}

// Writes elements [begin, end) of `staged` to the same places of `out`. Rows are at least a pack
// long, so a pack has parts of two at most.
template <class T>
ASSAY_DEVICE void write_staged_softmax(const T* staged, int begin, int end, int length,
                                       const Normaliser<T>* normalisers, T* out) {
  constexpr int width = pack_width<T>;
  const int pack_step = block_threads() * width;
  const int rows_per_step = pack_step / length;
  const int last_row = (end - begin) / length - 1;
  int at = thread_index() * width;
  // The row of the pack's last element, and that element's place in it.
  int row = (at + width - 1 - begin) / length;
  int column = at + width - 1 - begin - row * length;
  ASSAY_NO_UNROLL
  for (; at < end; at += pack_step) {
    const Pack<T, width> pack = load_aligned<width>(staged + at, false);
    const Normaliser<T> earlier = normalisers[row > 0 ? row - 1 : 0];
    const Normaliser<T> later = normalisers[smaller(row, last_row)];
    Array<Computed<T>, width> values;
    ASSAY_UNROLL
    for (int index = 0; index < width; ++index) {
      values[index] = Normaliser<T>(column >= width - 1 - index ? later : earlier)(pack[index]);
    }
    const Pack<T, width> results = to_pack<T>(values);
    if (at >= begin && at + width <= end) {
      store_aligned(out + at, results);
    } else {
      ASSAY_UNROLL
      for (int index = 0; index < width; ++index) {
        if (at + index >= begin && at + index < end) out[at + index] = results[index];
      }
    }
    row += rows_per_step;
    column += pack_step - rows_per_step * length;
    if (column >= length) {
      column -= length;
      ++row;
    }
  }
}

// The input and the output are equally far from a pack boundary.
template <class T>
__global__ void __launch_bounds__(max_block_threads)
    softmax_staged(const __grid_constant__ Source<Widen, T> source,
                   const __grid_constant__ StagedSoftmaxGeometry geometry) {
  await_previous_launch();
  const reducers::LogSumExp<T> reducer;
  const int length = geometry.length;
  const int lanes = 1 << geometry.lanes_log2;
  const int lane = thread_index() & (lanes - 1);
  const T* const staged = reinterpret_cast<const T*>(dynamic_shared_memory());
  auto* const normalisers =
      reinterpret_cast<Normaliser<T>*>(dynamic_shared_memory() + geometry.statistics_offset);

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < geometry.rows.tiles; tile += gridDim.x) {
    const Range rows = tile_range(geometry.rows, tile);
    const auto count = static_cast<int>(rows.end - rows.begin);
    const Index first = rows.begin * length;
    const auto begin = static_cast<int>(stage_range(source.template address<const T>(0, first),
                                                    count * length, source.operands[0]) -
                                        staged);
    __syncthreads();
    ASSAY_NO_UNROLL
    for (int first_row = 0; first_row < count;
         first_row += block_threads() >> geometry.lanes_log2) {
      const int row = first_row + (thread_index() >> geometry.lanes_log2);
      auto total = reducer.identity();
      if (row < count) {
        total = fold_staged_exponentials(staged, begin + row * length, begin + (row + 1) * length,
                                         lane, lanes);
      }
      total = combine_group(reducer, total, lanes);
      if (row < count && lane == 0) normalisers[row] = Normaliser<T>(total);
    }
    __syncthreads();
    write_staged_softmax(staged, begin, begin + count * length, length, normalisers,
                         source.template address<T>(1, first - begin));
    __syncthreads();  // the next tile overwrites this one
  }
}

}  // namespace assay::detail
