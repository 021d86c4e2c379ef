// What the subcommands print alike.
#pragma once

#include "properties/campaign/chosen_subject.hpp"
#include "properties/campaign/failure.hpp"
#include "properties/report/json.hpp"

namespace assay::properties {

// The keys that every JSON document starts with.
Json json_header(const ChosenSubject& chosen);

// The plan depends on the device's limits, and this line gives the same plan anywhere.
std::string portable_line(const Case& test, const ChosenSubject& chosen);
std::vector<std::string_view> dtypes_of(const Fingerprint& fingerprint);
// One command that a shell can take as it is.
std::string replay_command_for(const Case& test, const ChosenSubject& chosen);
std::string describe_failure(const Failure& failure, const ChosenSubject& chosen);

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
