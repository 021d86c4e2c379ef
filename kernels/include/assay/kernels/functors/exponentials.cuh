// Sums of exponentials.
#pragma once

#include "assay/kernels/functors/statistics.cuh"

namespace assay::detail::reducers {

ASSAY_DEVICE float decay(float exponent) { return operations::Exp{}(exponent); }

// exp of a number that is not positive, within 1 ulp; anything positive gives 1. CUDA's own has a
// branch, which keeps nvcc from interleaving the long chains of several.
ASSAY_DEVICE double decay(double exponent) {
  constexpr double gives_zero = -746;
  constexpr double rounder = 0x1.8p52;
  constexpr double log2_e = 1.4426950408889634;
  constexpr double ln2_high = 0x1.62e42fefa39efp-1;
  constexpr double ln2_low = 0x1.abc9e3b39803fp-56;
  const double x = exponent < gives_zero ? gives_zero : exponent > 0 ? 0 : exponent;
  const double rounded = ::fma(x, log2_e, rounder);
  const double power = rounded - rounder;
  const double rest = ::fma(power, -ln2_low, ::fma(power, -ln2_high, x));
  // Taylor's series, whose next term is below 2^-57.
  constexpr int degree = 13;
  double factorial = 6227020800;
  double series = 1 / factorial;
  ASSAY_UNROLL
  for (int term = degree; term > 0; --term) {
    factorial /= term;
    series = ::fma(series, rest, 1 / factorial);
  }
  // The power's low bits are those of `rounded`. Raised at first, so that it is a normal number.
  constexpr std::uint64_t raised_bias = 1023 + 64;
  const auto scale =
      reinterpret_bits<double>((reinterpret_bits<std::uint64_t>(rounded) + raised_bias) << 52);
  return times(times(series, scale), 0x1p-64);
}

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

  // The sum is at least 1, so terms below the normal range cannot show in it.
  ASSAY_DEVICE static Real term(Real exponent) {
    if constexpr (HalfFloat<T>) {
      return flushing_fast_exp(exponent);
    } else {
      return decay(exponent);
    }
  }
};

}  // namespace assay::detail::reducers
