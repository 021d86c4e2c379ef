// What the subcommands print alike.
#pragma once

#include <nlohmann/json.hpp>

#include "properties/command/placement.hpp"
#include "properties/run/campaign.hpp"

namespace assay::properties {

using Json = nlohmann::ordered_json;

inline constexpr int results_version = 1;

// The keys that every JSON document starts with.
Json json_header(const Placement& placement);
std::string json_text(const Json& document);
// Non-finite numbers and negative zero are strings.
Json json_number(Real value, DType dtype);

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
