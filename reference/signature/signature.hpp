// What a kernel takes and gives: `x: T[M,N], eps: f32 in 1e-6..1e-3 -> y: T[M,N]`.
#pragma once

#include "reference/numbers/number.hpp"
#include "reference/signature/formula.hpp"

namespace assay::reference {

inline constexpr std::size_t most_operands = 32;
inline constexpr std::size_t most_batch_axes = 3;
inline constexpr std::size_t most_named_axes = 5;

// One end of a range of values.
struct Limit {
  Real number = 0;
  std::optional<Formula> formula{};

  [[nodiscard]] Real at(Formula::Values dimensions) const {
    return formula ? static_cast<Real>(formula->at(dimensions).value_or(0)) : number;
  }
};

// Of the values along an operand's last axis.
enum class Order : std::uint8_t { any, distinct, sorted, offsets };
enum class Spacing : std::uint8_t { dense, padded, strided };

struct Operand {
  std::string name;
  std::optional<DType> dtype{};  // none for T
  bool is_input = false;
  bool is_output = false;
  bool is_scalar = false;  // passed by value
  bool has_batch = false;
  std::vector<Formula> extents{};
  std::optional<std::array<Limit, 2>> range{};
  Order order = Order::any;
  Spacing spacing = Spacing::dense;
  int alignment = 0;  // in bytes; 0 for an element's
};

struct Signature {
  std::string text;
  std::vector<std::string> dimensions{};
  std::vector<Operand> operands{};
  std::vector<std::size_t> outputs{};  // places among the operands, as they follow the arrow
  std::vector<Formula> constraints{};
  // Of each dimension in the work of its reference, where that has been found.
  std::vector<int> powers{};

  [[nodiscard]] int power_of(std::size_t dimension) const {
    return dimension < powers.size() ? powers[dimension] : 1;
  }
  [[nodiscard]] bool has_batch() const;
  [[nodiscard]] bool uses_claimed_dtype() const;
};

// Throws std::invalid_argument with the cause.
Signature parse_signature(std::string_view text, std::string_view constraints = "");

}  // namespace assay::reference
