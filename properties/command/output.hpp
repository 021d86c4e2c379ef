// What the subcommands print alike.
#pragma once

#include "properties/command/placement.hpp"
#include "properties/report/json.hpp"
#include "properties/run/campaign.hpp"

namespace assay::properties {

// The keys that every JSON document starts with.
Json json_header(const Placement& placement);

// The plan depends on the device's limits, and this line gives the same plan anywhere.
std::string portable_line(const Case& test, const Placement& placement);
std::vector<std::string_view> dtypes_of(const Signature& signature);
// One command that a shell can take as it is.
std::string replay_command_for(const Case& test, const Placement& placement);
std::string describe_failure(const Failure& failure, const Placement& placement);

// A status line on standard error: redrawn on a terminal, and added now and then to a log.
class Progress {
 public:
  void show(double seconds, const std::string& text);
  void clear();

 private:
  double last_logged_ = 0;
  bool is_drawn_ = false;
};

}  // namespace assay::properties
