// The elementwise functions. One row gives a function's meaning as an operation, as a step of a
// user's expression, and in a sweep.
#pragma once

#include <span>

#include "reference/catalogue/operations.hpp"

namespace assay::reference {

using Intervals = std::array<Interval, 3>;

struct Function {
  std::string_view name;      // as an operation; empty if it is none
  std::string_view spelling;  // in an expression; empty if it is no step
  int inputs;
  DTypeSet dtypes;
  Element at;  // exact arguments
  // For inexact arguments. Null where the function is monotonic on each side of zero in each.
  std::function<Interval(const Arithmetic&, const Intervals&)> over_intervals{};
  // Unrounded and quick, for sweeps. Null if it has no sweep.
  double (*in_double)(double, double) = nullptr;
  Gives gives = Gives::same_dtype;

  [[nodiscard]] Interval over(const Arithmetic& arithmetic, const Intervals& x) const;
};

std::span<const Function> functions();
// By its name as an operation; null if there is none.
const Function* find_function(std::string_view name);

// The element of a copy, and the term of a plain reduction.
inline Interval first_argument(const Arithmetic& /*arithmetic*/, const Arguments& x) {
  return Interval::exactly(x[0]);
}

}  // namespace assay::reference
