// The functions of CUDA's maths library. Each may err as the CUDA C++ Programming Guide allows it,
// or, unless the claim is precise, as its fast intrinsic may.
#include <algorithm>

#include "reference/bounded/steps.hpp"

namespace assay::reference {
namespace {

using A = const BoundedArithmetic&;
using X = const Step::Arguments&;

// The absolute error of __logf near 1 and of __sinf, 2^-21.41, in the ulps of 1.
constexpr Real intrinsic_ulps_of_one = 3.02L;

// In ulps of the result, and in those of 1.
struct Error {
  Real ulps;
  Real ulps_of_one = 0;
};

struct Range {
  Real least = -infinity;
  Real most = infinity;
};

bool is_fast(A arithmetic) { return !arithmetic.precision().is_precise; }

// A narrow step computes in f32 and then rounds.
Real absolute_error(A arithmetic, const Error& error, Real result) {
  const DType step = arithmetic.precision().step;
  const Real ulp = 2 * unit_roundoff(working_type(step));
  return (error.ulps * ulp + arithmetic.unit()) * std::fabs(result) + error.ulps_of_one * ulp +
         (1 + error.ulps) * arithmetic.finest();
}

template <class Function, class ErrorAt>
Interval at_point(A arithmetic, Real x, Function function, ErrorAt error_at, const Range& range) {
  const Real exact =
      arithmetic.precision().step == DType::f64 ? function(x) : function(static_cast<double>(x));
  const Real most = largest(arithmetic.precision().step);
  // Too large for the reference too, and yet finite.
  if (std::isinf(exact) && std::isfinite(x) && std::fabs(x) > 1)
    return exact > 0 ? Interval{exact, most, exact} : Interval{exact, exact, -most};
  if (!std::isfinite(exact) || !std::isfinite(x)) return Interval::exactly(exact);
  const Real error = absolute_error(arithmetic, error_at(x), exact);
  return {exact, std::max(exact - error, range.least), std::min(exact + error, range.most)};
}

// It is NaN below `least_argument`.
template <class Function, class ErrorAt>
Bounded monotonic(A arithmetic, const Bounded& argument, Function function, ErrorAt error_at,
                  const Range& range = {}, Real least_argument = -infinity) {
  const Interval x = arithmetic.settled(argument);
  const auto at = [&](Real point) {
    return at_point(arithmetic, point, function, error_at, range);
  };
  Interval result = at(x.ideal);
  if (!is_point(x)) {
    result.include(at(x.low));
    result.include(at(x.high));
    if (x.low < least_argument && x.high >= least_argument) result.include(at(least_argument));
  }
  result.allows_nan = result.allows_nan || x.allows_nan;
  return arithmetic.real(result);
}

auto always(Real ulps, Real ulps_of_one = 0) {
  return [=](Real /*x*/) { return Error{ulps, ulps_of_one}; };
}

// __expf multiplies by log2(e) first, and that rounding grows with the argument.
Bounded exponential(A a, const Bounded& x) {
  const auto error = [&](Real at) {
    return Error{2 + (is_fast(a) ? 1.173L * std::min<Real>(std::fabs(at), 1024) : 0)};
  };
  return monotonic(a, x, [](auto v) { return std::exp(v); }, error, {0});
}

template <class Function>
Bounded logarithm(A a, const Bounded& x, Function function) {
  return monotonic(a, x, function, is_fast(a) ? always(3, intrinsic_ulps_of_one) : always(1), {},
                   0);
}

Bounded natural_logarithm(A a, const Bounded& x) {
  return logarithm(a, x, [](auto v) { return std::log(v); });
}

// A fast one is often 2 * sigmoid(2 x) - 1, whose error is absolute. tanh.approx has 2^-11.
Bounded hyperbolic_tangent(A a, const Bounded& x) {
  const Real ulps =
      a.precision().has_rough_tanh ? 0x1p-11L / (2 * unit_roundoff(DType::f32)) + 2 : 2;
  const Real beyond_one = is_fast(a) ? 4 * a.unit() : 0;
  return monotonic(a, x, [](auto v) { return std::tanh(v); }, always(ulps, is_fast(a) ? 2 : 0),
                   {-1 - beyond_one, 1 + beyond_one});
}

// Between the ends of its argument, a sine or a cosine can gain no more than their distance.
template <class Function>
Bounded wave(A a, const Bounded& argument, Function function) {
  const Interval x = a.settled(argument);
  const auto error = [&](Real at) {
    return Error{2, is_fast(a) ? intrinsic_ulps_of_one + std::fabs(at) : 0};
  };
  Interval result = at_point(a, x.ideal, function, error, {-1, 1});
  if (result.has_numbers() && !is_point(x)) {
    const Real reach = std::max(x.high - x.ideal, x.ideal - x.low) * (1 + 4 * a.unit());
    result.low = std::fmax(result.low - reach, -1);
    result.high = std::fmin(result.high + reach, 1);
  }
  result.allows_nan = result.allows_nan || x.allows_nan || magnitude_of(x) == infinity;
  return a.real(result);
}

Bounded square_root(A a, const Bounded& x) {
  // A fast one may be x * rsqrt(x).
  return monotonic(
      a, x, [](auto v) { return std::sqrt(v); }, always(is_fast(a) ? 2.5L : 0), {0}, 0);
}

Bounded reciprocal_root(A a, const Bounded& x) {
  // A fast one may be 1 / sqrt(x), with both approximate.
  return monotonic(
      a, x, [](auto v) { return 1 / std::sqrt(v); }, always(is_fast(a) ? 3 : 2), {0}, 0);
}

Bounded whole_power(A a, const Bounded& base, int exponent) {
  if (exponent < 0) return a.div(a.integer(1), whole_power(a, base, -exponent));
  if (exponent <= 1) return exponent == 0 ? a.integer(1) : base;
  const Bounded even = a.square(whole_power(a, base, exponent / 2));
  return exponent % 2 == 0 ? even : a.mul(even, base);
}

// Small whole powers are products; any other is as __powf, exp(y * log(x)).
Bounded power(A a, X x) {
  constexpr Real most_multiplied = 4;
  const Interval exponent = a.settled(x[1]);
  const bool is_whole = is_point(exponent) && exponent.low == std::trunc(exponent.low);
  if (is_whole && std::fabs(exponent.low) <= (x[0].is_integer() ? 64 : most_multiplied))
    return whole_power(a, x[0], static_cast<int>(exponent.low));
  if (is_point(exponent) && std::fabs(exponent.low) == 0.5L)
    return exponent.low > 0 ? square_root(a, x[0]) : reciprocal_root(a, x[0]);
  const auto of_positive = [&](const Bounded& base) {
    return exponential(a, a.mul(x[1], natural_logarithm(a, base)));
  };
  const Interval base = a.settled(x[0]);
  if (!is_whole || !(base.low < 0)) return of_positive(x[0]);
  const auto of_negative = [&](Real value) {
    const Bounded size = of_positive(a.real(Interval::exactly(std::fabs(value))));
    return value < 0 && std::fmod(exponent.low, 2) != 0 ? BoundedArithmetic::neg(size) : size;
  };
  const Bounded ends =
      either(a, of_negative(base.ideal), either(a, of_negative(base.low), of_negative(base.high)));
  return reaches_zero(base) ? either(a, ends, of_negative(0)) : ends;
}

// clang-format off
constexpr Step steps[] = {
    {"sqrt", 1, [](A a, X x) { return square_root(a, x[0]); }},
    {"rsqrt", 1, [](A a, X x) { return reciprocal_root(a, x[0]); }},
    {"exp", 1, [](A a, X x) { return exponential(a, x[0]); }},
    {"exp2", 1, [](A a, X x) { return monotonic(a, x[0], [](auto v) { return std::exp2(v); }, always(2), {0}); }},
    {"expm1", 1, [](A a, X x) { return monotonic(a, x[0], [](auto v) { return std::expm1(v); }, always(1), {-1}); }},
    {"log", 1, [](A a, X x) { return natural_logarithm(a, x[0]); }},
    {"log2", 1, [](A a, X x) { return logarithm(a, x[0], [](auto v) { return std::log2(v); }); }},
    {"log10", 1, [](A a, X x) { return logarithm(a, x[0], [](auto v) { return std::log10(v); }); }},
    {"log1p", 1, [](A a, X x) { return monotonic(a, x[0], [](auto v) { return std::log1p(v); }, always(1), {}, -1); }},
    {"sin", 1, [](A a, X x) { return wave(a, x[0], [](auto v) { return std::sin(v); }); }},
    {"cos", 1, [](A a, X x) { return wave(a, x[0], [](auto v) { return std::cos(v); }); }},
    {"atan", 1, [](A a, X x) { return monotonic(a, x[0], [](auto v) { return std::atan(v); }, always(2)); }},
    {"tanh", 1, [](A a, X x) { return hyperbolic_tangent(a, x[0]); }},
    {"erf", 1, [](A a, X x) { return monotonic(a, x[0], [](auto v) { return std::erf(v); }, always(2, is_fast(a) ? 2 : 0)); }},
    {"erfc", 1, [](A a, X x) { return monotonic(a, x[0], [](auto v) { return std::erfc(v); }, always(5), {0}); }},
    {"pow", 2, power},
};
// clang-format on

}  // namespace

std::span<const Step> library_steps() { return steps; }

}  // namespace assay::reference
