#include "reference/bounded/bounded.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "reference/oracles/rounded_reductions.hpp"

namespace assay::reference {
namespace {

using Kind = Bounded::Kind;

// Covers the reference's own roundings, which are 2^11 times smaller than those of f64.
constexpr double margin = 1 + 0x1p-8;
// Of zero, which is a multiple of everything.
constexpr int coarsest_quantum = 4096;
constexpr int tf32_bits = 11;

int quantum_of(Real value) {
  const auto nearest = static_cast<double>(value);
  if (value == 0 || !std::isfinite(value)) return coarsest_quantum;
  if (nearest != value) return -coarsest_quantum;
  const auto bits = std::bit_cast<Bits>(nearest);
  const auto field = static_cast<int>(bits >> 52 & 0x7ff);
  return std::max(field, 1) - 1075 + std::countr_zero(bits | Bits{1} << 52);
}

double size_of_terms(const Bounded& x) { return std::max(x.positive, x.negative); }

bool is_plain_zero(const Bounded& x) {
  return x.is_exact && x.value.low == 0 && size_of_terms(x) == 0;
}

// Infinities are exact, and take no part in what is owed.
double finite_part(Real magnitude) { return std::isfinite(magnitude) ? magnitude : 0; }

double finite_size(const Interval& x) {
  return std::max(finite_part(std::fabs(x.low)), finite_part(std::fabs(x.high)));
}

bool is_finite(const Interval& x) { return !x.allows_nan && magnitude_of(x) < infinity; }

template <class Operation>
Interval at_corners(const Interval& a, const Interval& b, Operation operation) {
  Interval result = Interval::exactly(operation(a.ideal, b.ideal));
  if (!is_point(a) || !is_point(b)) {
    for (const Real x : {a.low, a.high}) {
      for (const Real y : {b.low, b.high}) result.include(Interval::exactly(operation(x, y)));
    }
  }
  result.allows_nan = result.allows_nan || a.allows_nan || b.allows_nan;
  return result;
}

Interval sum_of(const Interval& a, const Interval& b) {
  const Interval sum{a.ideal + b.ideal, a.low + b.low, a.high + b.high};
  return is_finite(a) && is_finite(b) ? sum : at_corners(a, b, std::plus{});
}

Interval product_of(const Interval& a, const Interval& b) {
  if (is_finite(a) && is_finite(b)) {
    const auto [low, high] =
        std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return {a.ideal * b.ideal, low, high};
  }
  Interval result = at_corners(a, b, std::multiplies{});
  if ((reaches_zero(a) && magnitude_of(b) == infinity) ||
      (reaches_zero(b) && magnitude_of(a) == infinity)) {
    result.allows_nan = true;
    if (!is_point(a) || !is_point(b)) result.include(Interval::exactly(0));
  }
  return result;
}

Interval every_value_of(DType integer, Real ideal) {
  return {round_to(integer, ideal), least(integer), largest(integer), false};
}

// Casts to 8 bits saturate in CUDA, and overflow in PyTorch.
Interval rounded(const Interval& x, DType dtype) {
  Interval result = x.rounded_to(dtype);
  const Real most = largest(dtype);
  if (size_of(dtype) > 1 || magnitude_of(x) < most + ulp_at(dtype, most) / 2) return result;
  for (const Real end : {x.low, x.high})
    result.include(Interval::exactly(std::clamp(round_to(dtype, end), -most, most)));
  result.allows_nan = result.allows_nan || !format_of(dtype).has_infinity;
  return result;
}

}  // namespace

BoundedArithmetic::BoundedArithmetic(const Precision& precision)
    : precision_(precision),
      unit_(margin * unit_roundoff(precision.step)),
      finest_(precision.is_precise || precision.step == DType::f16
                  ? smallest_subnormal(precision.step)
                  : smallest_normal(precision.step)),
      largest_step_(largest(precision.step)),
      largest_sum_(largest(precision.sum)),
      finest_quantum_(std::ilogb(finest_)) {}

bool BoundedArithmetic::fits(const Bounded& x, int bits) const {
  return x.quantum >= finest_quantum_ && size_of_terms(x) <= largest_step_ &&
         size_of_terms(x) <= std::ldexp(1.0, std::min(x.quantum + bits, 1024));
}

Bounded BoundedArithmetic::real(const Interval& value) const {
  Bounded x{value};
  x.kind = Kind::real;
  x.positive = value.high > 0 ? finite_size({0, std::max<Real>(value.low, 0), value.high}) : 0;
  x.negative = value.low < 0 ? finite_size({0, value.low, std::min<Real>(value.high, 0)}) : 0;
  if (!is_point(value)) return x;
  x.quantum = static_cast<std::int16_t>(quantum_of(value.low));
  x.is_exact = fits(x, format_of(precision_.step).precision);
  return x;
}

Bounded BoundedArithmetic::real(Real value) const {
  Bounded x = real(Interval::exactly(value));
  if (!x.is_exact) x.owed = unit_ * size_of_terms(x) + finest_;
  return x;
}

Bounded BoundedArithmetic::integer(const Interval& value) const {
  const bool is_whole = is_finite(value) && magnitude_of(value) < 0x1p64L;
  Bounded x = real(is_whole ? value : Interval::anything(value.ideal));
  if (!x.is_exact) x.owed = unit_ * size_of_terms(x);  // if it becomes a float
  x.kind = Kind::integer;
  return x;
}

double BoundedArithmetic::all_owed(const Bounded& x) const {
  if (x.terms == 1) return x.owed;
  const double additions = x.terms - 1;
  const double adding =
      margin * error_of_roundings(precision_.sum, additions) * (size_of_terms(x) + x.owed);
  const double narrowing = precision_.step != precision_.sum ? unit_ * finite_size(x.value) : 0;
  return x.owed + adding + narrowing + additions * finest_;
}

bool BoundedArithmetic::may_overflow(const Bounded& x) const {
  return size_of_terms(x) > largest_sum_ / 2 || finite_size(x.value) > largest_step_ / 2;
}

Interval BoundedArithmetic::settled(const Bounded& x) const {
  if (x.is_exact || x.is_integer() || !x.value.has_numbers()) return x.value;
  const Real error = all_owed(x);
  if (!std::isfinite(error)) return Interval::anything(x.value.ideal);
  Interval result{x.value.ideal, x.value.low - error, x.value.high + error, x.value.allows_nan};
  // Terms of one sign cannot sum to the other.
  if (x.negative == 0 && x.value.low >= 0) result.low = std::max<Real>(result.low, 0);
  if (x.positive == 0 && x.value.high <= 0) result.high = std::min<Real>(result.high, 0);
  const bool rises = result.high > largest_step_ || x.positive + error > largest_sum_;
  const bool falls = result.low < -largest_step_ || x.negative + error > largest_sum_;
  result.allows_nan = result.allows_nan || (rises && falls);
  if (rises && x.positive > 0) result.high = infinity;
  if (falls && x.negative > 0) result.low = -infinity;
  return result;
}

Bounded BoundedArithmetic::neg(Bounded x) {
  x.value = {-x.value.ideal, -x.value.high, -x.value.low, x.value.allows_nan};
  std::swap(x.positive, x.negative);
  return x;
}

Bounded BoundedArithmetic::add(const Bounded& a, const Bounded& b) const {
  if (a.is_integer() && b.is_integer()) return integer(sum_of(a.value, b.value));
  Bounded sum = is_plain_zero(a) ? b : a;
  sum.kind = Kind::real;
  const bool adds_zero = is_plain_zero(a) || is_plain_zero(b);
  sum.zeros = std::min(a.zeros + b.zeros + (adds_zero ? 1 : 0), Bounded::most_zeros);
  if (adds_zero) return sum;
  sum.value = sum_of(a.value, b.value);
  sum.positive += b.positive;
  sum.negative += b.negative;
  sum.owed += b.owed;
  sum.terms =
      static_cast<std::int32_t>(std::min<std::int64_t>(std::int64_t{a.terms} + b.terms, INT32_MAX));
  sum.quantum = std::min(a.quantum, b.quantum);
  sum.is_exact = a.is_exact && b.is_exact && fits(sum, format_of(precision_.step).precision);
  return sum;
}

Bounded BoundedArithmetic::product(const Bounded& a, const Bounded& b, bool has_factors) const {
  if (may_overflow(a) && a.owed + (a.terms - 1) > 0)
    return product(real(settled(a)), b, has_factors);
  if (may_overflow(b) && b.owed + (b.terms - 1) > 0)
    return product(a, real(settled(b)), has_factors);
  if ((is_plain_zero(a) && is_finite(b.value)) || (is_plain_zero(b) && is_finite(a.value)))
    return real(0);
  Bounded result{product_of(a.value, b.value)};
  result.kind = Kind::real;
  const double size_a = finite_size(a.value);
  const double size_b = finite_size(b.value);
  // One factor may have gone into each term of the other.
  const bool spreads_over_a = size_of_terms(a) * size_b >= size_a * size_of_terms(b);
  const Bounded& spread = spreads_over_a ? a : b;
  const Interval& factor = (spreads_over_a ? b : a).value;
  const double up = factor.high > 0 ? finite_size(factor) : 0;
  const double down = factor.low < 0 ? finite_size(factor) : 0;
  result.positive = std::max(spread.positive * up, spread.negative * down);
  result.negative = std::max(spread.negative * up, spread.positive * down);

  const bool rounds_factors = has_factors && precision_.has_tf32_factors;
  const double rounding = unit_ + (rounds_factors ? margin * 0x1p-9 : 0);  // tf32 may truncate
  const double owed_a = all_owed(a);
  const double owed_b = all_owed(b);
  result.owed = owed_a * (size_b + owed_b) + size_a * owed_b +
                rounding * (result.positive + result.negative) + finest_;
  result.quantum = static_cast<std::int16_t>(
      std::clamp(a.quantum + b.quantum, -coarsest_quantum, coarsest_quantum));
  result.is_exact = a.is_exact && b.is_exact &&
                    fits(result, format_of(precision_.step).precision) &&
                    (!rounds_factors || (fits(a, tf32_bits) && fits(b, tf32_bits)));
  // An infinity takes the sign of a factor that rounding may have changed.
  if ((magnitude_of(a.value) == infinity && reaches_zero(settled(b))) ||
      (magnitude_of(b.value) == infinity && reaches_zero(settled(a))))
    return real(product_of(settled(a), settled(b)));
  return result;
}

Bounded BoundedArithmetic::mul(const Bounded& a, const Bounded& b) const {
  if (a.is_integer() && b.is_integer()) return integer(product_of(a.value, b.value));
  return product(a, b, true);
}

Bounded BoundedArithmetic::square(const Bounded& x) const {
  Interval size = settled(x);
  if (size.has_numbers()) {
    size = {std::fabs(size.ideal),
            reaches_zero(size) ? 0 : std::min(std::fabs(size.low), std::fabs(size.high)),
            magnitude_of(size), size.allows_nan};
  }
  const Bounded root = x.is_integer() ? integer(size) : real(size);
  return mul(root, root);
}

Bounded BoundedArithmetic::as_running_mean(Bounded sum, Real count) const {
  if (count > sum.terms && size_of_terms(sum) > 0)
    sum.terms =
        static_cast<std::int32_t>(std::min<Real>({count, Real(sum.terms) + sum.zeros, INT32_MAX}));
  // Each merge of two means rounds their gap and its share. In all, a term counts log2(n) times.
  if (count > 1 && sum.terms > 1) {
    const int merges = std::bit_width(static_cast<unsigned>(sum.terms - 1));
    sum.owed += error_of_roundings(precision_.sum, (precision_.is_precise ? 3 : 5) * merges) *
                (sum.positive + sum.negative);
  }
  // It takes the mean so far from the next term. Scores that a mask hides are only ever -inf.
  if (sum.value.high == infinity && count > 1 && sum.terms + std::int64_t{sum.zeros} > 1 &&
      !precision_.keeps_non_finite)
    sum.value.allows_nan = true;
  return sum;
}

Bounded BoundedArithmetic::div(const Bounded& dividend, const Bounded& b) const {
  const Interval divisor = settled(b);
  const Bounded a =
      b.is_integer() && is_point(divisor) ? as_running_mean(dividend, divisor.low) : dividend;
  if (reaches_zero(divisor) && !is_point(divisor))
    return real(Interval::anything(a.value.ideal / divisor.ideal));
  Bounded reciprocal =
      real(Interval{1 / divisor.ideal, 1 / divisor.high, 1 / divisor.low, divisor.allows_nan});
  // A mean may be a running one, whose divisors are not all powers of two.
  if (!reciprocal.is_exact || a.terms > 1) {
    // With the product's rounding, a fast division has two ulps.
    if (!precision_.is_precise) reciprocal.owed = 3 * unit_ * size_of_terms(reciprocal) + finest_;
    reciprocal.is_exact = false;
  }
  return product(a, reciprocal, false);
}

Interval BoundedArithmetic::stored_as_integer(const Bounded& x, DType dtype) const {
  const Interval value = settled(x);
  if (dtype == DType::boolean) {
    const bool is_zero = is_point(value) && value.low == 0;
    return {Real(value.ideal != 0), Real(!reaches_zero(value)), Real(!is_zero), false};
  }
  if (x.is_integer() && is_point(value)) {
    const auto bits = static_cast<Bits>(std::fabs(value.low));
    return Interval::exactly(wrap_to(dtype, value.low < 0 ? 0 - bits : bits));
  }
  const bool is_inside =
      !value.allows_nan && value.low > least(dtype) - 1 && value.high < largest(dtype) + 1;
  return is_inside ? value.rounded_to(dtype) : every_value_of(dtype, value.ideal);
}

Bounded BoundedArithmetic::converted(const Bounded& x, DType dtype) const {
  if (!is_float(dtype)) return integer(stored_as_integer(x, dtype));
  Bounded same = x;
  same.kind = Kind::real;
  if (size_of(dtype) > size_of(precision_.step) || dtype == precision_.step) return same;
  const Interval unrounded = settled(same);
  Interval result = rounded(unrounded, dtype);
  if (size_of(dtype) > 1) {
    result.include(unrounded);
    result.ideal = unrounded.ideal;
  }
  return real(result);
}

Interval BoundedArithmetic::stored(const Bounded& x, DType dtype) const {
  if (!is_float(dtype)) return stored_as_integer(x, dtype);
  Bounded as_real = x;
  as_real.kind = Kind::real;
  Interval value = settled(as_real);
  if (!precision_.keeps_non_finite) {
    if (!value.has_numbers() || std::isnan(value.ideal)) return Interval::anything(value.ideal);
    value.allows_nan = value.allows_nan || magnitude_of(value) == infinity;
  }
  Interval result = rounded(value, dtype);
  if (reaches_zero(result)) result.include(Interval::between(0, 0, 0));
  return result;
}

}  // namespace assay::reference
