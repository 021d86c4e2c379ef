// The results that the contract allows for one output.
#pragma once

#include <cmath>

#include "reference/numbers/number.hpp"

namespace assay::reference {

struct Interval {
  // The result of exact arithmetic, or the nearest that the reference can tell.
  Real ideal = 0;
  // Both NaN when nothing but NaN is allowed.
  Real low = 0;
  Real high = 0;
  bool allows_nan = false;

  static Interval exactly(Real value) { return {value, value, value, std::isnan(value)}; }
  // A bound that reaches zero says nothing of its sign.
  static Interval between(Real ideal, Real low, Real high) {
    return {ideal, low == 0 ? -Real{0} : low, high == 0 ? Real{0} : high, false};
  }
  static Interval around(Real ideal, Real error) {
    return between(ideal, ideal - error, ideal + error);
  }
  static Interval anything(Real ideal) { return {ideal, -infinity, infinity, true}; }

  [[nodiscard]] bool has_numbers() const { return !std::isnan(low); }
  // One value, though perhaps either zero.
  [[nodiscard]] bool is_exact() const { return !has_numbers() || (low == high && !allows_nan); }
  [[nodiscard]] bool contains(Real value) const {
    if (std::isnan(value)) return allows_nan;
    return has_numbers() && !comes_before(value, low) && !comes_before(high, value);
  }

  // Widens to allow what `other` allows too.
  void include(const Interval& other) {
    allows_nan = allows_nan || other.allows_nan;
    if (!has_numbers() || comes_before(other.low, low)) low = other.low;
    if (std::isnan(high) || comes_before(high, other.high)) high = other.high;
  }

  // Rounding is monotonic, so the ends stay the ends.
  [[nodiscard]] Interval rounded_to(DType dtype) const {
    return {round_to(dtype, ideal), round_to(dtype, low), round_to(dtype, high), allows_nan};
  }
};

}  // namespace assay::reference
