// layer_norm and rms_norm, as functors of the row-wise family.
#pragma once

#include "assay/kernels/functors/moments.cuh"
#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

// An operand that the call does not have has no origin.
template <class T>
struct NormParameters {
  using Real = Computed<T>;

  Operand weight;
  Operand bias;
  Operand statistics[2];  // the mean and rstd
  Real epsilon;

  template <class Pack>
  struct Weights {
    Pack factors;
    Pack terms;
  };

  // `read(operand)` gives a pack of its elements. Reading is a step of its own so that it can start
  // early.
  template <int Width, class Read>
  [[nodiscard]] ASSAY_DEVICE Weights<Pack<T, Width>> weights(Read read) const {
    return {weight.origin != nullptr ? read(weight) : repeated<Width>(convert<T>(Real{1})),
            bias.origin != nullptr ? read(bias) : repeated<Width>(convert<T>(-Real{0}))};
  }

  // With no bias it adds -0, which changes nothing.
  template <int Width>
  [[nodiscard]] ASSAY_DEVICE Array<Real, Width> weighed(Array<Real, Width> values,
                                                        const Weights<Pack<T, Width>>& by) const {
    ASSAY_UNROLL
    for (int index = 0; index < Width; ++index)
      values[index] =
          operations::Fma{}(values[index], widen(by.factors[index]), widen(by.terms[index]));
    return values;
  }

  // The same bits. The branch saves widening terms that are used once.
  template <int Width>
  ASSAY_DEVICE void weigh(Array<Real, Width>& values, const Weights<Pack<T, Width>>& by) const {
    if (bias.origin != nullptr) {
      values = weighed(values, by);
    } else {
      ASSAY_UNROLL
      for (int index = 0; index < Width; ++index)
        values[index] = operations::Mul{}(values[index], widen(by.factors[index]));
    }
  }

  // The same bits again, with no branch or stand-in for each pack. Calls `use(weigh)`, and
  // `weigh(values, read)` reads only the operands that the call has.
  template <class Use>
  ASSAY_DEVICE void with_weighing(Use use) const {
    const auto by = [&](auto operation, const auto&... operands) {
      use([&]<int Width>(Array<Real, Width>& values, [[maybe_unused]] auto read) {
        [&](const auto&... packs) {
          ASSAY_UNROLL
          for (int index = 0; index < Width; ++index)
            values[index] = operation(values[index], widen(packs[index])...);
        }(read(operands)...);
      });
    };
    if (weight.origin == nullptr) {
      bias.origin == nullptr ? by(Widen{}) : by(operations::Add{}, bias);
    } else {
      bias.origin == nullptr ? by(operations::Mul{}, weight) : by(operations::Fma{}, weight, bias);
    }
  }

  ASSAY_DEVICE void save(const ReduceGeometry& geometry, Index row, Real mean, Real rstd) const {
    if (statistics[0].origin == nullptr && statistics[1].origin == nullptr) return;
    const auto place = row_offsets(statistics, geometry, row);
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

  ASSAY_DEVICE static Real rstd_of(Real mean_square, const Parameters& parameters) {
    return operations::Rsqrt{}(operations::Add{}(mean_square, parameters.epsilon));
  }

  ASSAY_DEVICE static Real rstd_of(const Total& row, Index length, const Parameters& parameters) {
    return rstd_of(Reducer{}.finish(row, length), parameters);
  }

  // Divides a row in registers by the root of its mean square, and returns the factor.
  template <class Row>
  ASSAY_DEVICE static Real normalise(Row& row, const Parameters& parameters) {
    const Real squares = row.total(-Real{0}, operations::Add{}, [](Real total, Real value) {
      return operations::Fma{}(value, value, total);
    });
    const Real rstd = rstd_of(reducers::mean_of_sum(squares, row.length), parameters);
    row.replace([&](Real value) { return operations::Mul{}(value, rstd); });
    return rstd;
  }
};

template <class T>
class alignas(2 * sizeof(Computed<T>)) LayerNorm : public OverMoments<T, reducers::Moments<T>> {
 public:
  using Real = Computed<T>;

  LayerNorm() = default;
  ASSAY_DEVICE LayerNorm(const typename LayerNorm::Total& row, Index length,
                         const NormParameters<T>& parameters)
      : mean_(reducers::mean_of_sum(row.sum, static_cast<Real>(length))),
        rstd_(LayerNorm::rstd_of(row, length, parameters)) {}

  ASSAY_DEVICE Real operator()(Real value) const {
    return operations::Mul{}(operations::Sub{}(value, mean_), rstd_);
  }

  ASSAY_DEVICE void save(const NormParameters<T>& parameters, const ReduceGeometry& geometry,
                         Index row) const {
    parameters.save(geometry, row, mean_, rstd_);
  }

  template <class Row>
  ASSAY_DEVICE static LayerNorm replace_row(Row& row, const NormParameters<T>& parameters) {
    LayerNorm function;
    function.mean_ = reducers::mean_of_sum(
        row.total(-Real{0}, operations::Add{}, operations::Add{}), row.length);
    row.replace([&](Real value) { return operations::Sub{}(value, function.mean_); });
    function.rstd_ = LayerNorm::normalise(row, parameters);
    return function;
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

  template <class Row>
  ASSAY_DEVICE static RmsNorm replace_row(Row& row, const NormParameters<T>& parameters) {
    RmsNorm function;
    function.rstd_ = RmsNorm::normalise(row, parameters);
    return function;
  }

 private:
  Real rstd_;
};

}  // namespace assay::detail
