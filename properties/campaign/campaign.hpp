// A run of generated cases over a pool of workers: generate, judge, shrink, go on.
#pragma once

#include <functional>

#include "properties/campaign/known_failures.hpp"
#include "properties/campaign/tally.hpp"

namespace assay::properties {

struct CampaignSettings {
  WorkerSettings worker{};
  Selection selection{};
  std::uint64_t seed = 0;
  // Of the whole stream; a shard takes every `shards`th.
  Index cases = INT64_MAX;
  // After which no case starts, and after which shrinking stops and cases are abandoned.
  std::optional<double> seconds{};
  std::optional<double> last_second{};
  Index shard = 0;
  Index shards = 1;
  int jobs = 1;
  // Distinct failures after which the run stops.
  std::size_t max_failures = 5;
  double shrink_seconds = 30;
  KnownFailures expectations{};
  // Failures of other laws are counted and not shrunk.
  std::optional<Law> only_law{};

  // Called about once a second, and whenever the failures change. The tally then also holds those
  // that wait to be shrunk.
  std::function<void(const Tally&, bool failures_changed)> on_progress{};
  // Called with a failure that may be new, and again if it is, shrunk.
  std::function<void(const Failure&)> on_found{};
  std::function<void(const Failure&)> on_shrunk{};
};

Tally run_campaign(const CampaignSettings& settings);

// Fits the selection to what the subject claims and to what its back end can afford.
void aim_at(const Declaration& declaration, fixtures::Backend backend, Selection& selection);

}  // namespace assay::properties
