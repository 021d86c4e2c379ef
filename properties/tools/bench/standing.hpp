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
};

// One for each workload that `subject` was timed on.
std::vector<Standing> standings_of(const std::string& subject,
                                   const std::vector<Workload>& workloads,
                                   const std::vector<Timing>& timings);

}  // namespace assay::properties
