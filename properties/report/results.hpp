// A run's results as JSON, and the folder that they are kept in.
#pragma once

#include "properties/campaign/campaign.hpp"
#include "properties/report/output.hpp"

namespace assay::properties {

Json results_of(const Tally& tally, const CampaignSettings& settings, const ChosenSubject& chosen);

// Writes each failure as soon as it is known, and never over an earlier run's. With no folder it
// does nothing. A write that fails is reported once, and stops nothing.
class ResultFolder {
 public:
  ResultFolder(const std::filesystem::path& folder, const CampaignSettings& settings,
               const ChosenSubject& chosen);

  void add_found(const Failure& failure);
  // Returns the path of its record, if that was written.
  std::string add_shrunk(const Failure& failure);
  void save(const Tally& tally);
  [[nodiscard]] bool has_lost_a_write() const { return has_lost_a_write_; }

 private:
  bool attempt(const std::function<void()>& write);
  void append_case(const std::string& line);

  const CampaignSettings& settings_;
  const ChosenSubject& chosen_;
  std::string stem_;
  int records_ = 0;
  bool has_lost_a_write_ = false;
};

}  // namespace assay::properties
