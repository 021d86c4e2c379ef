// The reducers that only floats have. Each makes one pass.
#pragma once

#include "assay/kernels/functors/reducers.cuh"

namespace assay::detail::reducers {

template <class Real>
ASSAY_DEVICE Real times(Real a, Real b) {
  return operations::Mul{}(a, b);
}

template <class T>
struct PlainSum {
  using Real = Computed<T>;
  using Accumulator = Real;
  using Result = T;

  [[nodiscard]] ASSAY_DEVICE Real identity() const { return 0; }
  [[nodiscard]] ASSAY_DEVICE Real combine(Real a, Real b) const { return operations::Add{}(a, b); }
};

template <class T>
struct Mean : PlainSum<T> {
  using Real = Computed<T>;

  [[nodiscard]] ASSAY_DEVICE Real lift(Real value, Index /*index*/) const { return value; }
  [[nodiscard]] ASSAY_DEVICE Real finish(Real total, Index count) const {
    return operations::Div{}(total, static_cast<Real>(count));
  }
};

template <class T>
struct Norm2 : PlainSum<T> {
  using Real = Computed<T>;

  [[nodiscard]] ASSAY_DEVICE Real lift(Real value, Index /*index*/) const {
    return times(value, value);
  }
  [[nodiscard]] ASSAY_DEVICE Real finish(Real total, Index /*count*/) const {
    return operations::Sqrt{}(total);
  }
};

// The pairwise update of Chan, Golub and LeVeque. Each part keeps its mean relative to one of its
// own elements, so errors scale with the spread of the data and not with its mean.
template <class T>
struct Var {
  using Real = Computed<T>;
  struct Accumulator {
    Real count;
    Real pivot;
    Real mean;  // less the pivot
    Real squared_deviations;
  };
  using Result = T;
  static constexpr bool joins_at_a_cost = true;

  double correction = 0;

  [[nodiscard]] ASSAY_DEVICE Accumulator identity() const { return {0, 0, 0, 0}; }
  [[nodiscard]] ASSAY_DEVICE Accumulator lift(Real value, Index /*index*/) const {
    return {1, value, 0, isfinite(value) ? Real{0} : not_a_number<Real>};
  }

  [[nodiscard]] ASSAY_DEVICE Accumulator combine(const Accumulator& a, const Accumulator& b) const {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const Real count = a.count + b.count;
    const Real gap = (b.pivot - a.pivot) + (b.mean - a.mean);
    const Real shift = times(gap, operations::Div{}(b.count, count));
    return {count, a.pivot, a.mean + shift,
            a.squared_deviations + b.squared_deviations + times(gap, times(shift, a.count))};
  }

  [[nodiscard]] ASSAY_DEVICE Real finish(const Accumulator& total, Index count) const {
    const double freedom = static_cast<double>(count) - correction;
    if (count == 0 || freedom <= 0) return not_a_number<Real>;
    return operations::Div{}(total.squared_deviations, static_cast<Real>(freedom));
  }

  // Two passes over a pack in registers need one division instead of one an element.
  template <int Width, class Valid>
  [[nodiscard]] ASSAY_DEVICE Accumulator fold(const Accumulator& total,
                                              const Array<Real, Width>& values, Valid valid,
                                              Indices /*indices*/) const {
    Accumulator pack = identity();
    ASSAY_UNROLL
    for (int element = Width - 1; element >= 0; --element) {
      if (valid(element)) pack = {pack.count + 1, values[element], 0, 0};
    }
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (valid(element)) pack.mean += values[element] - pack.pivot;
    }
    pack.mean = times(pack.mean, Real{1} / pack.count);
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (!valid(element)) continue;
      const Real deviation = (values[element] - pack.pivot) - pack.mean;
      pack.squared_deviations = operations::Fma{}(deviation, deviation, pack.squared_deviations);
    }
    return pack.count == 0 ? total : combine(total, pack);
  }
};

// The sum of exp(x - peak), rescaled whenever the peak rises.
template <class T>
struct LogSumExp {
  using Real = Computed<T>;
  struct Accumulator {
    Real peak;  // ignores NaN, which travels in the sum
    Real sum;
  };
  using Result = T;
  static constexpr bool joins_at_a_cost = true;

  [[nodiscard]] ASSAY_DEVICE Accumulator identity() const { return {lowest<Real>, 0}; }
  [[nodiscard]] ASSAY_DEVICE Accumulator lift(Real value, Index index) const {
    return fold(identity(), Array<Real, 1>{{value}}, AllValid{}, {index, 1});
  }
  [[nodiscard]] ASSAY_DEVICE Accumulator combine(const Accumulator& a, const Accumulator& b) const {
    const Real peak = fmax(a.peak, b.peak);
    return {peak, rescaled(a, peak) + rescaled(b, peak)};
  }
  [[nodiscard]] ASSAY_DEVICE Real finish(const Accumulator& total, Index /*count*/) const {
    return total.peak + operations::Log{}(total.sum);
  }

  template <int Width, class Valid>
  [[nodiscard]] ASSAY_DEVICE Accumulator fold(const Accumulator& total,
                                              const Array<Real, Width>& values, Valid valid,
                                              Indices /*indices*/) const {
    Real peak = total.peak;
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (valid(element)) peak = fmax(peak, values[element]);
    }
    const Real base = isfinite(peak) ? peak : Real{0};  // inf - inf would be NaN
    Real sum = 0;
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (valid(element)) sum += term(values[element] - base);
    }
    return {peak, rescaled(total, peak) + sum};
  }

  ASSAY_DEVICE static Real rescaled(const Accumulator& part, Real peak) {
    return times(part.sum, term(part.peak == peak ? Real{0} : part.peak - peak));
  }

 private:
  // The sum is at least 1, so terms below the normal range cannot show in it.
  ASSAY_DEVICE static Real term(Real exponent) {
    if constexpr (HalfFloat<T>) {
      return flushing_fast_exp(exponent);
    } else {
      return operations::Exp{}(exponent);
    }
  }
};

}  // namespace assay::detail::reducers
