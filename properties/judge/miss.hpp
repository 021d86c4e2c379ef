// How far an output is from what is allowed, and how to say so.
#pragma once

#include "properties/judge/outcome.hpp"
#include "reference/numbers/interval.hpp"

namespace assay::properties {

struct Miss {
  Severity severity;
  // Past the nearest allowed value; for an integer, in units. Infinite if one of them is not
  // finite.
  double ulps;

  // Such as "3 ulps past the bound".
  [[nodiscard]] std::string text(DType dtype) const;
};

// Any fault may give NaN where an input is not finite, so that is only gross.
Miss miss_of(const reference::Interval& allowed, Real got, DType dtype, bool has_finite_inputs);

// Of the way from the ideal value to the bound on that side: 2 stands for anything beyond it.
double share_used(const reference::Interval& allowed, Real got);

// To rank what an allowance lets through. It is at most 1.
double relative_error(const reference::Interval& allowed, Real got);

// Such as "y[1,2]".
std::string describe_index(std::string_view name, const Shape& shape, Index logical);
// Such as "y[1,2]: got 3, want 4, bound exact".
std::string describe_element(std::string_view name, const Shape& shape, Index logical, DType dtype,
                             Real got, const reference::Interval& allowed);

// Adds a note such as "x = 1 2 3", if the input has few enough elements.
void note_input(std::string_view name, const Input& input, const fixtures::Pattern& pattern,
                std::vector<std::string>& notes);

}  // namespace assay::properties
