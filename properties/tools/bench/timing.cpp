#include "properties/tools/bench/timing.hpp"

#include <numeric>

#include "fixtures/system/errors.hpp"
#include "properties/case/dimensions.hpp"
#include "properties/judge/call.hpp"
#include "properties/judge/judge.hpp"
#include "properties/judge/prepared_call.hpp"
#include "properties/judge/signature_call.hpp"
#include "properties/shrink/reshape.hpp"
#include "properties/tools/bench/attempt.hpp"

namespace assay::properties {
namespace {

// Reference evaluations for the check; a larger output is sampled evenly, ends included.
constexpr Index check_budget = Index{1} << 18;

// Neighbouring outputs of a softmax down columns each cost the reference a column of their own.
Index check_budget_for(const Case& test, const Problem& problem) {
  constexpr Index most_elements = Index{1} << 22;
  constexpr Index least_outputs = 256;
  const bool goes_down_columns = !test.op->removes_axes() && problem.reduced_count > 1 &&
                                 !problem.reduced[problem.shape.size() - 1];
  return goes_down_columns
             ? std::clamp(most_elements / problem.reduced_count, least_outputs, check_budget)
             : check_budget;
}

// The whole of a signature's reference must run, so its check is of a smaller case.
Case smaller_for_a_check(Case test) {
  constexpr double most_work = 1 << 22;
  const auto work = [&] {
    return std::accumulate(test.shape.begin(), test.shape.end(), 1.0, std::multiplies{});
  };
  for (std::size_t stuck = 0;
       stuck < test.shape.size() && (work() > most_work || resolve(test).count > check_budget);) {
    // The first dimensions go first: the last ones mostly choose the kernel's path.
    const auto smaller = with_smaller_dimension(test, stuck, (test.shape[stuck] + 1) / 2);
    if (test.shape[stuck] > 3 && smaller && is_valid(with_dimensions(test, *smaller))) {
      test = with_dimensions(test, *smaller);
    } else {
      ++stuck;
    }
  }
  return test;
}

void run_once(const fixtures::LoadedSubject& loaded, GuardedCall& prepared) {
  AssayMessage message{};
  prepared.prepare(0);
  const std::int32_t result = loaded.subject->run(&prepared.call(), &message);
  prepared.buffers().collect();
  if (result != ASSAY_OK) throw Violation{Law::status, message.text};
}

void time_calls(const fixtures::LoadedSubject& loaded, const AssayCall& call, Timing& timing) {
  AssayMessage message{};
  const int calls = calls_per_graph(timing.bytes);
  std::vector<double> times = loaded.gpu->replay_as_graph(
      [&] {
        for (int each = 0; each < calls; ++each) loaded.subject->run(&call, &message);
      },
      1 + timed_replays);
  times.erase(times.begin());  // the warm-up
  timing.take_median(times, calls);
}

void measure(const fixtures::LoadedSubject& loaded, const Case& workload, Timing& timing) {
  const Declaration subject = read_declaration(*loaded.subject);
  const Case test = as_claimed_by(subject, workload);
  const Problem problem = resolve(test);
  const Claim& claim = *subject.claim_for(test);
  if (!claim.takes(ASSAY_GRAPHS))
    throw fixtures::CannotRun("timing needs a subject that claims ASSAY_GRAPHS");
  AssayCall unplaced = unplaced_call(test, problem, loaded.device.multiprocessors);
  if (!test.op->signature) {
    PreparedCall prepared(loaded, test, problem, unplaced, plan_for(loaded, unplaced),
                          claim.contract);
    run_once(loaded, prepared);
    prepared.check_sample(check_budget_for(test, problem));
    return time_calls(loaded, prepared.call(), timing);
  }

  const Case checked = smaller_for_a_check(test);
  const Outcome outcome = judge(loaded, subject, checked, resolve(checked));
  if (outcome.verdict == Verdict::fail)
    throw Violation{outcome.law, to_line(checked) + ": " + outcome.detail};
  if (outcome.verdict != Verdict::pass)
    throw fixtures::CannotRun("it could not be checked first: " + outcome.detail);
  const SignatureArguments arguments(test, problem);
  unplaced.arguments = arguments.view();
  GuardedSignatureCall prepared(loaded, test, problem, unplaced, plan_for(loaded, unplaced), claim);
  run_once(loaded, prepared);
  time_calls(loaded, prepared.call(), timing);
}

}  // namespace

void Timing::take_median(std::vector<double> times, int calls) {
  std::ranges::sort(times);
  const double median = times[times.size() / 2];
  microseconds = median / calls;
  spread = (times.back() - times.front()) / median;
}

Index bytes_moved(const Case& test) {
  const Problem problem = resolve(test);
  Index bytes = test.op->signature ? 0 : problem.output.count() * problem.output.element_size;
  for (std::size_t place = 0; place < problem.operands.size(); ++place) {
    const reference::Operand& operand = test.op->signature->operands[place];
    const fixtures::Layout& layout = problem.operands[place].layout;
    if (!operand.is_scalar)
      bytes +=
          (operand.is_input && operand.is_output ? 2 : 1) * layout.count() * layout.element_size;
  }
  for (const Input& input : problem.inputs)
    bytes += input.stored.count() * input.stored.element_size;
  return bytes;
}

Timing time_subject(const fixtures::LoadedSubject& loaded, const Workload& workload) {
  return attempt(loaded, workload, [&](Timing& timing) { measure(loaded, workload.test, timing); });
}

}  // namespace assay::properties
