// How one subject's times compare with the others' and with the memory limit.
#pragma once

#include "properties/tools/bench/timing.hpp"

namespace assay::properties {

struct Standing {
  std::string workload;
  // Of the fastest add_f32 for maps and softmax, and of the fastest sum_f32 for reductions; only
  // where the run timed those.
  std::optional<double> share_of_ceiling{};
  std::string fastest_peer{};
  std::optional<double> speed_over_peer{};
  Index bytes = 0;
};

// One for each workload that `subject` was timed on.
std::vector<Standing> standings_of(const std::string& subject,
                                   const std::vector<Workload>& workloads,
                                   const std::vector<Timing>& timings);

// A speed over the fastest peer's that counts as a tie.
inline constexpr double level_speed = 0.95;
// Below this the cache and the launch count, and a share of the ceiling means little.
inline constexpr Index beyond_cache_bytes = 200'000'000;

struct Summary {
  int compared = 0;
  double mean_over_peer = 0;  // geometric
  double least_over_peer = 0;
  int level_with_peer = 0;
  int beyond_cache = 0;
  double mean_share = 0;
  double least_share = 0;
};

Summary summary_of(const std::vector<Standing>& standings);

}  // namespace assay::properties
