// Small random changes to a case.
#pragma once

#include "properties/generate/sizes.hpp"

namespace assay::properties {

// It may take an extent from `donor`, another case of the claim. The result may be invalid.
Case variation_of(Draw& draw, Case test, const Case& donor, const Claim& claim);

}  // namespace assay::properties
