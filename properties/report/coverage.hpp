// The lines and branches of device code that a run reached.
#pragma once

#include "properties/campaign/tally.hpp"
#include "properties/report/json.hpp"

namespace assay::properties {

// These need a tally that has a map of the code.
Json coverage_json(const Tally& tally);
// A count is 1 for what was reached, however often.
std::string coverage_as_lcov(const Tally& tally);

// Of coverage_json's result.
std::string coverage_text(const Json& coverage);

// Such as "3-5, 9".
std::string line_ranges(const std::vector<int>& lines);

}  // namespace assay::properties
