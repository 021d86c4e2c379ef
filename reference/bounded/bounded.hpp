// Numbers that carry their own error bound, so that a reference can be written as plain
// mathematics.
//
// A kernel is free to add a sum's terms in any order, to regroup a product, and to move a factor
// into a sum. So the rounding of sums and products is not charged step by step. It is kept beside
// the value, and charged when something else uses the result, unless no order would round at all.
#pragma once

#include "reference/numbers/interval.hpp"

namespace assay::reference {

// What a kernel's arithmetic may do.
struct Precision {
  DType step = DType::f32;  // to which the result of any step may be rounded
  DType sum = DType::f32;   // in which sums accumulate
  // Library functions and a true division, with subnormals kept; otherwise fast intrinsics too.
  bool is_precise = false;
  bool has_tf32_factors = false;
  bool has_rough_tanh = false;
  // A result that is NaN or infinite must come out so; otherwise mathematics says nothing of it.
  bool keeps_non_finite = false;
};

struct Bounded {
  enum class Kind : std::uint8_t { unset, real, integer };

  // Without the rounding that is still owed.
  Interval value;
  // The totals of the positive and of the negative terms. No partial sum is larger.
  double positive = 0;
  double negative = 0;
  // What the terms owe, before they are added.
  double owed = 0;
  std::int32_t terms = 1;
  // Every term is a multiple of two to this power.
  std::int16_t quantum = 0;
  Kind kind : 2 = Kind::unset;
  // No order of evaluation rounds, so nothing is owed so far.
  bool is_exact : 1 = false;
  // Further terms, which are exactly zero. They cost a sum no rounding, but a running mean some.
  std::uint16_t zeros : 13 = 0;
  static constexpr int most_zeros = (1 << 13) - 1;

  [[nodiscard]] bool is_integer() const { return kind == Kind::integer; }
};

inline bool is_point(const Interval& x) { return x.low == x.high && !x.allows_nan; }
// The largest, or 0 for NaN.
inline Real magnitude_of(const Interval& x) {
  return x.has_numbers() ? std::max(-x.low, x.high) : 0;
}
inline bool reaches_zero(const Interval& x) { return x.low <= 0 && x.high >= 0; }

class BoundedArithmetic {
 public:
  explicit BoundedArithmetic(const Precision& precision);

  [[nodiscard]] const Precision& precision() const { return precision_; }
  // The relative and the absolute error of one step's rounding.
  [[nodiscard]] double unit() const { return unit_; }
  [[nodiscard]] double finest() const { return finest_; }

  // An input or a constant.
  [[nodiscard]] Bounded real(Real value) const;
  // A result that already holds all its error.
  [[nodiscard]] Bounded real(const Interval& value) const;
  [[nodiscard]] Bounded integer(const Interval& value) const;
  [[nodiscard]] Bounded integer(Real value) const { return integer(Interval::exactly(value)); }

  [[nodiscard]] Bounded add(const Bounded& a, const Bounded& b) const;
  [[nodiscard]] Bounded mul(const Bounded& a, const Bounded& b) const;
  [[nodiscard]] Bounded div(const Bounded& dividend, const Bounded& b) const;
  [[nodiscard]] Bounded square(const Bounded& x) const;
  [[nodiscard]] static Bounded neg(Bounded x);

  // All that a kernel may hold for it.
  [[nodiscard]] Interval settled(const Bounded& x) const;
  // A conversion that the reference asks for. A kernel may skip a rounding to 16 bits or more.
  [[nodiscard]] Bounded converted(const Bounded& x, DType dtype) const;
  // All that a kernel may store for it.
  [[nodiscard]] Interval stored(const Bounded& x, DType dtype) const;

 private:
  [[nodiscard]] bool fits(const Bounded& x, int bits) const;
  [[nodiscard]] bool may_overflow(const Bounded& x) const;
  [[nodiscard]] double all_owed(const Bounded& x) const;
  [[nodiscard]] Bounded product(const Bounded& a, const Bounded& b, bool has_factors) const;
  [[nodiscard]] Bounded as_running_mean(Bounded sum, Real count) const;
  [[nodiscard]] Interval stored_as_integer(const Bounded& x, DType dtype) const;

  Precision precision_;
  double unit_;
  double finest_;
  double largest_step_;
  double largest_sum_;
  int finest_quantum_;
};

}  // namespace assay::reference
