// The row-wise kernel for dense rows of a few elements, or such columns of small dense matrices. A
// block reads many as one contiguous range into shared memory, each thread replaces whole ones
// there, and the block writes the range.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

// Weights would cost it a load for each element.
template <class Function>
concept ReplacesShortRows = !TakesWeights<Function>;

// A row stays in registers only if its length is known when compiling. Calls `use` with the most
// and the least that it may be.
template <bool IsPadded, class Use>
ASSAY_DEVICE void with_short_length(int length, Use use) {
  constexpr int step = IsPadded ? rowwise_padding_step : 1;
  with_constant<IsPadded ? longest_short_rowwise / step + 1 : 1,
                (IsPadded ? longest_padded_rowwise : longest_short_rowwise) / step>(
      (length + step - 1) / step, [&](auto steps) {
        constexpr int most = decltype(steps)::value * step;
        use.template operator()<most, most - step + 1>();
      });
}

// Elements from `Least` on may be missing, and then count for nothing as -inf.
template <class Function, int Length, int Least, bool AreMatrices, class T>
ASSAY_DEVICE void replace_rows(T* staged, int rows, int length, const Divider& width) {
  const int step = AreMatrices ? static_cast<int>(width.divisor) : 1;
  ASSAY_NO_UNROLL
  for (int each = thread_index(); each < rows; each += block_threads()) {
    const int column = AreMatrices ? divide_narrow(each, width).remainder : 0;
    T* const first = staged + (each - column) * (Least == Length ? Length : length) + column;
    OwnRow<Computed<T>, Length> row;
    ASSAY_UNROLL
    for (int element = 0; element < Length; ++element) {
      row.values[element] = element < Least || element < length ? widen(first[element * step])
                                                                : Computed<T>{lowest<Computed<T>>};
    }
    Function::replace_row(row, {});
    ASSAY_UNROLL
    for (int element = 0; element < Length; ++element) {
      if (element < Least || element < length)
        first[element * step] = convert<T>(row.values[element]);
    }
  }
}

// The input and the output are equally far from a pack boundary.
template <class Function, bool IsPadded, bool AreMatrices>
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
    with_short_length<IsPadded>(geometry.length, [&]<int Length, int Least>() {
      replace_rows<Function, Length, Least, AreMatrices>(staged, row_count, geometry.length,
                                                         geometry.width);
    });
    __syncthreads();
    write_staged_range(source.template address<T>(1, first), count,
                       [&](int at) { return staged + at; });
    __syncthreads();  // the next tile overwrites this one
  }
}

}  // namespace assay::detail
