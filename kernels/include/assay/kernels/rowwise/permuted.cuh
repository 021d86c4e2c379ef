// A row-wise operation whose output lies in another order than its input, as a reduction and then a
// map. Between them the workspace holds each row's functor, which the map reads as two numbers.
#pragma once

#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

template <class Function>
concept MapsPermutedRows = !TakesWeights<Function>;

template <class Function>
struct FunctorOfRow : Function::Statistic {
  using Result = Function;

  [[nodiscard]] ASSAY_DEVICE Function finish(const typename Function::Total& total,
                                             Index length) const {
    return {total, length, {}};
  }
};

template <class Function, class T = typename Function::Element>
struct AppliedFunctor {
  static constexpr bool takes_any_element = true;

  ASSAY_DEVICE Computed<T> operator()(T element, Computed<T> first, Computed<T> second) const {
    return reinterpret_bits<Function>(Array<Computed<T>, 2>{{first, second}})(widen(element));
  }
};

template <class Function, class T = typename Function::Element>
using PermutedSource = Source<AppliedFunctor<Function>, T, Computed<T>, Computed<T>>;

}  // namespace assay::detail
