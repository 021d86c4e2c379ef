#include "reference/catalogue/steps.hpp"

#include <functional>
#include <numbers>

namespace assay::reference {
namespace {

using A = const Arithmetic&;
using X = const Interval*;

Interval is(Real value) { return Interval::exactly(value); }
bool is_point(const Interval& x) { return is_same_value(x.low, x.high); }
bool spans_zero(const Interval& x) { return !is_point(x) && x.low <= 0 && x.high >= 0; }

// For a function that is monotonic on each side of zero.
template <class Function>
Interval over(const Interval& x, Function function) {
  Interval result = function(x.ideal);
  result.allows_nan = result.allows_nan || x.allows_nan;
  if (is_point(x)) return result;
  result.include(function(x.low));
  result.include(function(x.high));
  if (spans_zero(x)) result.include(function(0));
  return result;
}

template <class Function>
Interval over(const Interval& x, const Interval& y, Function function) {
  return over(x, [&](Real a) { return over(y, [&](Real b) { return function(a, b); }); });
}

template <const MathFunction& Function>
Interval monotonic(A a, X x) {
  return over(x[0], [&](Real value) { return a.apply(Function, is(value)); });
}

// Between the ends of its argument it can gain no more than their distance.
template <const MathFunction& Function>
Interval wave(A a, X x) {
  Interval result = monotonic<Function>(a, x);
  if (is_point(x[0])) return result;
  const Real width = std::fmin(x[0].high - x[0].low, 2);
  result.include(
      Interval::between(0, std::fmax(result.low - width, -1), std::fmin(result.high + width, 1))
          .rounded_to(a.dtype()));
  return result;
}

// nvcc may fuse a product into the sum after it, which then sees it unrounded.
Interval product(A a, X x) {
  return over(x[0], x[1], [&](Real left, Real right) {
    Interval result = a.mul(is(left), is(right));
    if (!is_float(a.dtype()) || !std::isfinite(left) || !std::isfinite(right)) return result;
    const Real lost = std::fma(left, right, -result.ideal);
    if (lost != 0) {
      const bool is_outside = (lost < 0) == std::signbit(result.ideal);
      result.include(is(step_outwards(a.dtype(), result.ideal, is_outside ? 1 : -1)));
    }
    return result;
  });
}

Interval quotient(A a, X x) {
  if (spans_zero(x[1])) return Interval::anything(x[0].ideal / x[1].ideal);
  return a.div(x[0], x[1]);
}

Interval square(A a, X x) {
  return over(x[0], [&](Real value) {
    return product(a, std::array{is(value), is(value)}.data());
  });
}

Interval gelu(A a, X x) {
  if (is_point(x[0])) return over(x[0], [&](Real value) { return a.gelu(value); });
  const Interval scale = is(round_to(a.dtype(), -1 / std::numbers::sqrt2_v<Real>));
  return a.mul(a.mul(x[0], is(0.5L)), a.apply(math::erfc, a.mul(x[0], scale)));
}

template <class Compare>
Interval comparison(A /*arithmetic*/, X x) {
  return over(x[0], x[1], [](Real left, Real right) { return is(Compare{}(left, right) ? 1 : 0); });
}

Interval choice(A /*arithmetic*/, X x) {
  return over(x[0], [&](Real condition) { return condition != 0 ? x[1] : x[2]; });
}

// clang-format off
constexpr Step table[] = {
    {"+", 2, [](A a, X x) { return a.add(x[0], x[1]); }},
    {"-", 2, [](A a, X x) { return a.sub(x[0], x[1]); }},
    {"*", 2, product},
    {"/", 2, quotient},
    {"<", 2, comparison<std::less<>>},
    {"<=", 2, comparison<std::less_equal<>>},
    {">", 2, comparison<std::greater<>>},
    {">=", 2, comparison<std::greater_equal<>>},
    {"neg", 1, [](A a, X x) { return over(x[0], [&](Real v) { return a.neg(v); }); }},
    {"abs", 1, [](A a, X x) { return over(x[0], [&](Real v) { return a.abs(v); }); }},
    {"relu", 1, [](A, X x) { return over(x[0], [](Real v) { return is(maximum(v, 0)); }); }},
    {"square", 1, square},
    {"sqrt", 1, [](A a, X x) { return over(x[0], [&](Real v) { return a.sqrt(v); }); }},
    {"rsqrt", 1, monotonic<math::rsqrt>},
    {"exp", 1, monotonic<math::exp>},
    {"log", 1, monotonic<math::log>},
    {"tanh", 1, monotonic<math::tanh>},
    {"erf", 1, monotonic<math::erf>},
    {"sin", 1, wave<math::sin>},
    {"cos", 1, wave<math::cos>},
    {"sigmoid", 1, [](A a, X x) { return over(x[0], [&](Real v) { return a.sigmoid(v); }); }},
    {"gelu", 1, gelu},
    {"pow", 2, [](A a, X x) { return over(x[0], x[1], [&](Real v, Real w) { return a.pow(v, w); }); }},
    {"minimum", 2, [](A, X x) { return over(x[0], x[1], [](Real v, Real w) { return is(minimum(v, w)); }); }},
    {"maximum", 2, [](A, X x) { return over(x[0], x[1], [](Real v, Real w) { return is(maximum(v, w)); }); }},
    {"where", 3, choice},
};
// clang-format on

}  // namespace

std::span<const Step> steps() { return table; }

}  // namespace assay::reference
