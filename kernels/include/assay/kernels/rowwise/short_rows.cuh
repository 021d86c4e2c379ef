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

template <class Function, int Length, class T>
ASSAY_DEVICE void replace_row(T* staged) {
  OwnRow<Computed<T>, Length> row;
  ASSAY_UNROLL
  for (int element = 0; element < Length; ++element) row.values[element] = widen(staged[element]);
  Function::replace_row(row, {});
  ASSAY_UNROLL
  for (int element = 0; element < Length; ++element)
    staged[element] = convert<T>(row.values[element]);
}

// The input and the output are equally far from a pack boundary.
template <class Function>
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
    with_constant<1, longest_short_rowwise>(geometry.length, [&](auto known) {
      constexpr int length = decltype(known)::value;
      ASSAY_NO_UNROLL
      for (int row = thread_index(); row < row_count; row += block_threads())
        replace_row<Function, length>(staged + row * length);
    });
    __syncthreads();
    write_staged_range(source.template address<T>(1, first), count,
                       [&](int at) { return staged + at; });
    __syncthreads();  // the next tile overwrites this one
  }
}

}  // namespace assay::detail
