// An operation: what it takes and what it must give.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "reference/numbers/arithmetic.hpp"
#include "reference/oracles/fold.hpp"
#include "reference/signature/signature.hpp"

namespace assay::reference {

enum class Gives : std::uint8_t { same_dtype, boolean, any_dtype };

using Arguments = std::array<Real, 3>;
using Element = std::function<Interval(const Arithmetic& arithmetic, const Arguments& x)>;
using Rows = std::array<std::vector<Real>, 3>;
using RowReference = std::function<std::vector<Interval>(const Rows& rows)>;

struct Operation {
  std::string name;
  int inputs;
  DTypeSet dtypes;
  // One output of an elementwise operation, or one term of a reduction. The terms of a built-in
  // reduction are exact.
  Element element;
  Fold fold = Fold::none;
  Gives gives = Gives::same_dtype;
  // For a fused operation, its expression. Its steps are computed in the working type.
  std::string formula{};
  bool is_users = false;
  // Takes the place of `element` where a user's function needs a whole row.
  RowReference rows{};
  RowResult row_result = RowResult::share;
  // With one, its operands take the place of `inputs`, and its claim holds the reference.
  std::shared_ptr<const Signature> signature{};
  bool has_host_reference = false;

  [[nodiscard]] bool is_built_in(std::string_view as) const { return !is_users && name == as; }
  [[nodiscard]] bool is_elementwise() const { return fold == Fold::none; }
  [[nodiscard]] bool removes_axes() const { return fold != Fold::none && fold != Fold::softmax; }
  [[nodiscard]] bool is_scan() const { return row_result >= RowResult::sum_through; }
  [[nodiscard]] bool is_fused() const { return !formula.empty(); }
  [[nodiscard]] bool has_atomic_form() const { return fold >= Fold::sum && fold <= Fold::max; }
  [[nodiscard]] bool needs_an_element() const { return fold >= Fold::min && fold <= Fold::argmax; }

  [[nodiscard]] DType input_dtype(DType dtype, int input) const;
  [[nodiscard]] DType default_output(DType dtype) const;
  // The default, any for a cast, and f32 for a reduction of halves.
  [[nodiscard]] bool usually_writes(DType dtype, DType output) const;
  // Also the narrower integers that some kernels write.
  [[nodiscard]] bool allows_output(DType dtype, DType output) const;

  // `element`, computed as the contract says for this dtype, or with every step in it if `narrow`.
  [[nodiscard]] Interval term(DType dtype, const Arguments& x, bool narrow = false) const;
  [[nodiscard]] Interval elementwise_result(DType dtype, DType output, const Arguments& x,
                                            bool narrow = false) const;
};

// Shared, so that a case stays valid after the catalogue that it came from. Compare them by name.
using SharedOperation = std::shared_ptr<const Operation>;

}  // namespace assay::reference
