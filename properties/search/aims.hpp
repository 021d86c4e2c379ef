// From a comparison that a case made, to cases that may turn it another way. The operand that came
// from the case is found by its likeness to an extent, a product of extents or a value.
#pragma once

#include "fixtures/buffers/trace.hpp"
#include "properties/case/problem.hpp"

namespace assay::properties {

struct Aim {
  // What is set: the product of these extents, a bit for each, or else this input's values.
  unsigned extents = 0;
  std::size_t input = 0;
  Real goal = 0;
  // 0 if the operand equals what is set, and more for a looser likeness.
  int doubt = 0;
};

// The likeliest first. `wanted` holds the outcomes that have not been seen.
std::vector<Aim> aims_for(const Case& witness, const fixtures::Comparison& seen, unsigned wanted);

// The result may be invalid, or outside the claim.
Case aimed(const Case& witness, const Aim& aim);

// A bit for each extent of an aimed case that must stay, or the aim is lost.
unsigned extents_needed_by(const Aim& aim, const Case& test);

std::size_t longest_axis(const Case& test);
// Of a signature's operands, or of the three inputs.
std::span<TensorSpec> inputs_of(Case& test);
// Keeps to a signature's constraints as far as moving this extent a little can.
Case with_extent_near(const Case& test, std::size_t axis, Index extent);

}  // namespace assay::properties
