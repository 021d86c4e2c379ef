#include "reference/numbers/arithmetic.hpp"

#include <bit>
#include <functional>

namespace assay::reference {
namespace {

Bits twos_complement(Real integer) { return static_cast<Bits>(static_cast<std::int64_t>(integer)); }

bool is_ordinary(Real x) { return std::isfinite(x) && x != 0; }

}  // namespace

template <class Operation>
Interval Arithmetic::at_corners(const Interval& a, const Interval& b, Operation operation) const {
  const auto rounded = [&](Real x, Real y) -> Real {
    if (!is_float(dtype_))
      return wrap_to(dtype_, operation(twos_complement(x), twos_complement(y)));
    // Rounding twice is harmless when the first has over twice the precision, which f64 lacks.
    if (dtype_ == DType::f64) return operation(static_cast<double>(x), static_cast<double>(y));
    return round_to(dtype_, operation(x, y));
  };
  Interval result = Interval::exactly(rounded(a.ideal, b.ideal));
  result.allows_nan = result.allows_nan || a.allows_nan || b.allows_nan;
  if (is_same_value(a.low, a.high) && is_same_value(b.low, b.high)) return result;
  for (const Real x : {a.low, a.high}) {
    for (const Real y : {b.low, b.high}) result.include(Interval::exactly(rounded(x, y)));
  }
  return result;
}

Interval Arithmetic::add(const Interval& a, const Interval& b) const {
  return at_corners(a, b, std::plus{});
}
Interval Arithmetic::sub(const Interval& a, const Interval& b) const {
  return at_corners(a, b, std::minus{});
}
Interval Arithmetic::mul(const Interval& a, const Interval& b) const {
  return at_corners(a, b, std::multiplies{});
}
Interval Arithmetic::div(const Interval& a, const Interval& b) const {
  return at_corners(a, b, std::divides{});
}

Interval Arithmetic::sqrt(Real x) const {
  return Interval::exactly(round_to(dtype_, std::sqrt(static_cast<double>(x))));
}

Interval Arithmetic::fma(Real a, Real b, Real c) const {
  if (dtype_ == DType::f64) {
    return Interval::exactly(
        std::fma(static_cast<double>(a), static_cast<double>(b), static_cast<double>(c)));
  }
  const Real product = a * b;  // exact
  const Real sum = product + c;
  const Real lost = std::fabs(product) > std::fabs(c) ? (product - sum) + c : (c - sum) + product;
  // Only a sum that sits on a midpoint of the dtype needs what was lost, to break the tie.
  const bool may_tie = std::isfinite(sum) && lost != 0 && static_cast<double>(sum) == sum;
  return Interval::exactly(round_to(dtype_, may_tie ? std::nextafter(sum, lost * infinity) : sum));
}

Interval Arithmetic::neg(Real x) const {
  return Interval::exactly(is_float(dtype_) ? -x : wrap_to(dtype_, 0 - twos_complement(x)));
}

Interval Arithmetic::abs(Real x) const { return std::signbit(x) ? neg(x) : Interval::exactly(x); }

Interval Arithmetic::within_ulps(Real exact, int f32_ulps, int f64_ulps) const {
  const Real nearest = round_to(dtype_, exact);
  if (!(std::fabs(exact) < 2 * largest(dtype_))) return Interval::exactly(nearest);
  int inwards = dtype_ == DType::f64 ? f64_ulps : f32_ulps;
  int outwards = inwards;
  if (is_half(dtype_)) {  // within 1 ulp of the exact value
    inwards = std::fabs(nearest) >= std::fabs(exact) ? 1 : 0;
    outwards = std::fabs(nearest) <= std::fabs(exact) ? 1 : 0;
  }
  Interval result = Interval::exactly(nearest);
  result.include(Interval::exactly(step_outwards(dtype_, nearest, -inwards)));
  result.include(Interval::exactly(step_outwards(dtype_, nearest, outwards)));
  return result;
}

Interval Arithmetic::apply_at(const MathFunction& function, Real x) const {
  const Real exact =
      dtype_ == DType::f64 ? function.wide(x) : function.fast(static_cast<double>(x));
  // C fixes the results for zeros, infinities and NaN.
  if (!is_ordinary(x)) return Interval::exactly(round_to(dtype_, exact));
  return within_ulps(exact, function.f32_ulps, function.f64_ulps);
}

Interval Arithmetic::apply(const MathFunction& function, const Interval& x) const {
  Interval result = apply_at(function, x.ideal);
  result.allows_nan = result.allows_nan || x.allows_nan;
  if (is_same_value(x.low, x.high)) return result;
  result.include(apply_at(function, x.low));
  result.include(apply_at(function, x.high));
  return result;
}

Interval Arithmetic::pow(Real base, Real exponent) const {
  // glibc's powl(-inf, -2^63) is inf instead of 0. From 2^63 on, every result is 0, 1 or infinite.
  const Real exact = dtype_ == DType::f64 && std::fabs(exponent) < 0x1p63L
                         ? std::pow(base, exponent)
                         : std::pow(static_cast<double>(base), static_cast<double>(exponent));
  if (!is_ordinary(base) || !is_ordinary(exponent) || base == 1) {
    return Interval::exactly(round_to(dtype_, exact));
  }
  return within_ulps(exact, 4, 2);
}

Real minimum(Real a, Real b) { return std::isnan(a) || comes_before(a, b) ? a : b; }
Real maximum(Real a, Real b) { return std::isnan(a) || comes_before(b, a) ? a : b; }

}  // namespace assay::reference
