// The statistics of the norms. Every rounding is spelled out, so that two kernels that fold in one
// order give the same bits.
#pragma once

#include "assay/kernels/common/group.cuh"
#include "assay/kernels/functors/statistics.cuh"

namespace assay::detail::reducers {

template <class T>
struct MeanSquare {
  using Real = Computed<T>;
  using Accumulator = Real;
  using Result = T;

  [[nodiscard]] ASSAY_DEVICE Real identity() const { return 0; }
  [[nodiscard]] ASSAY_DEVICE Real combine(Real a, Real b) const { return operations::Add{}(a, b); }
  [[nodiscard]] ASSAY_DEVICE Real finish(Real total, Index count) const {
    return mean_of_sum(total, static_cast<Real>(count));
  }

  template <int Width, class Valid>
  [[nodiscard]] ASSAY_DEVICE Real fold(Real total, const Array<Real, Width>& values, Valid valid,
                                       Indices /*indices*/) const {
    Real squares = 0;
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (valid(element)) squares = operations::Fma{}(values[element], values[element], squares);
    }
    return combine(total, squares);
  }
};

// The sum, and the squared deviations from the mean. It costs half of what Var does: a norm
// subtracts the rounded mean anyway, so a pivot would gain it nothing.
template <class T>
struct Moments {
  using Real = Computed<T>;
  struct Accumulator {
    Real count;
    Real sum;
    Real deviations;
  };
  using Result = T;
  static constexpr bool joins_at_a_cost = true;

  [[nodiscard]] ASSAY_DEVICE Accumulator identity() const { return {}; }

  [[nodiscard]] ASSAY_DEVICE Accumulator combine(const Accumulator& a, const Accumulator& b) const {
    const Real count = plus(a.count, b.count);
    return {count, plus(a.sum, b.sum),
            with_gap(plus(a.deviations, b.deviations), a, b, times(a.count, b.count), count)};
  }

  // The lanes agree on their mean first, and so divide once and not at every level.
  [[nodiscard]] ASSAY_DEVICE Accumulator combine_in_warp(const Accumulator& own, int lanes) const {
    Accumulator all = own;
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
      all.count = plus(all.count, exchange_with_lane(all.count, distance));
      all.sum = plus(all.sum, exchange_with_lane(all.sum, distance));
    }
    all.deviations = with_gap(own.deviations, own, all, times(own.count, all.count), all.count);
    for (int distance = lanes / 2; distance > 0; distance /= 2)
      all.deviations = plus(all.deviations, exchange_with_lane(all.deviations, distance));
    return all;
  }

  [[nodiscard]] ASSAY_DEVICE Real finish(const Accumulator& total, Index count) const {
    return mean_of_sum(total.deviations, static_cast<Real>(count));
  }

  template <int Width, class Valid>
  [[nodiscard]] ASSAY_DEVICE Accumulator fold(const Accumulator& total,
                                              const Array<Real, Width>& values, Valid valid,
                                              Indices /*indices*/) const {
    Accumulator pack{0, -Real{0}, 0};
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (valid(element)) pack = {pack.count + 1, plus(pack.sum, values[element]), 0};
    }
    const Real mean = times(pack.sum, Real{1} / pack.count);
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      const Real deviation = plus(values[element], -mean);
      if (valid(element))
        pack.deviations = operations::Fma{}(deviation, deviation, pack.deviations);
    }
    return combine(total, pack);
  }

 private:
  ASSAY_DEVICE static Real plus(Real a, Real b) { return operations::Add{}(a, b); }

  // Adds the squared gap between two means, times `counts` / `count`; `counts` is the product of
  // theirs. Sums in place of means take one division, and stay exact on exact data.
  ASSAY_DEVICE static Real with_gap(Real deviations, const Accumulator& a, const Accumulator& b,
                                    Real counts, Real count) {
    const Real gap = plus(times(b.sum, a.count), -times(a.sum, b.count));
    const Real divisor = fmax(times(counts, count), Real{1});
    if constexpr (std::is_same_v<Real, float>) {
      return operations::Fma{}(__fdividef(gap, divisor), gap, deviations);
    } else {
      return operations::Fma{}(gap / divisor, gap, deviations);
    }
  }
};

}  // namespace assay::detail::reducers
