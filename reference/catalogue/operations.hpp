// The catalogue of operations: what each takes and what it must give.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "reference/numbers/arithmetic.hpp"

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
  softmax,  // and a user's operations from a row to a row
  by_host,  // by a user's function of the whole row
  range,
  last_positive,
};

enum class Gives : std::uint8_t { same_dtype, boolean, any_dtype };

using Arguments = std::array<Real, 3>;
using Element = std::function<Interval(const Arithmetic& arithmetic, const Arguments& x)>;
using Rows = std::array<std::vector<double>, 3>;
using RowReference = std::function<std::vector<Interval>(const Rows& rows)>;

struct Operation {
  std::string_view name;
  int inputs;
  DTypeSet dtypes;
  // One output of an elementwise operation, or one term of a reduction. The catalogue's terms are
  // exact.
  Element element;
  Fold fold = Fold::none;
  Gives gives = Gives::same_dtype;
  // For a fused operation, its expression. Its steps are computed in the working type.
  std::string_view formula{};
  bool is_users = false;
  // Takes the place of `element` where a user's function needs a whole row.
  RowReference rows{};

  [[nodiscard]] bool is_elementwise() const { return fold == Fold::none; }
  [[nodiscard]] bool removes_axes() const { return fold != Fold::none && fold != Fold::softmax; }
  [[nodiscard]] bool is_fused() const { return !formula.empty(); }
  [[nodiscard]] bool has_atomic_form() const { return fold >= Fold::sum && fold <= Fold::max; }
  [[nodiscard]] bool needs_an_element() const { return fold >= Fold::min && fold <= Fold::argmax; }

  [[nodiscard]] DType input_dtype(DType dtype, int input) const;
  [[nodiscard]] DType default_output(DType dtype) const;
  [[nodiscard]] bool library_writes(DType dtype, DType output) const;
  // Also the narrower integers that other kernels write.
  [[nodiscard]] bool allows_output(DType dtype, DType output) const;

  // `element`, computed as the contract says for this dtype, or with every step in it if `narrow`.
  [[nodiscard]] Interval term(DType dtype, const Arguments& x, bool narrow = false) const;
  [[nodiscard]] Interval elementwise_result(DType dtype, DType output, const Arguments& x,
                                            bool narrow = false) const;
};

std::span<const Operation> operations();
// Also finds users' operations.
const Operation* find_operation(std::string_view name);
// Copies the name and the formula, and replaces a user's operation of that name. Throws
// std::invalid_argument for a name in the catalogue. No other thread may be using operations.
void define_operation(Operation operation);

}  // namespace assay::reference
