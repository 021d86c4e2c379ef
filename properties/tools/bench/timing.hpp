// Timing one subject on one workload, after checking its result.
#pragma once

#include "fixtures/loader/loaded_subject.hpp"
#include "properties/judge/outcome.hpp"
#include "properties/tools/bench/workloads.hpp"

namespace assay::properties {

struct Timing {
  std::string workload;
  std::string subject;
  Verdict verdict = Verdict::pass;
  std::string detail{};
  double microseconds = 0;  // the median
  double spread = 0;        // slowest less fastest replay, over the median
  Index bytes = 0;

  // Each time is in microseconds, for so many calls.
  void take_median(std::vector<double> times, int calls);
  [[nodiscard]] double gigabytes_per_second() const {
    return static_cast<double>(bytes) / microseconds / 1000;
  }
};

inline constexpr int timed_replays = 7;

// Enough that starting the graph is lost among them.
constexpr int calls_per_graph(Index bytes) { return bytes > (Index{1} << 26) ? 10 : 100; }

// Each input read once and each output written once.
Index bytes_moved(const Case& test);

Timing time_subject(const fixtures::LoadedSubject& loaded, const Workload& workload);

}  // namespace assay::properties
