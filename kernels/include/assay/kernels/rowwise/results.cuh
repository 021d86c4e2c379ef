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

template <class Function>
concept TakesWeights = !std::is_empty_v<ParametersOf<Function>>;

// A row in one thread's registers.
template <class Real, int Length>
struct OwnRow {
  Array<Real, Length> values;

  template <class Replace>
  ASSAY_DEVICE void replace(Replace replacement) {
    ASSAY_UNROLL
    for (Real& value : values.items) value = replacement(value);
  }

  template <class Operation, class Add>
  [[nodiscard]] ASSAY_DEVICE Real total(Real identity, Operation /*operation*/, Add add) const {
    ASSAY_UNROLL
    for (const Real value : values.items) identity = add(identity, value);
    return identity;
  }
};

// Rows that lie one stride apart are the usual case, and need no loop.
template <int Count>
ASSAY_DEVICE Offsets<Count> row_offsets(const Operand (&operands)[Count],
                                        const ReduceGeometry& geometry, Index row) {
  return geometry.extents.rank == 2
             ? advanced(Offsets<Count>{}, operands, 1, row)
             : located(Offsets<Count>{}, operands, geometry.extents, 1, geometry.extents.rank, row);
}

template <class T>
ASSAY_DEVICE T in_column(const Operand& along_row, Index column) {
  return load(static_cast<const T*>(along_row.origin) + column * along_row.stride[0]);
}

// For the pack that starts at `column`. Weights are contiguous, and `Aligned` if each such pack is.
template <class T, bool Aligned = false, class Parameters>
ASSAY_DEVICE auto weights_at(const Parameters& parameters, Index column) {
  constexpr int width = pack_width<T>;
  return parameters.template weights<width>([&](const Operand& along_row) {
    const T* const first = static_cast<const T*>(along_row.origin) + column;
    return Aligned ? load_aligned<width>(first) : load_unaligned<width>(first, along_row);
  });
}

template <class T, class Parameters>
ASSAY_DEVICE bool are_weights_aligned(const Parameters& parameters, Index column) {
  bool aligned = true;
  static_cast<void>(parameters.template weights<1>([&](const Operand& along_row) {
    aligned = aligned &&
              misalignment<pack_width<T>>(static_cast<const T*>(along_row.origin) + column) == 0;
    return Pack<T, 1>{};
  }));
  return aligned;
}

// For `Width` elements in one column.
template <class T, int Width, class Parameters>
ASSAY_DEVICE auto weights_in(const Parameters& parameters, Index column) {
  return parameters.template weights<Width>(
      [&](const Operand& along_row) { return repeated<Width>(in_column<T>(along_row, column)); });
}

template <class Function, class T, int Width, class Weights>
ASSAY_DEVICE Pack<T, Width> applied(const Function function,
                                    const ParametersOf<Function>& parameters,
                                    const Pack<T, Width>& pack, const Weights& weights) {
  Array<Computed<T>, Width> values = widened(pack);
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) values[index] = function(values[index]);
  parameters.weigh(values, weights);
  return to_pack<T>(values);
}

template <class Function, class T = typename Function::Element>
ASSAY_DEVICE T applied_to_one(const Function& function, const ParametersOf<Function>& parameters,
                              T element, Index column) {
  return applied(function, parameters, Pack<T, 1>{element},
                 weights_in<T, 1>(parameters, column))[0];
}

}  // namespace assay::detail
