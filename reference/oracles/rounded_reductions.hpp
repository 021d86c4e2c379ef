// The float reductions, whose bounds follow from the accumulator's precision and the depth of the
// summation. docs/accuracy.md derives them.
#pragma once

#include "reference/oracles/reduction.hpp"

namespace assay::reference {

// For sum, mean and norm2.
std::unique_ptr<Oracle> make_sum_oracle(Fold fold, const ReductionSetting& setting);
std::unique_ptr<Oracle> make_product_oracle(const ReductionSetting& setting);
std::unique_ptr<Oracle> make_variance_oracle(const ReductionSetting& setting);

// The reference's own relative error, from a few roundings in Real.
inline constexpr Real own_error = 0x1p-61L;

// The relative error of `count` roundings in a row: (1 + u)^count - 1.
inline Real error_of_roundings(DType dtype, Real count) {
  const Real first_order = count * unit_roundoff(dtype);
  return (first_order < 0.5L ? first_order / (1 - first_order) : std::expm1(first_order)) +
         own_error;
}

// Neumaier's summation: about twice the precision of Real, whatever the count.
class CompensatedSum {
 public:
  void add(Real value) {
    const Real sum = sum_ + value;
    lost_ += std::fabs(sum_) >= std::fabs(value) ? (sum_ - sum) + value : (value - sum) + sum_;
    sum_ = sum;
  }
  void scale(Real factor) {
    sum_ *= factor;
    lost_ *= factor;
  }
  [[nodiscard]] Real value() const { return sum_ + lost_; }

 private:
  Real sum_ = 0;
  Real lost_ = 0;
};

}  // namespace assay::reference
