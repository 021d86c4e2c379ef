// A case with its defaults filled in and its consistency checked.
#pragma once

#include <bitset>

#include "properties/case/case.hpp"

namespace assay::properties {

// For counts, and for spans in bytes. Four such operands fit one address space, so can be planned.
inline constexpr Index max_elements = Index{1} << 60;

struct Input {
  DType dtype;
  // As the subject sees it.
  fixtures::Layout layout;
  // Its distinct elements: an axis of stride 0 has extent 1 here. Patterns are indexed by this.
  fixtures::Layout stored;
  // For each axis of the problem, the step in that index; 0 where the input is broadcast.
  Shape index_steps;
};

struct Problem {
  Shape shape;  // that the inputs broadcast to
  std::bitset<max_rank> reduced;
  std::vector<Input> inputs;
  DType output_dtype = DType::f32;
  fixtures::Layout output;
  Index count = 0;
  Index reduced_count = 1;

  // The contract's error for min, max, argmin and argmax of nothing.
  bool must_be_refused = false;

  // Of a signature, in place of `inputs`. Then `output` is its first, and `count` its largest's.
  std::vector<Input> operands;
};

// Throws BadInput for a case that describes no valid call.
Problem resolve(const Case& test);
bool is_valid(const Case& test);

// Throws BadInput. `prefix` starts the operand's keys in a line.
Input stored_as(const Shape& shape, const TensorSpec& spec, DType dtype, std::string_view prefix);

}  // namespace assay::properties
