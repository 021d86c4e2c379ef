// Giving a case another shape or plainer values while it keeps its character.
#pragma once

#include "properties/case/problem.hpp"

namespace assay::properties {

// The value with no more digits than it takes to give these bits.
Real readable(DType dtype, reference::Bits bits);

Case with_extent(Case test, std::size_t axis, Index extent);
// For a signature.
Case with_dimensions(const Case& test, const Shape& dimensions);
// For an axis of extent 1.
Case without_axis(Case test, std::size_t axis);
// The axis joined to the one before it, if both are reduced or both kept, in a dense case.
std::optional<Case> with_axis_merged(Case test, std::size_t axis);
// Elements [first, end) as a dense line with their values spelled out.
Case slice_of(Case test, const Problem& problem, Index first, Index end);

// The input's NaNs, or its infinities too, planted among the default values.
Case with_only_non_finite(Case test, const Problem& problem, int input, bool keeps_infinities);

}  // namespace assay::properties
