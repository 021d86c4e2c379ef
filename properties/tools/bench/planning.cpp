#include "properties/tools/bench/planning.hpp"

#include <span>

#include "fixtures/system/stopwatch.hpp"
#include "properties/judge/call.hpp"
#include "properties/judge/signature_arguments.hpp"
#include "properties/tools/bench/attempt.hpp"

namespace assay::properties {
namespace {

std::vector<Planning::Launch> launches_of(const AssayPlan& plan) {
  std::vector<Planning::Launch> launches;
  const int count = std::clamp<int>(plan.launch_count, 0, ASSAY_MAX_LAUNCHES);
  for (const AssayLaunch& launch : std::span(plan.launches).first(count)) {
    launches.push_back({launch.kernel != nullptr ? launch.kernel : "", launch.blocks,
                        launch.threads, launch.shared_bytes});
  }
  return launches;
}

void time_plans(const fixtures::LoadedSubject& loaded, const AssayCall& call, Timing& timing) {
  constexpr int calls = 10;
  std::vector<double> times(timed_replays);
  for (double& microseconds : times) {
    const fixtures::Stopwatch stopwatch;
    for (int each = 0; each < calls; ++each) plan_for(loaded, call);
    microseconds = 1e6 * stopwatch.seconds();
  }
  timing.take_median(times, calls);
}

}  // namespace

Planning time_planning(const fixtures::LoadedSubject& loaded, const Declaration& subject,
                       const Workload& workload) {
  Planning planning;
  planning.timing = attempt(loaded, workload, [&](Timing& timing) {
    const Case test = as_claimed_by(subject, workload.test);
    const Problem problem = resolve(test);
    AssayCall call = unplaced_call(test, problem, loaded.device.multiprocessors);
    std::optional<SignatureArguments> arguments;
    if (test.op->signature) call.arguments = arguments.emplace(test, problem).view();
    planning.launches = launches_of(plan_for(loaded, call));
    time_plans(loaded, call, timing);
  });
  return planning;
}

}  // namespace assay::properties
