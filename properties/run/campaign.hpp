// A run of generated cases over a pool of workers: generate, judge, shrink, go on.
#pragma once

#include <functional>
#include <map>

#include "properties/generate/generator.hpp"
#include "properties/run/protocol.hpp"

namespace assay::properties {

struct Failure {
  Case original;
  Index index = 0;  // in the generated stream
  Case shrunk;
  Law law = Law::status;
  std::string detail;
  // False if it failed once and then passed in a fresh process.
  bool reproduces = true;
};

struct Tally {
  std::array<Index, verdict_names.size()> verdicts{};
  std::array<Index, laws.size()> laws_applied{};
  std::array<Index, edges.size()> edges_reached{};
  std::map<std::string, std::array<Index, verdict_names.size()>> by_operation;
  std::vector<Failure> failures;
  std::string first_skip_reason;
  double seconds = 0;

  [[nodiscard]] Index count(Verdict verdict) const {
    return verdicts[static_cast<std::size_t>(verdict)];
  }
  [[nodiscard]] Index executed() const { return count(Verdict::pass) + count(Verdict::fail); }
};

struct CampaignSettings {
  WorkerSettings worker{};
  Selection selection{};
  std::uint64_t seed = 0;
  // Of the whole stream; a shard takes every `shards`th.
  Index cases = INT64_MAX;
  std::optional<double> seconds{};
  Index shard = 0;
  Index shards = 1;
  int jobs = 1;
  // Distinct failures, by operation and law, after which the run stops.
  std::size_t max_failures = 5;
  double shrink_seconds = 30;

  // Called about once a second.
  std::function<void(const Tally&)> on_progress{};
  // Called with a failure before it is shrunk, and again after.
  std::function<void(const Failure&)> on_found{};
  std::function<void(const Failure&)> on_shrunk{};
};

Tally run_campaign(const CampaignSettings& settings);

// Shrinks in a fresh worker, keeping to failures of the same kind.
Failure shrink_failure(const WorkerSettings& settings, Failure failure, double seconds);

}  // namespace assay::properties
