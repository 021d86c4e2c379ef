// A case of an operation with a signature: its operands' shapes, and their values.
#pragma once

#include "fixtures/buffers/pattern.hpp"
#include "properties/case/problem.hpp"

namespace assay::properties {

// These throw BadInput.
Shape shape_of(const Case& test, const reference::Operand& operand);
Problem resolve_signature(const Case& test);

// The product of the extents, up to 2^60. It stands for the work of the kernel and its reference.
Index work_of(const Shape& extents);
// The same, but a signature's dimensions are raised to their powers. An empty one counts as 1,
// since a reference still loops over those outside it.
Index work_of(const Case& test);
// The extent of that dimension which alone makes about so much work.
Index extent_for_work(const reference::Signature& signature, std::size_t dimension, Index work);

// Both ends are included.
struct ValueRange {
  Real least;
  Real most;

  [[nodiscard]] Real count() const { return most - least + 1; }
};

// The signature's range for the operand, within its dtype.
std::optional<ValueRange> range_of(const Case& test, const reference::Operand& operand);

// What the case's dimensions break: a constraint, or a range that has too few values.
std::optional<std::string> broken_constraint(const Case& test);

// The recipe's values, brought into the operand's range and order. So a case keeps to those,
// however it is shrunk. Stored case lines depend on these never changing.
fixtures::Pattern operand_pattern(const Case& test, const Problem& problem, std::size_t place);

}  // namespace assay::properties
