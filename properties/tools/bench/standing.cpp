#include "properties/tools/bench/standing.hpp"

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

}  // namespace assay::properties
