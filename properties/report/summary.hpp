// The end of a run, for a terminal.
#pragma once

#include "properties/campaign/chosen_subject.hpp"
#include "properties/campaign/tally.hpp"
#include "properties/report/json.hpp"

namespace assay::properties {

// A line for each gap and each caveat of a run's results, or of a report's group.
std::string shortfalls(const std::vector<std::string>& gaps,
                       const std::vector<std::string>& caveats);
inline std::string shortfalls_in(const Json& results) {
  return shortfalls(results.at("gaps"), results.at("caveats"));
}

std::string summary_of(const Tally& tally, const Json& results, const ChosenSubject& chosen);

}  // namespace assay::properties
