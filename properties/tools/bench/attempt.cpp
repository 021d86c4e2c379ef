#include "properties/tools/bench/attempt.hpp"

#include "fixtures/system/errors.hpp"
#include "properties/case/line.hpp"
#include "properties/contract/scope.hpp"

namespace assay::properties {
namespace {

// The name may mean something else to this subject.
Case as_read_by(const Declaration& subject, const Case& workload) try {
  return parse_line(to_line(workload), subject.catalogue);
} catch (const fixtures::BadInput& error) {
  throw Unsupported{error.what()};
}

}  // namespace

Timing attempt(const fixtures::LoadedSubject& loaded, const Workload& workload,
               const std::function<void(Timing&)>& measure) {
  Timing timing{workload.name, loaded.subject->name};
  timing.bytes = bytes_moved(workload.test);
  try {
    measure(timing);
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

Case as_claimed_by(const Declaration& subject, const Case& workload) {
  Case test = as_read_by(subject, workload);
  if (const auto objection = objection_to(test, resolve(test), subject))
    throw Unsupported{*objection};
  return test;
}

AssayPlan plan_for(const fixtures::LoadedSubject& loaded, const AssayCall& unplaced) {
  AssayPlan plan{};
  plan.launch_count = -1;
  AssayMessage message{};
  const std::int32_t result = loaded.subject->plan(&unplaced, &plan, &message);
  if (result == ASSAY_UNSUPPORTED) throw Unsupported{message.text};
  if (result != ASSAY_OK) throw Violation{Law::status, message.text};
  return plan;
}

}  // namespace assay::properties
