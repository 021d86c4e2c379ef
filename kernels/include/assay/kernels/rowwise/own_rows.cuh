// The row-wise kernel that gives a thread whole rows of a few elements, with any strides.
#pragma once

#include "assay/kernels/rowwise/short_rows.cuh"

namespace assay::detail {

template <int Length>
inline constexpr int own_rows = own_rows_for(Length);

// Elements from `Least` on may be missing, and then count for nothing as -inf.
template <class Function, int Length, int Least>
ASSAY_DEVICE void replace_own_rows(const RowSource<Function>& source, const Extents& extents,
                                   const OwnRowwiseGeometry& rows, int tile) {
  using T = typename Function::Element;
  constexpr int count = own_rows<Length>;
  const int first = tile * block_threads() * count + thread_index();
  Array<int, count> positions;
  ASSAY_UNROLL
  for (int each = 0; each < count; ++each) positions[each] = first + each * block_threads();
  Offsets<2> starts[count] = {};
  locate_narrow(starts, source.operands, extents, 1, extents.rank, positions);
  const auto for_each_element = [&](int each, int operand, auto visit) {
    if (positions[each] >= rows.count) return;
    T* const start = source.template address<T>(operand, starts[each][operand]);
    ASSAY_UNROLL
    for (int element = 0; element < Length; ++element) {
      if (element < Least || element < rows.length)
        visit(element, moved_by_bytes(start, element, rows.step_bytes[operand]));
    }
  };

  // Behind a test, or ptxas would move it above the work so far.
  if (first < rows.count) await_previous_launch();
  T loaded[count][Length] = {};
  ASSAY_UNROLL
  for (int each = 0; each < count; ++each)
    for_each_element(each, 0, [&](int element, T* at) { loaded[each][element] = load(at); });
  ASSAY_UNROLL
  for (int each = 0; each < count; ++each) {
    OwnRow<Computed<T>, Length> row;
    ASSAY_UNROLL
    for (int element = 0; element < Length; ++element) {
      row.values[element] = element < Least || element < rows.length
                                ? widen(loaded[each][element])
                                : Computed<T>{lowest<Computed<T>>};
    }
    Function::replace_row(row, {});
    for_each_element(each, 1, [&](int element, T* at) { *at = convert<T>(row.values[element]); });
  }
}

// The extents are narrow, and so are the bytes between a row's elements.
template <class Function, bool IsPadded>
__global__ void __launch_bounds__(max_block_threads)
    rowwise_own(const __grid_constant__ RowSource<Function> source,
                const __grid_constant__ Extents extents,
                const __grid_constant__ OwnRowwiseGeometry rows) {
  with_short_length<IsPadded>(rows.length, [&]<int Length, int Least>() {
    ASSAY_NO_UNROLL
    for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(rows.tiles); tile += gridDim.x)
      replace_own_rows<Function, Length, Least>(source, extents, rows, static_cast<int>(tile));
  });
}

}  // namespace assay::detail
