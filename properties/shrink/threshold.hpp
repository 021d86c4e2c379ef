// Quick steps for a large case, each of whose runs is slow.
#pragma once

#include <functional>

#include "properties/case/case.hpp"

namespace assay::properties {

// Cuts the case down to `reach`, the extents that hold its wrong output, and then halves the gap
// between a passing and a failing length of each long axis.
Case at_threshold(Case failing, const Shape& reach,
                  const std::function<bool(const Case&)>& still_fails);

}  // namespace assay::properties
