// From a row's elements to its results, for every row-wise kernel.
#pragma once

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/functors/reducers.cuh"
#include "assay/kernels/rowwise/arguments.hpp"

namespace assay::detail {

template <class Function>
using RowSource = Source<Widen, typename Function::Element>;

template <class Function>
using ParametersOf = typename Function::Parameters;

// The whole pack at `address`, at any alignment.
template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> load_unaligned(const T* address, const Operand& operand) {
  return misalignment<Width>(address) == 0 ? load_aligned<Width>(address)
                                           : fetch<Width>(address, operand, AllValid{}).realigned();
}

template <class T>
ASSAY_DEVICE T in_column(const Operand& along_row, Index column) {
  return load(static_cast<const T*>(along_row.origin) + column * along_row.stride[0]);
}

// Of a pack that starts at `column`. Weights are contiguous, and `Aligned` as the pack is.
template <bool Aligned = false, class Function, class T, int Width>
ASSAY_DEVICE Pack<T, Width> applied(const Function function,
                                    const ParametersOf<Function>& parameters,
                                    const Pack<T, Width>& pack, Index column) {
  Array<Computed<T>, Width> values = widened(pack);
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) values[index] = function(values[index]);
  parameters.weigh(values, [&](const Operand& along_row) {
    const T* const first = static_cast<const T*>(along_row.origin) + column;
    return Aligned ? load_aligned<Width>(first) : load_unaligned<Width>(first, along_row);
  });
  return to_pack<T>(values);
}

template <class Function, class T = typename Function::Element>
ASSAY_DEVICE T applied_to_one(const Function& function, const ParametersOf<Function>& parameters,
                              T element, Index column) {
  Array<Computed<T>, 1> value{{function(widen(element))}};
  parameters.weigh(
      value, [&](const Operand& along_row) { return Pack<T, 1>{in_column<T>(along_row, column)}; });
  return convert<T>(value[0]);
}

}  // namespace assay::detail
