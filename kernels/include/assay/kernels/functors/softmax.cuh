// The functors of the row-wise family. A row is first reduced, and each element is then replaced by
// a function of itself and of its row's total. A functor has
//   Element, Statistic         the stored type, and the reducer
//   Parameters                 the rest of a call: weights(read) and then weigh(values, weights),
//                              or with_weighing(use) for both
//   combine_lanes(own, lanes)  as combine_group
//   a constructor              from the row's total, its length and the parameters
//   a call operator            for one value
//   save(parameters, ...)      which one thread calls for each row
//   replace_row(row, ...)      which does all but the weighing for a row in registers
// Such a row has a `length`, replace(function), and total(identity, operation, add).
#pragma once

#include "assay/kernels/common/group.cuh"
#include "assay/kernels/functors/exponentials.cuh"
#include "assay/kernels/rowwise/arguments.hpp"

namespace assay::detail {

using reducers::HigherPeak;

struct NoParameters {
  template <int Width, class Read>
  [[nodiscard]] ASSAY_DEVICE NoParameters weights(Read /*read*/) const {
    return {};
  }
  template <class Values>
  ASSAY_DEVICE void weigh(Values& /*values*/, NoParameters /*weights*/) const {}
  template <class Use>
  ASSAY_DEVICE void with_weighing(Use use) const {
    use([](auto& /*values*/, auto /*read*/) {});
  }
};

// What the functors share whose statistic is the row's sum of exponentials.
template <class T>
struct OverExponentials {
  using Element = T;
  using Statistic = reducers::LogSumExp<T>;
  using Total = typename Statistic::Accumulator;
  using Parameters = NoParameters;
  using Real = Computed<T>;

  ASSAY_DEVICE void save(NoParameters /*parameters*/, const ReduceGeometry& /*geometry*/,
                         Index /*row*/) const {}

  // The lanes agree on their peak first, and so rescale once and not at every level.
  ASSAY_DEVICE static Total combine_lanes(const Total& own, int lanes) {
    const Real peak = combine_group(Combining<HigherPeak>{}, own.peak, lanes);
    return {peak,
            combine_group(Combining<operations::Add>{}, Statistic::rescaled(own, peak), lanes)};
  }
};

template <class T>
class Softmax : public OverExponentials<T> {
 public:
  using Real = Computed<T>;

  Softmax() = default;
  ASSAY_DEVICE Softmax(const typename Softmax::Total& row, Index /*length*/,
                       NoParameters /*parameters*/)
      : peak_(row.peak),
        scale_(isfinite(row.peak) ? operations::Div{}(1 / term_factor, row.sum)
                                  : not_a_number<Real>) {}

  ASSAY_DEVICE Real operator()(Real value) const {
    return operations::Mul{}(exponential(value - peak_), scale_);
  }

  // An infinite peak gives a term of NaN, and with it the whole row.
  template <class Row>
  ASSAY_DEVICE static Softmax replace_row(Row& row, NoParameters /*parameters*/) {
    const Real peak = row.total(lowest<Real>, HigherPeak{}, HigherPeak{});
    row.replace([&](Real value) { return exponential(value - peak); });
    const Real scale =
        operations::Div{}(Real{1}, row.total(-Real{0}, operations::Add{}, operations::Add{}));
    row.replace([&](Real term) { return operations::Mul{}(term, scale); });
    return {};
  }

 private:
  // bf16 has seven bits below float's normal range. Its terms are raised by eight, and so need no
  // instructions for subnormals.
  static constexpr int raised_bits = std::is_same_v<T, __nv_bfloat16> ? 8 : 0;
  static constexpr Real term_factor = 1 << raised_bits;

  // Times `term_factor`.
  ASSAY_DEVICE static Real exponential(Real exponent) {
    if constexpr (HalfFloat<T>) {
      return flushing_fast_exp<raised_bits>(exponent);
    } else if constexpr (std::is_same_v<T, float>) {
      return operations::Exp{}(exponent);
    } else {
      return reducers::decay<true>(exponent);
    }
  }

  Real peak_;
  Real scale_;
};

}  // namespace assay::detail
