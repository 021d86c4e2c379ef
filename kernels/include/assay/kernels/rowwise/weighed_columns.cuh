// Applying a functor with weights to a tile of staged rows. A thread stays in the same columns, and
// so reads its weights once.
#pragma once

#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

// In place.
template <class Function, class T>
ASSAY_DEVICE void replace_down_columns(T* staged, int rows, const StagedRowwiseGeometry& geometry,
                                       const Function* functions,
                                       const ParametersOf<Function>& parameters) {
  const auto lanes = static_cast<int>(geometry.column_lanes.divisor);
  const auto [group, lane] = divide_narrow(thread_index(), geometry.column_lanes);
  if (group >= geometry.row_step) return;
  ASSAY_NO_UNROLL
  for (int column = lane; column < geometry.length; column += lanes) {
    const auto weights = weights_in<T, 1>(parameters, column);
    // Several at a time, since the compiler cannot move a load above a store itself.
    const auto replace = [&]<int Rows>(int top) {
      T* const cell = staged + top * geometry.length + column;
      Array<Computed<T>, Rows> values;
      ASSAY_UNROLL
      for (int row = 0; row < Rows; ++row) {
        const Function function = functions[top + row];
        const Array<Computed<T>, 1> value{{function(widen(cell[row * geometry.length]))}};
        values[row] = parameters.weighed(value, weights)[0];
      }
      ASSAY_UNROLL
      for (int row = 0; row < Rows; ++row) cell[row * geometry.length] = convert<T>(values[row]);
    };
    constexpr int batch = 8;
    int top = group * batch;
    ASSAY_NO_UNROLL
    for (; top + batch <= rows; top += geometry.row_step * batch)
      replace.template operator()<batch>(top);
    ASSAY_NO_UNROLL
    for (; top < rows; ++top) replace.template operator()<1>(top);
  }
}

}  // namespace assay::detail
