// The row-wise kernel for a dense matrix with rows of a few elements. A block reads many rows as
// one contiguous range into shared memory, each thread replaces whole rows there, and the block
// writes the range.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

template <class Function>
concept ReplacesShortRows = requires(Array<typename Function::Real, 1>& row) {
  Function::replace_row(row);
};

template <class Function, int Length, class T>
ASSAY_DEVICE void replace_row(T* row) {
  Array<Computed<T>, Length> values;
  ASSAY_UNROLL
  for (int element = 0; element < Length; ++element) values[element] = widen(row[element]);
  Function::replace_row(values);
  ASSAY_UNROLL
  for (int element = 0; element < Length; ++element) row[element] = convert<T>(values[element]);
}

// Finds the length by bisection, since a row stays in registers only if it is known when compiling.
template <class Function, int Shortest, int Longest, class T>
ASSAY_DEVICE void replace_rows(T* staged, int rows, int length) {
  if constexpr (Shortest == Longest) {
    ASSAY_NO_UNROLL
    for (int row = thread_index(); row < rows; row += block_threads()) {
      replace_row<Function, Longest>(staged + row * Longest);
    }
  } else if (constexpr int middle = (Shortest + Longest) / 2; length <= middle) {
    replace_rows<Function, Shortest, middle>(staged, rows, length);
  } else {
    replace_rows<Function, middle + 1, Longest>(staged, rows, length);
  }
}

// The input and the output are equally far from a pack boundary.
template <class Function>
__global__ void __launch_bounds__(max_block_threads)
    rowwise_short(const __grid_constant__ RowSource<Function> source,
                  const __grid_constant__ ShortRowwiseGeometry geometry) {
  await_previous_launch();
  using T = typename Function::Element;
  constexpr int width = pack_width<T>;
  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < geometry.rows.tiles; tile += gridDim.x) {
    const Range rows = tile_range(geometry.rows, tile);
    const auto row_count = static_cast<int>(rows.end - rows.begin);
    const int count = row_count * geometry.length;
    const Index first = rows.begin * geometry.length;
    T* const staged =
        stage_range(source.template address<const T>(0, first), count, source.operands[0]);
    __syncthreads();
    replace_rows<Function, 1, longest_short_rowwise>(staged, row_count, geometry.length);
    __syncthreads();

    T* const out = source.template address<T>(1, first);
    ASSAY_NO_UNROLL
    for (int at = thread_index() * width - misalignment<width>(out); at < count;
         at += block_threads() * width) {
      const Pack<T, width> pack = load_aligned<width>(staged + at);
      if (at >= 0 && at + width <= count) {
        store_aligned(out + at, pack);
      } else {
        store_some(out + at, pack, SomeValid{-at, count - at});
      }
    }
    __syncthreads();  // the next tile overwrites this one
  }
}

}  // namespace assay::detail
