// layer_norm and rms_norm, as functors of the row-wise family.
#pragma once

#include "assay/kernels/common/indexing.cuh"
#include "assay/kernels/common/memory.cuh"
#include "assay/kernels/functors/moments.cuh"
#include "assay/kernels/rowwise/arguments.hpp"

namespace assay::detail {

// An operand that the call does not have has no origin.
template <class T>
struct NormParameters {
  using Real = Computed<T>;

  Operand weight;
  Operand bias;
  Operand statistics[2];  // the mean and rstd
  Real epsilon;

  // `read(operand)` gives the elements in the columns of `values`.
  template <int Width, class Read>
  ASSAY_DEVICE void weigh(Array<Real, Width>& values, Read read) const {
    if (weight.origin == nullptr && bias.origin == nullptr) return;
    const Pack<T, Width> weights =
        weight.origin != nullptr ? read(weight) : repeated<Width>(convert<T>(Real{1}));
    if (bias.origin == nullptr) {
      ASSAY_UNROLL
      for (int index = 0; index < Width; ++index)
        values[index] = operations::Mul{}(values[index], widen(weights[index]));
      return;
    }
    const Pack<T, Width> biases = read(bias);
    ASSAY_UNROLL
    for (int index = 0; index < Width; ++index)
      values[index] = operations::Fma{}(values[index], widen(weights[index]), widen(biases[index]));
  }

  ASSAY_DEVICE void save(const ReduceGeometry& geometry, Index row, Real mean, Real rstd) const {
    if (statistics[0].origin == nullptr && statistics[1].origin == nullptr) return;
    const auto place = located(Offsets<2>{}, statistics, geometry.extents, geometry.first_kept,
                               geometry.extents.rank, row);
    if (statistics[0].origin != nullptr) static_cast<Real*>(statistics[0].origin)[place[0]] = mean;
    if (statistics[1].origin != nullptr) static_cast<Real*>(statistics[1].origin)[place[1]] = rstd;
  }
};

template <class T, class Reducer>
struct OverMoments {
  using Element = T;
  using Statistic = Reducer;
  using Total = typename Reducer::Accumulator;
  using Parameters = NormParameters<T>;
  using Real = Computed<T>;

  ASSAY_DEVICE static Total combine_lanes(const Total& own, int lanes) {
    return combine_group(Reducer{}, own, lanes);
  }

  ASSAY_DEVICE static Real rstd_of(const Total& row, Index length, const Parameters& parameters) {
    return operations::Rsqrt{}(
        operations::Add{}(Reducer{}.finish(row, length), parameters.epsilon));
  }
};

template <class T>
class LayerNorm : public OverMoments<T, reducers::Moments<T>> {
 public:
  using Real = Computed<T>;

  LayerNorm() = default;
  ASSAY_DEVICE LayerNorm(const typename LayerNorm::Total& row, Index length,
                         const NormParameters<T>& parameters)
      : mean_(operations::Div{}(row.sum, static_cast<Real>(length))),
        rstd_(LayerNorm::rstd_of(row, length, parameters)) {}

  ASSAY_DEVICE Real operator()(Real value) const {
    return operations::Mul{}(operations::Sub{}(value, mean_), rstd_);
  }

  ASSAY_DEVICE void save(const NormParameters<T>& parameters, const ReduceGeometry& geometry,
                         Index row) const {
    parameters.save(geometry, row, mean_, rstd_);
  }

 private:
  Real mean_;
  Real rstd_;
};

template <class T>
class RmsNorm : public OverMoments<T, reducers::MeanSquare<T>> {
 public:
  using Real = Computed<T>;

  RmsNorm() = default;
  ASSAY_DEVICE RmsNorm(Real row, Index length, const NormParameters<T>& parameters)
      : rstd_(RmsNorm::rstd_of(row, length, parameters)) {}

  ASSAY_DEVICE Real operator()(Real value) const { return operations::Mul{}(value, rstd_); }

  ASSAY_DEVICE void save(const NormParameters<T>& parameters, const ReduceGeometry& geometry,
                         Index row) const {
    parameters.save(geometry, row, 0, rstd_);
  }

 private:
  Real rstd_;
};

}  // namespace assay::detail
