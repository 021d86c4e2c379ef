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

  template <class Row>
  ASSAY_DEVICE static LogSoftmax replace_row(Row& row, NoParameters /*parameters*/) {
    const Real peak = row.total(lowest<Real>, HigherPeak{}, HigherPeak{});
    const Real sum = row.total(-Real{0}, operations::Add{}, [&](Real total, Real value) {
      return total + LogSoftmax::Statistic::term(value - peak);
    });
    const LogSoftmax function({peak, sum}, 0, {});
    row.replace(function);
    return function;
  }

 private:
  Real peak_;
  Real log_sum_;
};

}  // namespace assay::detail
