// The variance, in one pass.
#pragma once

#include "assay/kernels/common/group.cuh"
#include "assay/kernels/functors/statistics.cuh"

namespace assay::detail::reducers {

// A sum of squared deviations, which may overflow though the variance does not, and so has a
// smaller copy beside it.
template <class T>
struct Deviations {
  using Real = Computed<T>;
  static constexpr int shrunk = needs_scaling<T> ? 1 : 0;
  // Of each factor: room for 2^62 squares, and for a pivot that is off the mean.
  static constexpr Real shrink = 0x1p-33;

  Real sums[1 + shrunk];

  ASSAY_DEVICE void add_product(Real a, Real b) {
    sums[0] = operations::Fma{}(a, b, sums[0]);
    if constexpr (needs_scaling<T>)
      sums[1] = operations::Fma{}(times(a, Real{shrink}), times(b, Real{shrink}), sums[1]);
  }

  ASSAY_DEVICE void add(const Deviations& other) {
    ASSAY_UNROLL
    for (int sum = 0; sum <= shrunk; ++sum) sums[sum] += other.sums[sum];
  }

  [[nodiscard]] ASSAY_DEVICE Real divided_by(Real divisor) const {
    if (const auto quick = quick_quotient(sums[0], divisor); quick.is_good) return quick.value;
    const bool overflowed = needs_scaling<T> && !isfinite(sums[0]);
    const Real quotient = operations::Div{}(overflowed ? sums[shrunk] : sums[0], divisor);
    return overflowed ? times(quotient, 1 / (shrink * shrink)) : quotient;
  }
};

struct AddDeviations {
  template <class T>
  ASSAY_DEVICE Deviations<T> operator()(Deviations<T> a, const Deviations<T>& b) const {
    a.add(b);
    return a;
  }
};

// A plain division is folded when the count is a constant.
template <class Valid, class Real>
ASSAY_DEVICE Real reciprocal_of(Real count) {
  return std::is_same_v<Valid, AllValid> ? Real{1} / count : divide_by_count(Real{1}, count);
}

// The pairwise update of Chan, Golub and LeVeque. Each part keeps its mean relative to a pivot
// within its own range, so errors scale with the spread of the data and not with its mean.
template <class T>
struct Var {
  using Real = Computed<T>;
  struct Accumulator {
    Real count;
    Real pivot;
    Real mean;  // less the pivot
    Deviations<T> deviations;
  };
  using Result = T;
  static constexpr bool joins_at_a_cost = true;
  static constexpr bool takes_two_passes = true;

  double correction = 0;

  [[nodiscard]] ASSAY_DEVICE Accumulator identity() const { return {}; }
  [[nodiscard]] ASSAY_DEVICE Accumulator lift(Real value, Index /*index*/) const {
    Accumulator one{1, value, 0, {}};
    one.deviations.add_product(value, 0);  // NaN unless the value is finite
    return one;
  }

  [[nodiscard]] ASSAY_DEVICE Accumulator combine(const Accumulator& a, const Accumulator& b) const {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const Real count = a.count + b.count;
    const Real gap = (b.pivot - a.pivot) + (b.mean - a.mean);
    const Real shift = times(gap, divide_by_count(b.count, count));
    Accumulator both{count, a.pivot, a.mean + shift, a.deviations};
    both.deviations.add(b.deviations);
    both.deviations.add_product(gap, times(shift, a.count));
    return both;
  }

  // The lanes agree on a pivot, then on their mean, and so divide once and not at every level.
  [[nodiscard]] ASSAY_DEVICE Accumulator combine_in_warp(const Accumulator& own, int lanes) const {
    const bool is_empty = own.count == 0;
    Accumulator all{own.count, is_empty ? lowest<Real> : own.pivot, 0, own.deviations};
    for_each_level(lanes, [&](int distance) {
      all.count += exchange_with_lane(all.count, distance);
      all.pivot = operations::Maximum{}(all.pivot, exchange_with_lane(all.pivot, distance));
    });
    const Real offset = is_empty ? 0 : (own.pivot - all.pivot) + own.mean;
    all.mean = times(offset, divide_by_count(own.count, all.count == 0 ? 1 : all.count));
    for_each_level(lanes,
                   [&](int distance) { all.mean += exchange_with_lane(all.mean, distance); });
    const Real gap = offset - all.mean;
    all.deviations.add_product(gap, times(gap, own.count));
    for_each_level(lanes, [&](int distance) {
      all.deviations.add(exchange_with_lane(all.deviations, distance));
    });
    return all;
  }

  [[nodiscard]] ASSAY_DEVICE Real freedom_of(Index count) const {
    const double freedom = static_cast<double>(count) - correction;
    return count == 0 || freedom <= 0 ? not_a_number<Real> : static_cast<Real>(freedom);
  }
  [[nodiscard]] ASSAY_DEVICE Quotient<Real> finish_quickly(const Accumulator& total,
                                                           Index count) const {
    return quick_quotient(total.deviations.sums[0], freedom_of(count));
  }
  [[nodiscard]] ASSAY_DEVICE Real finish(const Accumulator& total, Index count) const {
    return total.deviations.divided_by(freedom_of(count));
  }

  // For a row that its lanes hold. The mean need not be rounded well: its error counts only
  // squared.
  template <class Lane>
  [[nodiscard]] ASSAY_DEVICE Real result_of_row(Lane& lane, Index count) const {
    lane.replace([&](Real value) { return value - lane.first; });
    const Real share = lane.share();
    const Real mean = lane.shared_total(Combining<operations::Add>{},
                                        lane.own_total(0, [&](Real sum, Real value) {
                                          return operations::Fma{}(value, share, sum);
                                        }));
    const auto squares = [&](auto scaled) {
      return lane.own_total(0, [&](Real sum, Real value) {
        const Real deviation = scaled(value - mean);
        return operations::Fma{}(deviation, deviation, sum);
      });
    };
    Deviations<T> own{{squares([](Real deviation) { return deviation; })}};
    if constexpr (needs_scaling<T>) {
      constexpr Real shrink = Deviations<T>::shrink;
      own.sums[1] = times(own.sums[0], shrink * shrink);
      if (isinf(own.sums[0]))
        own.sums[1] = squares([](Real deviation) { return times(deviation, Real{shrink}); });
    }
    const Deviations<T> all = lane.last_total(Combining<AddDeviations>{}, own);
    return lane.is_first() ? all.divided_by(freedom_of(count)) : 0;
  }

  // Two passes over a pack in registers need one division instead of one an element.
  template <int Width, class Valid>
  [[nodiscard]] ASSAY_DEVICE Accumulator fold(const Accumulator& total,
                                              const Array<Real, Width>& values, Valid valid,
                                              Indices /*indices*/) const {
    Accumulator pack = identity();
    ASSAY_UNROLL
    for (int element = Width - 1; element >= 0; --element) {
      if (valid(element)) pack = {pack.count + 1, values[element], 0, {}};
    }
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (valid(element)) pack.mean += values[element] - pack.pivot;
    }
    pack.mean = times(pack.mean, reciprocal_of<Valid>(pack.count));
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (!valid(element)) continue;
      const Real deviation = (values[element] - pack.pivot) - pack.mean;
      pack.deviations.add_product(deviation, deviation);
    }
    return pack.count == 0 ? total : combine(total, pack);
  }
};

}  // namespace assay::detail::reducers
