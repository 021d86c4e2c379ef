// The catalogue of operations: what each takes and what it must give.
#pragma once

#include <span>

#include "reference/arithmetic.hpp"

namespace assay::reference {

enum class Fold : std::uint8_t {
  none,
  sum,
  prod,
  min,
  max,
  argmin,
  argmax,
  any,
  all,
  mean,
  var,
  norm2,
  logsumexp,
  softmax,
  range,
  last_positive,
};

enum class Gives : std::uint8_t { same_dtype, boolean, any_dtype };

using Arguments = std::array<Real, 3>;

struct Operation {
  std::string_view name;
  int inputs;
  DTypeSet dtypes;
  // One output of an elementwise operation, or one term of a reduction, which must then be exact.
  Interval (*element)(const Arithmetic& arithmetic, const Arguments& x);
  Fold fold = Fold::none;
  Gives gives = Gives::same_dtype;
  // For a fused operation, its expression. Its steps are computed in the working type.
  std::string_view formula{};

  [[nodiscard]] bool is_elementwise() const { return fold == Fold::none; }
  [[nodiscard]] bool removes_axes() const { return fold != Fold::none && fold != Fold::softmax; }
  [[nodiscard]] bool is_fused() const { return !formula.empty(); }
  [[nodiscard]] bool has_atomic_form() const { return fold >= Fold::sum && fold <= Fold::max; }
  [[nodiscard]] bool needs_an_element() const { return fold >= Fold::min && fold <= Fold::argmax; }

  [[nodiscard]] DType input_dtype(DType dtype, int input) const;
  [[nodiscard]] DType default_output(DType dtype) const;
  [[nodiscard]] bool allows_output(DType dtype, DType output) const;

  // `element`, computed as the contract says for this dtype.
  [[nodiscard]] Interval term(DType dtype, const Arguments& x) const;
  [[nodiscard]] Interval elementwise_result(DType dtype, DType output, const Arguments& x) const;
};

std::span<const Operation> operations();
const Operation* find_operation(std::string_view name);

}  // namespace assay::reference
