#include "properties/tools/bench/standing.hpp"

#include <cmath>

namespace assay::properties {
namespace {

template <class Counts>
const Timing* fastest(const std::vector<Timing>& timings, const std::string& workload,
                      Counts counts) {
  const Timing* best = nullptr;
  for (const Timing& timing : timings) {
    if (timing.workload != workload || timing.verdict != Verdict::pass || !counts(timing.subject))
      continue;
    if (best == nullptr || timing.microseconds < best->microseconds) best = &timing;
  }
  return best;
}

}  // namespace

std::vector<Standing> standings_of(const std::string& subject,
                                   const std::vector<Workload>& workloads,
                                   const std::vector<Timing>& timings) {
  std::vector<Standing> standings;
  for (const Workload& workload : workloads) {
    const Timing* const own =
        fastest(timings, workload.name, [&](const std::string& name) { return name == subject; });
    if (own == nullptr) continue;
    Standing& standing = standings.emplace_back(Standing{workload.name});
    standing.bytes = own->bytes;
    const char* const limit = workload.test.op->removes_axes() ? "sum_f32" : "add_f32";
    if (const Timing* const ceiling =
            fastest(timings, limit, [](const std::string& /*name*/) { return true; })) {
      standing.share_of_ceiling = own->gigabytes_per_second() / ceiling->gigabytes_per_second();
    }
    if (const Timing* const peer = fastest(
            timings, workload.name, [&](const std::string& name) { return name != subject; })) {
      standing.fastest_peer = peer->subject;
      standing.speed_over_peer = peer->microseconds / own->microseconds;
    }
  }
  return standings;
}

Summary summary_of(const std::vector<Standing>& standings) {
  Summary summary;
  double logarithms = 0;
  double shares = 0;
  for (const Standing& standing : standings) {
    if (const std::optional<double> speed = standing.speed_over_peer) {
      logarithms += std::log(*speed);
      if (++summary.compared == 1 || *speed < summary.least_over_peer)
        summary.least_over_peer = *speed;
      if (*speed >= level_speed) ++summary.level_with_peer;
    }
    if (const std::optional<double> share = standing.share_of_ceiling;
        share && standing.bytes >= beyond_cache_bytes) {
      shares += *share;
      if (++summary.beyond_cache == 1 || *share < summary.least_share) summary.least_share = *share;
    }
  }
  if (summary.compared > 0) summary.mean_over_peer = std::exp(logarithms / summary.compared);
  if (summary.beyond_cache > 0) summary.mean_share = shares / summary.beyond_cache;
  return summary;
}

}  // namespace assay::properties
