#include "properties/bench/timing.hpp"

#include "fixtures/core/errors.hpp"
#include "properties/judge/call.hpp"
#include "properties/judge/trial.hpp"

namespace assay::properties {
namespace {

// Reference evaluations for the check; a larger output is sampled evenly, ends included.
constexpr Index check_budget = Index{1} << 18;

void measure(const fixtures::Testbed& testbed, const Case& test, Timing& timing) {
  const std::vector<Claim> claims = read_declaration(*testbed.subject).claims;
  const AssayContract& contract = contract_for(test, claims);
  if (const auto objection = objection_to(test, claims);
      objection || (contract.takes & ASSAY_GRAPHS) == 0) {
    timing.verdict = objection ? Verdict::unsupported : Verdict::skipped;
    timing.detail = objection.value_or("timing needs a subject that claims ASSAY_GRAPHS");
    return;
  }
  const Problem problem = resolve(test);
  const AssayCall unplaced = unplaced_call(test, problem, testbed.multiprocessors());
  AssayPlan plan{};
  AssayMessage message{};
  std::int32_t result = testbed.subject->plan(&unplaced, &plan, &message);
  if (result == ASSAY_UNSUPPORTED) {
    timing.verdict = Verdict::unsupported;
    return;
  }
  if (result != ASSAY_OK) throw Violation{Law::status, message.text};

  Trial trial(testbed, test, problem, unplaced, plan, contract);
  trial.prepare(0);
  result = testbed.subject->run(&trial.call(), &message);
  trial.stage().collect();
  if (result != ASSAY_OK) throw Violation{Law::status, message.text};
  Outcome outcome;
  trial.check_values(outcome, check_budget);

  const int calls = calls_per_graph(timing.bytes);
  std::vector<double> times = testbed.gpu->replay_as_graph(
      [&] {
        for (int call = 0; call < calls; ++call) testbed.subject->run(&trial.call(), &message);
      },
      1 + timed_replays);
  times.erase(times.begin());  // the warm-up
  std::sort(times.begin(), times.end());
  timing.microseconds = times[timed_replays / 2] / calls;
  timing.spread = (times.back() - times.front()) / times[timed_replays / 2];
}

}  // namespace

Index bytes_moved(const Case& test) {
  const Problem problem = resolve(test);
  Index bytes = problem.output.count() * problem.output.element_size;
  for (const Input& input : problem.inputs)
    bytes += input.stored.count() * input.stored.element_size;
  return bytes;
}

Timing time_subject(const fixtures::Testbed& testbed, const Workload& workload) {
  Timing timing{workload.name, testbed.subject->name};
  timing.bytes = bytes_moved(workload.test);
  try {
    measure(testbed, workload.test, timing);
  } catch (const Violation& violation) {
    timing.verdict = Verdict::fail;
    timing.detail = violation.detail;
  } catch (const fixtures::CannotRun& lack) {
    timing.verdict = Verdict::skipped;
    timing.detail = lack.what();
  }
  return timing;
}

}  // namespace assay::properties
