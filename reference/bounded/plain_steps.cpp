// The steps that round no more than sums and products do.
#include <algorithm>
#include <functional>

#include "reference/bounded/steps.hpp"

namespace assay::reference {
namespace {

using A = const BoundedArithmetic&;
using X = const Step::Arguments&;

Bounded like(A arithmetic, bool is_integer, const Interval& value) {
  return is_integer ? arithmetic.integer(value) : arithmetic.real(value);
}

Bounded absolute(A arithmetic, const Bounded& x) {
  const Interval value = arithmetic.settled(x);
  if (!value.has_numbers()) return x;
  const Real least =
      reaches_zero(value) ? 0 : std::min(std::fabs(value.low), std::fabs(value.high));
  return like(arithmetic, x.is_integer(),
              {std::fabs(value.ideal), least, magnitude_of(value), value.allows_nan});
}

// fmax passes over a NaN, so that is allowed too, unless NaN must be kept.
Bounded larger(A arithmetic, const Bounded& first, const Bounded& second) {
  const Interval a = arithmetic.settled(first);
  const Interval b = arithmetic.settled(second);
  Interval result = Interval::exactly(not_a_number);
  if (a.has_numbers() && b.has_numbers()) {
    result = {std::fmax(a.ideal, b.ideal), std::max(a.low, b.low), std::max(a.high, b.high),
              a.allows_nan || b.allows_nan};
  }
  if (!arithmetic.precision().keeps_non_finite) {
    if (a.allows_nan) result.include(b);
    if (b.allows_nan) result.include(a);
    result.ideal = std::fmax(a.ideal, b.ideal);
  }
  return like(arithmetic, first.is_integer() && second.is_integer(), result);
}

Bounded truth(A arithmetic, bool ideal, bool may_be_false, bool may_be_true) {
  return arithmetic.integer({Real(ideal), Real(!may_be_false), Real(may_be_true), false});
}

template <class Compare>
Bounded ordered(A arithmetic, X x) {
  const Interval a = arithmetic.settled(x[0]);
  const Interval b = arithmetic.settled(x[1]);
  const Compare holds;
  return truth(arithmetic, holds(a.ideal, b.ideal),
               a.allows_nan || b.allows_nan || !holds(a.high, b.low), holds(a.low, b.high));
}

Bounded equal(A arithmetic, X x) {
  const Interval a = arithmetic.settled(x[0]);
  const Interval b = arithmetic.settled(x[1]);
  return truth(arithmetic, a.ideal == b.ideal, !is_point(a) || !is_point(b) || a.low != b.low,
               a.low <= b.high && b.low <= a.high);
}

Bounded is_nan(A arithmetic, X x) {
  const Interval value = arithmetic.settled(x[0]);
  return truth(arithmetic, std::isnan(value.ideal), value.has_numbers(), value.allows_nan);
}

Bounded chosen(A arithmetic, X x) {
  const Interval condition = arithmetic.stored(x[0], DType::boolean);
  const Bounded& likely = condition.ideal != 0 ? x[1] : x[2];
  return is_point(condition) ? likely
                             : either(arithmetic, likely, condition.ideal != 0 ? x[2] : x[1]);
}

Bounded whole(A arithmetic, const Bounded& x, Real (*round)(Real)) {
  if (x.is_integer()) return x;
  const Interval value = arithmetic.settled(x);
  return arithmetic.real(
      {round(value.ideal), round(value.low), round(value.high), value.allows_nan});
}

// Tries every pair, since rounding leaves an integer only a few values.
template <class Operation>
Bounded bitwise(A arithmetic, X x) {
  constexpr Real most_pairs = 1024;
  const Interval a = arithmetic.settled(x[0]);
  const Interval b = arithmetic.settled(x[1]);
  const auto at = [](Real left, Real right) {
    return Interval::exactly(static_cast<Real>(
        Operation{}(static_cast<__int128_t>(left), static_cast<__int128_t>(right))));
  };
  if (a.allows_nan || b.allows_nan || !((a.high - a.low + 1) * (b.high - b.low + 1) <= most_pairs))
    return arithmetic.integer(Interval::anything(0));
  Interval result = at(a.ideal, b.ideal);
  for (int left = 0; left <= a.high - a.low; ++left) {
    for (int right = 0; right <= b.high - b.low; ++right)
      result.include(at(a.low + left, b.low + right));
  }
  return arithmetic.integer(result);
}

// As Python's //, and exact for integers.
Bounded floor_quotient(A arithmetic, X x) {
  if (!x[0].is_integer() || !x[1].is_integer())
    return whole(arithmetic, arithmetic.div(x[0], x[1]),
                 [](Real value) { return std::floor(value); });
  const Interval& a = x[0].value;
  const Interval& b = x[1].value;
  if (reaches_zero(b)) return arithmetic.integer(Interval::anything(0));
  Interval result = Interval::exactly(std::floor(a.ideal / b.ideal));
  for (const Real left : {a.low, a.high}) {
    for (const Real right : {b.low, b.high})
      result.include(Interval::exactly(std::floor(left / right)));
  }
  return arithmetic.integer(result);
}

// clang-format off
constexpr Step steps[] = {
    {"add", 2, [](A a, X x) { return a.add(x[0], x[1]); }},
    {"sub", 2, [](A a, X x) { return a.add(x[0], BoundedArithmetic::neg(x[1])); }},
    {"mul", 2, [](A a, X x) { return a.mul(x[0], x[1]); }},
    {"div", 2, [](A a, X x) { return a.div(x[0], x[1]); }},
    {"square", 1, [](A a, X x) { return a.square(x[0]); }},
    {"neg", 1, [](A, X x) { return BoundedArithmetic::neg(x[0]); }},
    {"abs", 1, [](A a, X x) { return absolute(a, x[0]); }},
    {"max", 2, [](A a, X x) { return larger(a, x[0], x[1]); }},
    {"min", 2, [](A a, X x) {
       return BoundedArithmetic::neg(larger(a, BoundedArithmetic::neg(x[0]), BoundedArithmetic::neg(x[1])));
     }},
    {"lt", 2, ordered<std::less<>>},
    {"le", 2, ordered<std::less_equal<>>},
    {"eq", 2, equal},
    {"isnan", 1, is_nan},
    {"where", 3, chosen},
    {"either", 2, [](A a, X x) { return either(a, x[0], x[1]); }},
    {"anything", 0, [](A a, X) { return a.real(Interval::anything(0)); }},
    {"floor", 1, [](A a, X x) { return whole(a, x[0], [](Real v) { return std::floor(v); }); }},
    {"ceil", 1, [](A a, X x) { return whole(a, x[0], [](Real v) { return std::ceil(v); }); }},
    {"trunc", 1, [](A a, X x) { return whole(a, x[0], [](Real v) { return std::trunc(v); }); }},
    {"rint", 1, [](A a, X x) { return whole(a, x[0], [](Real v) { return std::rint(v); }); }},
    {"round", 1, [](A a, X x) { return whole(a, x[0], [](Real v) { return std::round(v); }); }},
    {"floor_div", 2, floor_quotient},
    {"bit_and", 2, bitwise<std::bit_and<>>},
    {"bit_or", 2, bitwise<std::bit_or<>>},
    {"bit_xor", 2, bitwise<std::bit_xor<>>},
};
// clang-format on

}  // namespace

Bounded either(A arithmetic, const Bounded& a, const Bounded& b) {
  Interval both = arithmetic.settled(a);
  both.include(arithmetic.settled(b));
  return like(arithmetic, a.is_integer() && b.is_integer(), both);
}

std::span<const Step> plain_steps() { return steps; }

}  // namespace assay::reference
