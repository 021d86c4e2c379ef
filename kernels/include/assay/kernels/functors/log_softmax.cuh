// The logarithm of softmax, as a functor of the row-wise family.
#pragma once

#include "assay/kernels/functors/softmax.cuh"

namespace assay::detail {

template <class T>
class LogSoftmax : public OverExponentials<T> {
 public:
  using Real = Computed<T>;

  LogSoftmax() = default;
  ASSAY_DEVICE LogSoftmax(const typename LogSoftmax::Total& row, Index /*length*/,
                          NoParameters /*parameters*/)
      : peak_(row.peak),
        log_sum_(isfinite(row.peak) ? operations::Log{}(row.sum) : not_a_number<Real>) {}

  // In two steps, because a large peak would swallow the logarithm.
  ASSAY_DEVICE Real operator()(Real value) const { return (value - peak_) - log_sum_; }

  template <int Length>
  ASSAY_DEVICE static void replace_row(Array<Real, Length>& values) {
    const typename LogSoftmax::Statistic reducer;
    const LogSoftmax function(reducer.fold(reducer.identity(), values, AllValid{}, {}), Length, {});
    ASSAY_UNROLL
    for (int element = 0; element < Length; ++element) values[element] = function(values[element]);
  }

 private:
  Real peak_;
  Real log_sum_;
};

}  // namespace assay::detail
