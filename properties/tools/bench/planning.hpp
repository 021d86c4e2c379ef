// What a subject plans for a workload, and how long the host takes over that. Replays of a graph
// leave this time out.
#pragma once

#include "properties/contract/declaration.hpp"
#include "properties/tools/bench/timing.hpp"

namespace assay::properties {

struct Planning {
  struct Launch {
    std::string kernel;
    Index blocks;
    int threads;
    int shared_bytes;
  };

  Timing timing;
  std::vector<Launch> launches{};  // none unless the subject claims ASSAY_PLANS
};

Planning time_planning(const fixtures::LoadedSubject& loaded, const Declaration& subject,
                       const Workload& workload);

}  // namespace assay::properties
