#include "properties/tools/bench/timing.hpp"

#include "fixtures/system/errors.hpp"
#include "properties/contract/scope.hpp"
#include "properties/judge/call.hpp"
#include "properties/judge/prepared_call.hpp"

namespace assay::properties {
namespace {

// Reference evaluations for the check; a larger output is sampled evenly, ends included.
constexpr Index check_budget = Index{1} << 18;

void measure(const fixtures::LoadedSubject& loaded, const Case& workload, Timing& timing) {
  const Declaration subject = read_declaration(*loaded.subject);
  Case test = workload;
  test.op = subject.catalogue.find(test.op->name, test.dtype, test.out_dtype);
  const Problem problem = resolve(test);
  if (const auto objection = objection_to(test, problem, subject);
      objection || !subject.claim_for(test)->takes(ASSAY_GRAPHS)) {
    timing.verdict = objection ? Verdict::unsupported : Verdict::skipped;
    timing.detail = objection.value_or("timing needs a subject that claims ASSAY_GRAPHS");
    return;
  }
  const AssayContract& contract = subject.claim_for(test)->contract;
  const AssayCall unplaced = unplaced_call(test, problem, loaded.device.multiprocessors);
  AssayPlan plan{};
  AssayMessage message{};
  std::int32_t result = loaded.subject->plan(&unplaced, &plan, &message);
  if (result == ASSAY_UNSUPPORTED) {
    timing.verdict = Verdict::unsupported;
    return;
  }
  if (result != ASSAY_OK) throw Violation{Law::status, message.text};

  PreparedCall prepared(loaded, test, problem, unplaced, plan, contract);
  prepared.prepare(0);
  result = loaded.subject->run(&prepared.call(), &message);
  prepared.buffers().collect();
  if (result != ASSAY_OK) throw Violation{Law::status, message.text};
  Outcome outcome;
  prepared.check_values(outcome, check_budget);

  const int calls = calls_per_graph(timing.bytes);
  std::vector<double> times = loaded.gpu->replay_as_graph(
      [&] {
        for (int call = 0; call < calls; ++call) loaded.subject->run(&prepared.call(), &message);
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

Timing time_subject(const fixtures::LoadedSubject& loaded, const Workload& workload) {
  Timing timing{workload.name, loaded.subject->name};
  timing.bytes = bytes_moved(workload.test);
  try {
    measure(loaded, workload.test, timing);
  } catch (const Violation& violation) {
    timing.verdict = Verdict::fail;
    timing.detail = violation.detail;
  } catch (const Unsupported& unsupported) {
    timing.verdict = Verdict::unsupported;
    timing.detail = unsupported.reason;
  } catch (const fixtures::CannotRun& lack) {
    timing.verdict = Verdict::skipped;
    timing.detail = lack.what();
  }
  return timing;
}

}  // namespace assay::properties
