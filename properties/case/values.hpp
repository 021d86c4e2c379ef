// From a recipe to a tensor's bits. Stored case lines depend on these never changing.
#pragma once

#include "fixtures/buffers/pattern.hpp"
#include "properties/case/problem.hpp"

namespace assay::properties {

// Seeded recipes repeat after this many elements. It is prime, so an index that is wrong by a power
// of two lands on another value.
inline constexpr Index recipe_period = 16381;

// Indexed by `input.stored`. `which` gives each operand its own stream from the case's seed.
fixtures::Pattern pattern_of(const TensorSpec& spec, std::uint64_t seed, const Input& input,
                             int which);
inline fixtures::Pattern pattern_of(const Case& test, const Input& input, int which) {
  return pattern_of(test.inputs[which], test.seed, input, which);
}

// The values that the recipe repeats, whatever the layout.
std::vector<fixtures::Bits> table_of(const Case& test, const Input& input, int which);

// The value that fill writes.
Real fill_value(const Case& test);

// The awkward values of a dtype: zeros, limits, subnormals, infinities, NaN.
std::vector<Real> special_values(DType dtype);

}  // namespace assay::properties
