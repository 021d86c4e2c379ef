// Sums and products. Both notice data whose result is exact in any order, and then allow no error.
#include <algorithm>
#include <bit>

#include "reference/oracles/rounded_reductions.hpp"

namespace assay::reference {
namespace {

// The largest power of two that divides a finite, non-zero double.
Real lowest_bit(Real value) {
  const auto magnitude = static_cast<double>(std::fabs(value));
  const auto bits = std::bit_cast<Bits>(magnitude);
  const bool is_power_of_two = bits << 12 == 0;
  return is_power_of_two ? magnitude : magnitude - std::bit_cast<double>(bits & (bits - 1));
}

class Sum : public Oracle {
 public:
  Sum(Fold fold, const ReductionSetting& setting)
      : fold_(fold), setting_(setting), accumulator_(setting.accumulator()) {}

  void add(const Term& term) override {
    const bool squares = fold_ == Fold::norm2;
    const Real value = squares ? term.value * term.value : term.value;
    if (!std::isfinite(value)) {
      non_finite_ += value;
    } else if (value != 0) {
      const Real total = value * static_cast<Real>(term.count);
      const Real bit = lowest_bit(term.value);
      sum_.add(total);
      (value > 0 ? positive_ : negative_) += std::fabs(total);
      quantum_ = std::min(quantum_, squares ? bit * bit : bit);
    }
  }

  [[nodiscard]] Interval result() const override {
    Interval total = accumulated();
    if (fold_ == Fold::mean) total = has_whole_range() ? scaled_mean(total) : divided(total);
    if (fold_ == Fold::norm2 && has_whole_range()) {
      total = {std::sqrt(total.ideal), scaled_root(total.low), scaled_root(total.high),
               total.allows_nan};
    } else if (fold_ == Fold::norm2) {
      const Arithmetic arithmetic(accumulator_);
      const auto root = [&](Real x) {
        return arithmetic.sqrt(round_to(accumulator_, maximum(x, 0))).ideal;
      };
      // The squares may overflow, and need not: a kernel can scale them.
      const Real low = std::isinf(root(total.low))
                           ? std::sqrt(total.low) * (1 - 2 * unit_roundoff(accumulator_))
                           : root(total.low);
      total = {std::sqrt(total.ideal), low, root(total.high), total.allows_nan};
    }
    return total.rounded_to(setting_.output);
  }

 private:
  [[nodiscard]] bool has_whole_range() const {
    return setting_.has_whole_range && fold_ != Fold::sum;
  }

  [[nodiscard]] Interval accumulated() const {
    const Real relative = error_of_roundings(
        accumulator_, static_cast<Real>(setting_.depth) + (fold_ == Fold::norm2 ? 1 : 0));
    const Real most = has_whole_range() ? infinity : largest(accumulator_);
    const bool may_overflow_up = positive_ * (1 + relative) > most;
    const bool may_overflow_down = negative_ * (1 + relative) > most;
    if (non_finite_ != 0) {
      Interval result = Interval::exactly(non_finite_);
      if (non_finite_ > 0 ? may_overflow_down : may_overflow_up) result.allows_nan = true;
      return result;
    }
    const bool flushes = (setting_.is_atomic || setting_.flushes) && is_flushed(accumulator_);
    const Real finest = flushes ? smallest_normal(accumulator_) : setting_.finest();
    // Every partial sum is a multiple of the quantum, and no larger than one sign's total.
    const bool is_exact = quantum_ >= finest &&
                          std::max(positive_, negative_) <= quantum_ / unit_roundoff(accumulator_);
    Real error = 0;
    if (!is_exact) {
      error = relative * (positive_ + negative_);
      if (flushes) error += 2 * static_cast<Real>(setting_.depth) * finest;
      if (fold_ == Fold::norm2 && !has_whole_range())
        error += static_cast<Real>(setting_.count) * finest;
    }
    Interval result = Interval::around(sum_.value(), error);
    if (may_overflow_up) result.high = infinity;
    if (may_overflow_down) result.low = -infinity;
    result.allows_nan = may_overflow_up && may_overflow_down;
    return result;
  }

  // The count is rounded to the accumulator's type, and so is the quotient.
  [[nodiscard]] Interval divided(const Interval& total) const {
    const auto count = static_cast<Real>(setting_.count);
    if (count == 0) return Interval::exactly(not_a_number);
    Interval mean{total.ideal / count, total.low / count, total.high / count, total.allows_nan};
    const Arithmetic arithmetic(accumulator_);
    mean.include(arithmetic.div(total.rounded_to(accumulator_),
                                Interval::exactly(round_to(accumulator_, count))));
    return mean;
  }

  // The same roundings with an exponent of any size. No mean of finite values is infinite.
  [[nodiscard]] Interval scaled_mean(const Interval& total) const {
    if (non_finite_ != 0 || setting_.count == 0) return divided(total);
    const Real scale = std::max(-total.low, total.high) > largest(accumulator_) ? 0x1p-64L : 1;
    const Interval mean =
        divided({total.ideal * scale, total.low * scale, total.high * scale, false});
    const Real most = largest(setting_.dtype);
    return {mean.ideal / scale, std::max(mean.low / scale, -most),
            std::min(mean.high / scale, most), false};
  }

  [[nodiscard]] Real scaled_root(Real squares) const {
    if (!std::isfinite(squares) || squares <= 0) return maximum(squares, 0);
    const int power = std::ilogb(squares) / 2;
    const Real near_one = round_to(accumulator_, std::ldexp(squares, -2 * power));
    return round_to(accumulator_, std::ldexp(Arithmetic(accumulator_).sqrt(near_one).ideal, power));
  }

  Fold fold_;
  ReductionSetting setting_;
  DType accumulator_;
  CompensatedSum sum_;
  Real positive_ = 0;
  Real negative_ = 0;
  Real non_finite_ = 0;
  Real quantum_ = infinity;
};

class Product : public Oracle {
 public:
  explicit Product(const ReductionSetting& setting)
      : setting_(setting), accumulator_(setting.accumulator()) {}

  void add(const Term& term) override {
    const Real magnitude = std::fabs(term.value);
    if (std::signbit(term.value) && term.count % 2 == 1) sign_ = -sign_;
    if (!std::isfinite(magnitude) || magnitude == 0) {
      special_ *= magnitude;
    } else if (magnitude != 1) {
      const auto power = [&](Real base) {
        return term.count == 1 ? base : std::pow(base, static_cast<Real>(term.count));
      };
      (magnitude > 1 ? growing_ : shrinking_) *= power(magnitude);
      odd_part_ *= power(magnitude / lowest_bit(magnitude));
      inexact_factors_ += static_cast<Real>(term.count);
    }
  }

  [[nodiscard]] Interval result() const override {
    Interval product = magnitude();
    if (sign_ < 0) product = {-product.ideal, -product.high, -product.low, product.allows_nan};
    return product.rounded_to(setting_.output);
  }

 private:
  // Every partial product lies between the product of the small factors and that of the large.
  [[nodiscard]] Interval magnitude() const {
    if (std::isnan(special_)) return Interval::exactly(not_a_number);
    const Real relative =
        error_of_roundings(accumulator_, inexact_factors_) + inexact_factors_ * own_error;
    const bool may_overflow = growing_ * (1 + relative) > largest(accumulator_);
    const bool may_underflow = shrinking_ < smallest_normal(accumulator_) * (1 + relative);
    if (special_ != 1) {
      return {special_, special_, special_, special_ == 0 ? may_overflow : may_underflow};
    }
    const Real ideal = growing_ * shrinking_;
    if (may_overflow && may_underflow) return {ideal, 0, infinity, true};
    if (std::isinf(ideal)) return Interval::exactly(infinity);
    const bool is_exact = odd_part_ <= 1 / unit_roundoff(accumulator_) && !may_underflow;
    Real error = is_exact ? 0 : relative * ideal;
    if (may_underflow) {
      error += inexact_factors_ * setting_.finest() * growing_ * (1 + relative);
    }
    return {ideal, std::max<Real>(ideal - error, 0), may_overflow ? infinity : ideal + error,
            false};
  }

  ReductionSetting setting_;
  DType accumulator_;
  Real sign_ = 1;
  Real special_ = 1;  // the product of the zeros, infinities and NaN
  Real growing_ = 1;
  Real shrinking_ = 1;
  Real odd_part_ = 1;
  Real inexact_factors_ = 0;
};

}  // namespace

std::unique_ptr<Oracle> make_sum_oracle(Fold fold, const ReductionSetting& setting) {
  return std::make_unique<Sum>(fold, setting);
}

std::unique_ptr<Oracle> make_product_oracle(const ReductionSetting& setting) {
  return std::make_unique<Product>(setting);
}

}  // namespace assay::reference
