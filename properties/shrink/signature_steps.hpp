// The ways to simplify a case of an operation with a signature.
#pragma once

#include <functional>

#include "properties/case/case.hpp"

namespace assay::properties {

// The boldest first. A step may give a case that is invalid, or no simpler.
void offer_signature_steps(const Case& test, const std::function<void(const Case&)>& offer);

}  // namespace assay::properties
