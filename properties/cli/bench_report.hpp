// What `assay bench` prints as it goes, and its JSON.
#pragma once

#include "properties/report/json.hpp"
#include "properties/tools/bench/planning.hpp"

namespace assay::properties {

class BenchReport {
 public:
  BenchReport(const std::string& heading, const std::string& device, bool prints_json);

  // Only the JSON says that a peer of `own_subject` does not claim a workload.
  void add(const Timing& timing, const std::string& own_subject);
  void add(const Planning& planning);

  // These are of what has been added.
  void add_standings(const std::string& subject, const std::vector<Workload>& workloads);
  Json& add_summary(const char* key, const std::string& heading, const std::string& subject,
                    const std::vector<Workload>& workloads);
  void add_summary_of_planning();

  // Returns the exit status.
  int finish();

 private:
  bool prints_json_;
  std::FILE* text_ = prints_json_ ? stderr : stdout;
  Json document_;
  std::vector<Timing> timings_;
};

}  // namespace assay::properties
