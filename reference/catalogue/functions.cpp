#include "reference/catalogue/functions.hpp"

#include <algorithm>
#include <numbers>

namespace assay::reference {
namespace {

constexpr DTypeSet with_fp8{DType::f16,     DType::bf16, DType::f32, DType::f64,
                            DType::i8,      DType::u8,   DType::i32, DType::i64,
                            DType::boolean, DType::e4m3, DType::e5m2};

using A = const Arithmetic&;
using X = const Arguments&;
using I = const Intervals&;

Interval is(Real value) { return Interval::exactly(value); }
Interval truth(bool value) { return is(value ? 1 : 0); }
bool is_point(const Interval& x) { return is_same_value(x.low, x.high); }
bool spans_zero(const Interval& x) { return !is_point(x) && x.low <= 0 && x.high >= 0; }

// For a function that is monotonic on each side of zero.
template <class AtPoint>
Interval across(const Interval& x, AtPoint function) {
  Interval result = function(x.ideal);
  result.allows_nan = result.allows_nan || x.allows_nan;
  if (is_point(x)) return result;
  result.include(function(x.low));
  result.include(function(x.high));
  if (spans_zero(x)) result.include(function(0));
  return result;
}

template <class AtPoint>
Interval across(const Interval& x, const Interval& y, AtPoint function) {
  return across(x, [&](Real a) { return across(y, [&](Real b) { return function(a, b); }); });
}

// A function of CUDA's maths library, with the ulps that its manual allows in f32 and in f64. It
// must be monotonic on each side of zero.
template <class Exact>
Function monotonic(std::string_view name, Exact exact, int f32_ulps, int f64_ulps) {
  const MathFunction function{exact, exact, f32_ulps, f64_ulps};
  return {name,
          name,
          1,
          floats,
          [function](A a, X x) { return a.apply(function, is(x[0])); },
          nullptr,
          [](double x, double) -> double { return Exact{}(x); }};
}

// Between the ends of its argument, a sine or a cosine can gain no more than their distance.
Function wave(Function function) {
  function.over_intervals = [ends = function](A a, I x) {
    Interval result = ends.over(a, x);
    if (is_point(x[0])) return result;
    const Real width = std::fmin(x[0].high - x[0].low, 2);
    result.include(
        Interval::between(0, std::fmax(result.low - width, -1), std::fmin(result.high + width, 1))
            .rounded_to(a.dtype()));
    return result;
  };
  return function;
}

// In 16 bits it is within one ulp. In f32 and f64 its bound is composed from its steps.
template <class Exact>
Function composed(std::string_view name, Exact exact, Interval (*steps)(A, const Interval&)) {
  Function function = monotonic(name, exact, 0, 0);
  function.at = [steps, whole = function.at](A a, X x) {
    return is_half(a.dtype()) ? whole(a, x) : steps(a, is(x[0]));
  };
  return function;
}

Function sigmoid() {
  const auto exact = [](auto x) {
    return x < 0 ? std::exp(x) / (1 + std::exp(x)) : 1 / (1 + std::exp(-x));
  };
  return composed("sigmoid", exact, [](A a, const Interval& x) {
    static const Function& exp = *find_function("exp");
    const Interval decay = exp.at(a, {-std::fabs(x.ideal)});
    return a.div(x.ideal < 0 ? decay : is(1), a.add(is(1), decay));
  });
}

Interval gelu_steps(A a, const Interval& x) {
  constexpr auto erfc = [](auto value) { return std::erfc(value); };
  const Interval scale = is(round_to(a.dtype(), -1 / std::numbers::sqrt2_v<Real>));
  return a.mul(a.mul(x, is(0.5L)), a.apply({erfc, erfc, 4, 5}, a.mul(x, scale)));
}

// It is not monotonic below zero, and its steps would give NaN for -inf.
Function gelu() {
  const auto exact = []<class T>(T x) {
    return std::isinf(x) && x < 0 ? -T{0} : x / 2 * std::erfc(-x / std::numbers::sqrt2_v<T>);
  };
  Function function = composed("gelu", exact, [](A a, const Interval& x) {
    return x.ideal == -infinity ? is(-Real{0}) : gelu_steps(a, x);
  });
  function.over_intervals = [at_points = function](A a, I x) {
    return is_point(x[0]) ? at_points.over(a, x) : gelu_steps(a, x[0]);
  };
  return function;
}

// nvcc may fuse a product into the sum after it, which then sees it unrounded.
Interval product_of(A a, Real left, Real right) {
  Interval result = a.mul(is(left), is(right));
  if (!is_float(a.dtype()) || !std::isfinite(left) || !std::isfinite(right)) return result;
  const Real lost = std::fma(left, right, -result.ideal);
  if (lost != 0) {
    const bool is_outside = (lost < 0) == std::signbit(result.ideal);
    result.include(is(step_outwards(a.dtype(), result.ideal, is_outside ? 1 : -1)));
  }
  return result;
}

Interval product(A a, I x) {
  return across(x[0], x[1], [&](Real left, Real right) { return product_of(a, left, right); });
}

Interval quotient(A a, I x) {
  if (spans_zero(x[1])) return Interval::anything(x[0].ideal / x[1].ideal);
  return a.div(x[0], x[1]);
}

Interval choice(A /*arithmetic*/, I x) {
  return across(x[0], [&](Real condition) { return condition != 0 ? x[1] : x[2]; });
}

template <class Compare>
Function comparison(std::string_view name, std::string_view spelling) {
  return {name,
          spelling,
          2,
          every_dtype,
          [](A, X x) { return truth(Compare{}(x[0], x[1])); },
          nullptr,
          nullptr,
          Gives::boolean};
}

// clang-format off
std::vector<Function> all_functions() {
  return {
      {"copy", "", 1, with_fp8, first_argument},
      {"cast", "", 1, with_fp8, first_argument, nullptr, [](double x, double) { return x; }, Gives::any_dtype},
      {"fill", "", 0, every_dtype, first_argument},
      {"neg", "neg", 1, numbers, [](A a, X x) { return a.neg(x[0]); },
       nullptr, [](double x, double) { return -x; }},
      {"abs", "abs", 1, every_dtype, [](A a, X x) { return a.abs(x[0]); },
       nullptr, [](double x, double) { return std::fabs(x); }},
      {"relu", "relu", 1, every_dtype, [](A, X x) { return is(maximum(x[0], 0)); },
       nullptr, [](double x, double) { return x > 0 || std::isnan(x) ? x : 0; }},
      {"", "square", 1, floats, [](A a, X x) { return product_of(a, x[0], x[0]); }},
      {"sqrt", "sqrt", 1, floats, [](A a, X x) { return a.sqrt(x[0]); },
       nullptr, [](double x, double) { return std::sqrt(x); }},
      monotonic("rsqrt", [](auto x) { return 1 / std::sqrt(x); }, 2, 1),
      monotonic("exp", [](auto x) { return std::exp(x); }, 2, 1),
      monotonic("log", [](auto x) { return std::log(x); }, 1, 1),
      wave(monotonic("sin", [](auto x) { return std::sin(x); }, 2, 2)),
      wave(monotonic("cos", [](auto x) { return std::cos(x); }, 2, 2)),
      monotonic("tanh", [](auto x) { return std::tanh(x); }, 2, 1),
      sigmoid(),
      monotonic("erf", [](auto x) { return std::erf(x); }, 2, 2),
      gelu(),
      {"add", "+", 2, every_dtype, [](A a, X x) { return a.add(is(x[0]), is(x[1])); },
       [](A a, I x) { return a.add(x[0], x[1]); }, [](double x, double y) { return x + y; }},
      {"sub", "-", 2, numbers, [](A a, X x) { return a.sub(is(x[0]), is(x[1])); },
       [](A a, I x) { return a.sub(x[0], x[1]); }},
      {"mul", "*", 2, every_dtype, [](A a, X x) { return a.mul(is(x[0]), is(x[1])); },
       product, [](double x, double y) { return x * y; }},
      {"div", "/", 2, floats, [](A a, X x) { return a.div(is(x[0]), is(x[1])); },
       quotient, [](double x, double y) { return x / y; }},
      {"pow", "pow", 2, floats, [](A a, X x) { return a.pow(x[0], x[1]); }},
      {"minimum", "minimum", 2, every_dtype, [](A, X x) { return is(minimum(x[0], x[1])); }},
      {"maximum", "maximum", 2, every_dtype, [](A, X x) { return is(maximum(x[0], x[1])); }},
      comparison<std::equal_to<>>("eq", ""),
      comparison<std::less<>>("lt", "<"),
      comparison<std::less_equal<>>("le", "<="),
      comparison<std::greater<>>("", ">"),
      comparison<std::greater_equal<>>("", ">="),
      {"where", "where", 3, every_dtype, [](A, X x) { return is(x[0] != 0 ? x[1] : x[2]); }, choice},
      {"fma", "", 3, floats, [](A a, X x) { return a.fma(x[0], x[1], x[2]); }},
  };
}
// clang-format on

}  // namespace

Interval Function::over(const Arithmetic& arithmetic, const Intervals& x) const {
  if (over_intervals) return over_intervals(arithmetic, x);
  if (inputs == 1) return across(x[0], [&](Real a) { return at(arithmetic, {a}); });
  return across(x[0], x[1], [&](Real a, Real b) { return at(arithmetic, {a, b}); });
}

std::span<const Function> functions() {
  static const std::vector<Function> all = all_functions();
  return all;
}

const Function* find_function(std::string_view name) {
  const auto found = std::ranges::find(functions(), name, &Function::name);
  return !name.empty() && found != functions().end() ? &*found : nullptr;
}

}  // namespace assay::reference
