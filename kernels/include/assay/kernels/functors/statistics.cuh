// The mean and the norm. Each keeps scaled copies of its sum beside the plain one, so that nothing
// overflows or underflows on the way to a result that can be represented. The scales are powers of
// two, and the plain sum is used wherever it is good.
#pragma once

#include "assay/kernels/functors/reducers.cuh"

namespace assay::detail::reducers {

template <class Real>
ASSAY_DEVICE Real times(Real a, Real b) {
  return operations::Mul{}(a, b);
}

// A subnormal tie may round to odd.
template <class Real>
ASSAY_DEVICE Real mean_of_sum(Real sum, Real count) {
  const Real mean = copysign(divide_by_count(sum, count), sum);
  return isfinite(sum) ? mean : sum;
}

template <class Real>
struct Quotient {
  Real value;
  bool is_good;  // rounded as a full division would
};

// A finish that takes the full division only where this is not good has no long chain of its own
// for each output.
template <class Real>
ASSAY_DEVICE Quotient<Real> quick_quotient(Real sum, Real count) {
  const Real quotient = divide_by_count(sum, count);
  return {quotient, (fabs(quotient) > Real{0x1p-64} && isfinite(quotient)) ||
                        reinterpret_bits<Word<sizeof(Real)>>(sum) == 0};
}

// No sum of f16 values, or of their squares, leaves the range of float.
template <class T>
inline constexpr bool needs_scaling = !std::is_same_v<T, __half>;

// Several sums that are added side by side. `Terms` says what an element adds to each.
template <class T, class Terms, int Count>
struct SideBySideSums {
  using Real = Computed<T>;
  using Accumulator = Array<Real, needs_scaling<T> ? Count : 1>;
  using Result = T;
  static constexpr int sums = needs_scaling<T> ? Count : 1;

  [[nodiscard]] ASSAY_DEVICE Accumulator identity() const { return {}; }
  [[nodiscard]] ASSAY_DEVICE Accumulator lift(Real value, Index /*index*/) const {
    Accumulator terms;
    ASSAY_UNROLL
    for (int sum = 0; sum < sums; ++sum) terms[sum] = Terms::added(-Real{0}, value, sum);
    return terms;
  }
  [[nodiscard]] ASSAY_DEVICE Accumulator combine(Accumulator a, const Accumulator& b) const {
    ASSAY_UNROLL
    for (int sum = 0; sum < sums; ++sum) a[sum] = operations::Add{}(a[sum], b[sum]);
    return a;
  }

  template <int Width, class Valid>
  [[nodiscard]] ASSAY_DEVICE Accumulator fold(const Accumulator& total,
                                              const Array<Real, Width>& values, Valid valid,
                                              Indices /*indices*/) const {
    Accumulator pack = valid(0) ? lift(values[0], 0) : identity();
    ASSAY_UNROLL
    for (int element = 1; element < Width; ++element) {
      if (!valid(element)) continue;
      ASSAY_UNROLL
      for (int sum = 0; sum < sums; ++sum)
        pack[sum] = Terms::added(pack[sum], values[element], sum);
    }
    return combine(total, pack);
  }
};

template <class T>
struct Mean : SideBySideSums<T, Mean<T>, 2> {
  using Real = Computed<T>;
  // Room for 2^62 of the largest value.
  static constexpr Real shrink = 0x1p-64;
  static constexpr Real largest = std::numeric_limits<Real>::max();

  ASSAY_DEVICE static Real added(Real total, Real value, int sum) {
    return sum == 0 ? operations::Add{}(total, value)
                    : operations::Fma{}(value, Real{shrink}, total);
  }

  [[nodiscard]] ASSAY_DEVICE Quotient<Real> finish_quickly(const typename Mean::Accumulator& total,
                                                           Index count) const {
    const auto divisor = static_cast<Real>(count);
    // No mean of f16 values is subnormal.
    if constexpr (!needs_scaling<T>) return {mean_of_sum(total[0], divisor), true};
    return quick_quotient(total[0], divisor);
  }

  [[nodiscard]] ASSAY_DEVICE Real finish(const typename Mean::Accumulator& total,
                                         Index count) const {
    if (const auto quick = finish_quickly(total, count); quick.is_good) return quick.value;
    const auto divisor = static_cast<Real>(count);
    const bool overflowed = !isfinite(total[0]);
    const Real sum = overflowed ? total[Mean::sums - 1] : total[0];
    const Real mean = operations::Div{}(sum, divisor);
    // Rounding can take the mean of the largest values just past them.
    const Real grown = fmax(fmin(times(mean, 1 / shrink), Real{largest}), -largest);
    return overflowed && isfinite(sum) ? grown : mean;
  }
};

// The three sums of Blue (1978), without its branch for each element.
template <class T>
struct Norm2 : SideBySideSums<T, Norm2<T>, 3> {
  using Real = Computed<T>;
  static constexpr bool is_double = sizeof(Real) == 8;
  // These bring the squares of the largest and of the smallest value into the normal range.
  static constexpr Real shrink = is_double ? 0x1p-514 : 0x1p-66;
  static constexpr Real grow = is_double ? 0x1p563 : 0x1p86;
  // From here on, what 2^62 squares lose to underflow is less than a rounding.
  static constexpr Real least_plain_sum = is_double ? 0x1p-900 : 0x1p-60;

  ASSAY_DEVICE static Real added(Real total, Real value, int sum) {
    const Real scaled = sum == 0 ? value : times(value, sum == 1 ? Real{shrink} : Real{grow});
    return operations::Fma{}(scaled, scaled, total);
  }

  [[nodiscard]] ASSAY_DEVICE Real finish(const typename Norm2::Accumulator& total,
                                         Index /*count*/) const {
    Real sum = total[0];
    Real scale = 1;
    if constexpr (needs_scaling<T>) {
      if (sum < least_plain_sum) {
        sum = total[2];
        scale = 1 / grow;
      } else if (!isfinite(sum)) {
        sum = total[1];
        scale = 1 / shrink;
      }
    }
    return times(operations::Sqrt{}(sum), scale);
  }
};

}  // namespace assay::detail::reducers
