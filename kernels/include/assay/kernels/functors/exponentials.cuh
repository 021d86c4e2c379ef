// Sums of exponentials.
#pragma once

#include "assay/kernels/common/group.cuh"
#include "assay/kernels/functors/statistics.cuh"

namespace assay::detail::reducers {

// The peak is never NaN. In f64, fmax would take twice the instructions.
struct HigherPeak {
  ASSAY_DEVICE float operator()(float peak, float value) const { return fmaxf(peak, value); }
  ASSAY_DEVICE double operator()(double peak, double value) const {
    return value > peak ? value : peak;
  }
};

// exp of a number that is not positive, within 1 ulp. CUDA's own has a branch, which keeps nvcc
// from interleaving the long chains of several. Without `KeepsSubnormals`, those come out as zero.
template <bool KeepsSubnormals>
ASSAY_DEVICE double decay(double exponent) {
  // A constant of 21 bits is part of its instruction, and any other takes two more.
  constexpr double gives_zero = KeepsSubnormals ? -746 : -709;
  constexpr double rounder = 0x1.8p52;
  constexpr double log2_e = 0x1.71547p0;
  constexpr double ln2_high = 0x1.62e43p-1;
  constexpr double ln2_low = -0x1.05c610ca86c39p-29;
  // A minimax fit, highest power first. Its relative error is below 2^-57.
  constexpr double coefficients[] = {0x1.1e738p-29,
                                     0x1.af694p-26,
                                     0x1.27e58p-22,
                                     0x1.71ddfp-19,
                                     0x1.a01ap-16,
                                     0x1.a01a01b181405p-13,
                                     0x1.6c16c16d2861bp-10,
                                     0x1.111111111077ap-7,
                                     0x1.5555555554f73p-5,
                                     0x1.5555555555549p-3,
                                     0.5,
                                     1,
                                     1};
  const double x = fabs(exponent) > -gives_zero ? gives_zero : exponent;
  const double rounded = ::fma(x, log2_e, rounder);
  const double power = rounded - rounder;
  const double rest = ::fma(power, -ln2_low, ::fma(power, -ln2_high, x));
  double series = coefficients[0];
  ASSAY_UNROLL
  for (int term = 1; term <= 12; ++term) series = ::fma(series, rest, coefficients[term]);
  // The power's low bits are those of `rounded`. Raised at first, so that it is a normal number.
  constexpr std::uint64_t bias = KeepsSubnormals ? 1023 + 64 : 1023;
  const auto scale =
      reinterpret_bits<double>((reinterpret_bits<std::uint64_t>(rounded) + bias) << 52);
  return KeepsSubnormals ? times(times(series, scale), 0x1p-64) : series * scale;
}

// The sum of exp(x - peak), rescaled whenever the peak rises.
template <class T>
struct LogSumExp {
  using Real = Computed<T>;
  struct Accumulator {
    Real peak;  // ignores NaN, which travels in the sum
    Real sum;   // with an infinite peak, any other value
  };
  using Result = T;
  static constexpr bool joins_at_a_cost = true;
  static constexpr bool takes_two_passes = true;

  [[nodiscard]] ASSAY_DEVICE Accumulator identity() const { return {lowest<Real>, 0}; }
  [[nodiscard]] ASSAY_DEVICE Accumulator lift(Real value, Index /*index*/) const {
    return {higher(lowest<Real>, value), isnan(value) ? value : 1};
  }
  [[nodiscard]] ASSAY_DEVICE Accumulator combine(const Accumulator& a, const Accumulator& b) const {
    const bool rises = b.peak > a.peak;
    const Real peak = higher(a.peak, b.peak);
    return {peak, operations::Add{}(rises ? b.sum : a.sum, rescaled(rises ? a : b, peak))};
  }
  [[nodiscard]] ASSAY_DEVICE Real finish(const Accumulator& total, Index /*count*/) const {
    return total.peak + operations::Log{}(total.sum < 1 ? 1 : total.sum);
  }

  // The lanes agree on their peak first, and so rescale once and not at every level.
  [[nodiscard]] ASSAY_DEVICE Accumulator combine_in_warp(const Accumulator& own, int lanes) const {
    Real peak = own.peak;
    for_each_level(lanes,
                   [&](int distance) { peak = higher(peak, exchange_with_lane(peak, distance)); });
    Real sum = rescaled(own, peak);
    for_each_level(lanes, [&](int distance) { sum += exchange_with_lane(sum, distance); });
    return {peak, sum};
  }

  template <int Width>
  [[nodiscard]] ASSAY_DEVICE Accumulator total_of(const Array<Real, Width>& values) const {
    const Real peak = peak_of(lowest<Real>, values, AllValid{});
    return {peak, terms_of(values, AllValid{}, peak)};
  }

  template <int Width, class Valid>
  [[nodiscard]] ASSAY_DEVICE Accumulator fold(const Accumulator& total,
                                              const Array<Real, Width>& values, Valid valid,
                                              Indices /*indices*/) const {
    const Real peak = peak_of(total.peak, values, valid);
    // Only in f64 does the exponential cost more than the branch.
    const bool stays = sizeof(Real) == 8 && (peak == total.peak || total.sum == 0);
    return {peak, (stays ? total.sum : rescaled(total, peak)) + terms_of(values, valid, peak)};
  }

  // For a row that its lanes hold.
  template <class Lane>
  [[nodiscard]] ASSAY_DEVICE Real result_of_row(const Lane& lane, Index count) const {
    const Real peak =
        lane.shared_total(Combining<HigherPeak>{}, lane.own_total(lowest<Real>, HigherPeak{}));
    const Real base = base_for(peak);
    const Real own =
        lane.own_total(0, [&](Real sum, Real value) { return sum + term(value - base); });
    const Real sum = lane.last_total(Combining<operations::Add>{}, own);
    return lane.is_first() ? finish({peak, sum}, count) : 0;
  }

  ASSAY_DEVICE static Real rescaled(const Accumulator& part, Real peak) {
    return times(part.sum, term(part.peak - base_for(peak)));
  }

  // inf - inf would be NaN.
  ASSAY_DEVICE static Real base_for(Real peak) { return isfinite(peak) ? peak : Real{largest}; }

  // The sum is at least 1, so terms below the normal range cannot show in it.
  ASSAY_DEVICE static Real term(Real exponent) {
    if constexpr (HalfFloat<T>) {
      return flushing_fast_exp(exponent);
    } else if constexpr (std::is_same_v<T, float>) {
      return operations::Exp{}(exponent);
    } else {
      return decay<false>(exponent);
    }
  }

 private:
  static constexpr Real largest = std::numeric_limits<Real>::max();

  ASSAY_DEVICE static Real higher(Real peak, Real value) { return HigherPeak{}(peak, value); }

  template <int Width, class Valid>
  ASSAY_DEVICE static Real peak_of(Real peak, const Array<Real, Width>& values, Valid valid) {
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (valid(element)) peak = higher(peak, values[element]);
    }
    return peak;
  }

  template <int Width, class Valid>
  ASSAY_DEVICE static Real terms_of(const Array<Real, Width>& values, Valid valid, Real peak) {
    const Real base = base_for(peak);
    Real sum = -Real{0};
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (valid(element)) sum += term(values[element] - base);
    }
    return sum;
  }
};

}  // namespace assay::detail::reducers
