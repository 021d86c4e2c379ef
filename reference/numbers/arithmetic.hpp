// Each elementwise step in one dtype, from the intervals of its arguments to that of its result.
#pragma once

#include "reference/numbers/interval.hpp"

namespace assay::reference {

// A function with the error that the CUDA C++ Programming Guide allows it, in ulps from the
// correctly rounded result.
struct MathFunction {
  Real (*wide)(Real);
  double (*fast)(double);  // accurate enough for every dtype but f64
  int f32_ulps;
  int f64_ulps;
};

class Arithmetic {
 public:
  explicit Arithmetic(DType dtype) : dtype_(dtype) {}

  [[nodiscard]] DType dtype() const { return dtype_; }

  // Correctly rounded; integers wrap.
  [[nodiscard]] Interval add(const Interval& a, const Interval& b) const;
  [[nodiscard]] Interval sub(const Interval& a, const Interval& b) const;
  [[nodiscard]] Interval mul(const Interval& a, const Interval& b) const;
  // A divisor that is not exact must not contain zero.
  [[nodiscard]] Interval div(const Interval& a, const Interval& b) const;
  [[nodiscard]] Interval sqrt(Real x) const;
  [[nodiscard]] Interval fma(Real a, Real b, Real c) const;
  [[nodiscard]] Interval neg(Real x) const;
  [[nodiscard]] Interval abs(Real x) const;

  // The function must be monotonic over an argument that is not exact.
  [[nodiscard]] Interval apply(const MathFunction& function, const Interval& x) const;
  [[nodiscard]] Interval pow(Real base, Real exponent) const;

 private:
  template <class Operation>
  Interval at_corners(const Interval& a, const Interval& b, Operation operation) const;
  [[nodiscard]] Interval apply_at(const MathFunction& function, Real x) const;
  [[nodiscard]] Interval within_ulps(Real exact, int f32_ulps, int f64_ulps) const;

  DType dtype_;
};

// NaN wins, and -0 is below +0.
Real minimum(Real a, Real b);
Real maximum(Real a, Real b);

}  // namespace assay::reference
