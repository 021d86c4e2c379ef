// A run's results as JSON, and the folder that they are kept in.
#pragma once

#include "properties/report/output.hpp"

namespace assay::properties {

Json results_of(const Tally& tally, const CampaignSettings& settings, const ChosenSubject& chosen);

// Writes each failure as soon as it is known, and never over an earlier run's. With no folder it
// does nothing.
class ResultFolder {
 public:
  ResultFolder(const std::filesystem::path& folder, const CampaignSettings& settings,
               const ChosenSubject& chosen);

  void add_found(const Failure& failure) const;
  // Returns the path of its record.
  std::string add_shrunk(const Failure& failure);
  void save(const Tally& tally) const;

 private:
  const CampaignSettings& settings_;
  const ChosenSubject& chosen_;
  std::string stem_;
  int records_ = 0;
};

}  // namespace assay::properties
