// The row-wise kernel for a dense matrix with rows of a few elements. A block reads many rows as
// one contiguous range into shared memory, each thread replaces whole rows there, and the block
// writes the range.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

// Weights would cost it a load for each element.
template <class Function>
concept ReplacesShortRows = !TakesWeights<Function>;

// Elements from `Least` on may be missing, and then count for nothing as -inf.
template <class Function, int Length, int Least = Length, class T>
ASSAY_DEVICE void replace_rows(T* staged, int rows, int length) {
  ASSAY_NO_UNROLL
  for (int each = thread_index(); each < rows; each += block_threads()) {
    T* const first = staged + each * (Least == Length ? Length : length);
    OwnRow<Computed<T>, Length> row;
    ASSAY_UNROLL
    for (int element = 0; element < Length; ++element) {
      row.values[element] = element < Least || element < length ? widen(first[element])
                                                                : Computed<T>{lowest<Computed<T>>};
    }
    Function::replace_row(row, {});
    ASSAY_UNROLL
    for (int element = 0; element < Length; ++element) {
      if (element < Least || element < length) first[element] = convert<T>(row.values[element]);
    }
  }
}

// The input and the output are equally far from a pack boundary.
template <class Function, bool IsPadded>
__global__ void __launch_bounds__(max_block_threads)
    rowwise_short(const __grid_constant__ RowSource<Function> source,
                  const __grid_constant__ ShortRowwiseGeometry geometry) {
  await_previous_launch();
  using T = typename Function::Element;
  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < geometry.rows.tiles; tile += gridDim.x) {
    const Range rows = tile_range(geometry.rows, tile);
    const auto row_count = static_cast<int>(rows.end - rows.begin);
    const int count = row_count * geometry.length;
    const Index first = rows.begin * geometry.length;
    const T* const in = source.template address<const T>(0, first);
    T* const staged = start_staging_range(in, count, source.operands[0]);
    read_ahead(in, count, source.operands[0]);
    await_copies();
    __syncthreads();
    // A row stays in registers only if its length is known when compiling.
    if constexpr (IsPadded) {
      constexpr int step = rowwise_padding_step;
      with_constant<longest_short_rowwise / step + 2, longest_padded_rowwise / step>(
          (geometry.length + step - 1) / step, [&](auto steps) {
            constexpr int length = decltype(steps)::value * step;
            replace_rows<Function, length, length - step + 1>(staged, row_count, geometry.length);
          });
    } else {
      with_constant<1, longest_short_rowwise>(geometry.length, [&](auto known) {
        replace_rows<Function, decltype(known)::value>(staged, row_count, geometry.length);
      });
    }
    __syncthreads();
    write_staged_range(source.template address<T>(1, first), count,
                       [&](int at) { return staged + at; });
    __syncthreads();  // the next tile overwrites this one
  }
}

}  // namespace assay::detail
