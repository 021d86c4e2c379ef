// A run of generated cases over a pool of workers: generate, judge, shrink, go on. The command, the
// GoogleTest runner and the mutation tool are all front ends on this.
#pragma once

#include <functional>

#include "fixtures/system/program.hpp"
#include "properties/campaign/known_failures.hpp"
#include "properties/campaign/tally.hpp"

namespace assay::properties {

struct CampaignSettings {
  WorkerSettings worker{};
  Selection selection{};
  std::uint64_t seed = 0;
  Budget budget{};  // if empty, by the subject
  int jobs = 0;     // likewise
  bool has_huge_cases = true;
  // Distinct failures after which the run stops.
  std::size_t max_failures = 100;
  double shrink_seconds = 30;
  KnownFailures known{};
  // It is off if the selection names families.
  SearchMode search = SearchMode::guided;
  // The search starts from these.
  std::vector<Case> corpus{};
  // Maps the subject's device code, for the tally to say what was never reached.
  bool measures_coverage = false;

  // Called about once a second, and whenever the failures change. The tally then also holds those
  // that wait to be shrunk.
  std::function<void(const Tally&, bool failures_changed)> on_progress{};
  // Called with a failure that may be new, and again if it is, shrunk.
  std::function<void(const Failure&)> on_found{};
  std::function<void(const Failure&)> on_shrunk{};
};

// An interrupt that has been deferred ends the run, and the tally says so.
Tally run_campaign(const CampaignSettings& settings);

// A run is green only if it found nothing, ended by itself, and tried every claim.
fixtures::ExitStatus status_of(const Tally& tally, const KnownFailures& known);

}  // namespace assay::properties
