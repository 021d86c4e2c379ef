// Making a failing case small. It works on the case itself, so a line from anywhere can be shrunk.
#pragma once

#include <functional>

#include "properties/case/case.hpp"

namespace assay::properties {

// Valid cases that are one step simpler, the boldest first.
std::vector<Case> simplifications(const Case& test);

// The simplest case that `still_fails` leads to. Once `is_out_of_budget`, the best so far stands.
Case shrink(const Case& failing, const std::function<bool(const Case&)>& still_fails,
            const std::function<bool()>& is_out_of_budget);

}  // namespace assay::properties
