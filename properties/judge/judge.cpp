#include "properties/judge/judge.hpp"

#include <fmt/core.h>

#include "fixtures/system/deadline.hpp"
#include "fixtures/system/errors.hpp"
#include "fixtures/system/forks.hpp"
#include "properties/contract/scope.hpp"
#include "properties/judge/allowance.hpp"
#include "properties/judge/call.hpp"
#include "properties/judge/plan_laws.hpp"
#include "properties/judge/prepared_call.hpp"
#include "properties/judge/signature_call.hpp"

namespace assay::properties {
namespace {

// Larger cases run once on the emulator, unless one poison is not enough.
constexpr Index most_elements_emulated_twice = Index{1} << 22;

class CaseRun {
 public:
  CaseRun(const fixtures::LoadedSubject& loaded, const Case& test, const Problem& problem,
          const JudgeOptions& options, const Claim& claim, Outcome& outcome)
      : loaded_(loaded),
        test_(test),
        problem_(problem),
        options_(options),
        claim_(claim),
        outcome_(outcome) {}

  void run() {
    outcome_.reached.add(Trait::plan_only, test_.plan_only);
    AssayCall unplaced = unplaced_call(test_, problem_, loaded_.device.multiprocessors);
    if (test_.op->signature) {
      const SignatureArguments arguments(test_, problem_);
      unplaced.arguments = arguments.view();
      make_plan(unplaced);
      GuardedSignatureCall prepared(loaded_, test_, problem_, unplaced, plan_, claim_);
      return run_valid(prepared, prepared.prepare(0));
    }
    make_plan(unplaced);
    if (test_.plan_only) {
      if (plan_.launch_count < 0) throw Unsupported{"the subject does not describe its launches"};
      return;
    }
    PreparedCall prepared(loaded_, test_, problem_, unplaced, plan_, claim_.contract);
    const int rounds_done = prepared.prepare(0);
    AssayCall call = prepared.call();
    if (const AssayResult demanded = apply_misuse(test_, problem_, call); demanded != ASSAY_OK) {
      return expect_refusal(prepared, call, demanded);
    }
    run_valid(prepared, rounds_done);
  }

 private:
  void run_valid(GuardedCall& prepared, int rounds_done) {
    Traits& traits = outcome_.reached = layout_traits(test_, problem_);
    traits.add(test_.atomic ? Trait::multi_block_atomic : Trait::multi_block_ordered,
               plan_.blocks_per_output > 1);
    prepared.note_non_finite_inputs(traits);
    run_rounds(prepared, 0, rounds_done);
    if (rounds_done == 1 &&
        (loaded_.gpu != nullptr || problem_.count <= most_elements_emulated_twice ||
         prepared.poison_could_pass())) {
      run_rounds(prepared, 1, prepared.prepare(1));
    }
    if (!prepared.bounds_an_output())
      throw Unsupported{"its reference bounds no output for these values"};
  }

  static std::int32_t returned(std::int32_t result) {
    if (fixtures::a_copy_returned()) throw Violation{Law::crash, fixtures::returned_copy};
    return result;
  }

  void expect_success(std::int32_t result) const {
    if (result == ASSAY_UNSUPPORTED) throw Unsupported{message_.text};
    if (result == ASSAY_OK) return;
    if (result == ASSAY_OUT_OF_MEMORY)
      throw fixtures::CannotRun("needs more memory than the subject could get");
    if (result == ASSAY_CUDA_ERROR) outcome_.spoils_process = loaded_.gpu != nullptr;
    throw Violation{Law::status,
                    fmt::format("a valid call got {}: {}", name_of_result(result), message_.text)};
  }

  void make_plan(const AssayCall& unplaced) {
    plan_.launch_count = -1;
    const fixtures::Deadline deadline(options_.timeout_seconds, subject_hung);
    const std::int32_t result = returned(loaded_.subject->plan(&unplaced, &plan_, &message_));
    if (problem_.must_be_refused && result != ASSAY_UNSUPPORTED) return;
    expect_success(result);
    if (test_.op->signature) plan_.launch_count = -1;  // the plan laws need a single input
    if (plan_.launch_count < 0) return;
    outcome_.apply(Law::plan);
    check_plan(test_, problem_, plan_);
  }

  [[nodiscard]] unsigned seconds_allowed() const {
    // Another's kernel may give a whole row to one thread, which is slow and no hang.
    const bool fills_a_gpu = loaded_.gpu != nullptr && plan_.launch_count >= 0;
    const Index elements_per_second = fills_a_gpu ? Index{1} << 26 : Index{1} << 21;
    const Index work = std::max(problem_.count, problem_.output.count()) / elements_per_second;
    const Index extra = std::min<Index>(work, 1 << 16) * std::max<Index>(test_.replays, 1);
    return options_.timeout_seconds == 0 ? 0
                                         : options_.timeout_seconds + static_cast<unsigned>(extra);
  }

  // Slow is never a hang: an emulator that goes on finishing blocks gets more time.
  [[nodiscard]] fixtures::Deadline deadline_for_the_subject() const {
    return {seconds_allowed(), subject_hung, [emulator = loaded_.emulator] {
              return emulator != nullptr ? emulator->progress() : 0;
            }};
  }

  // Only a subject's own can hang, and it may be Python that is called for each element.
  [[nodiscard]] unsigned seconds_for_the_reference() const {
    constexpr Index elements_per_second = 1000;
    if (!test_.op->is_users || options_.timeout_seconds == 0) return 0;
    return options_.timeout_seconds +
           static_cast<unsigned>(std::min<Index>(problem_.count / elements_per_second, 1 << 16));
  }

  std::int32_t call_subject(const AssayCall& call, Index replays) {
    outcome_.apply(Law::crash);
    if (options_.timeout_seconds > 0) outcome_.apply(Law::hang);
    std::int32_t result = ASSAY_OK;
    const auto enqueue = [&] { result = returned(loaded_.subject->run(&call, &message_)); };
    const bool keeps_to_stream = claim_.takes(ASSAY_GRAPHS);
    if (replays > 0 && loaded_.gpu != nullptr && keeps_to_stream) {
      loaded_.gpu->replay_as_graph(enqueue, static_cast<int>(replays));
      return result;
    }
    if (replays > 0 && loaded_.emulator != nullptr && keeps_to_stream) {
      loaded_.emulator->replay_as_graph(enqueue, static_cast<int>(replays));
      return result;
    }
    const bool needs_fences = loaded_.gpu != nullptr && !keeps_to_stream;
    if (needs_fences) loaded_.gpu->wait_for_every_stream();
    for (Index replay = 0; replay < std::max<Index>(replays, 1) && result == ASSAY_OK; ++replay)
      enqueue();
    if (needs_fences) loaded_.gpu->wait_for_every_stream();
    return result;
  }

  void check_emulator() const {
    if (loaded_.emulator == nullptr) return;
    for (auto law = static_cast<std::size_t>(Law::launch); law < laws.size(); ++law) {
      if (loaded_.emulator->has_checked(laws[law].name.data()))
        outcome_.apply(static_cast<Law>(law));
    }
    if (const auto warning = loaded_.emulator->warning(); warning && outcome_.warning.empty())
      outcome_.warning = fmt::format("{}: {}", warning->kind, warning->detail);
    if (const auto finding = loaded_.emulator->finding()) {
      outcome_.apply(law_of_finding(finding->kind));
      Violation violation{law_of_finding(finding->kind), finding->detail};
      if (violation.law == Law::alignment && outcome_.reached.has(Trait::offset))
        violation.notes = {
            "an operand has an offset: if the kernel needs an alignment, the claim must state it"};
      throw Violation(violation);
    }
  }

  void check_no_block_was_idle() const {
    if (loaded_.emulator == nullptr || plan_.launch_count < 0) return;
    if (const std::int64_t idle = loaded_.emulator->idle_blocks(); idle > 0) {
      throw Violation{Law::plan, fmt::format("{} blocks touched no global memory", idle)};
    }
  }

  void expect_refusal(PreparedCall& prepared, const AssayCall& call, AssayResult demanded) {
    outcome_.apply(Law::refusal);
    outcome_.reached.add(Trait::refused);
    const fixtures::Deadline deadline = deadline_for_the_subject();
    const std::int32_t result = call_subject(call, 0);
    prepared.buffers().collect();
    if (result == ASSAY_UNSUPPORTED) throw Unsupported{message_.text};
    if (result != demanded) {
      throw Violation{Law::refusal, fmt::format("the call got {}, and must get {}",
                                                name_of_result(result), name_of_result(demanded))};
    }
    if (message_.text[0] == '\0')
      throw Violation{Law::refusal, "the call was refused with no message"};
    check_emulator();
    prepared.check_output_is_unwritten();
    prepared.check_untouched();
    outcome_.detail = fmt::format("refused, as it must be: {}", message_.text);
  }

  void run_rounds(GuardedCall& prepared, int first, int end) {
    std::int32_t result = ASSAY_OK;
    {
      const fixtures::Deadline deadline = deadline_for_the_subject();
      for (int round = first; round < end && result == ASSAY_OK; ++round) {
        prepared.select(round);
        result = call_subject(prepared.call(), test_.replays);
      }
      prepared.buffers().collect();
    }
    const fixtures::Deadline deadline(seconds_for_the_reference(), reference_hung);
    for (int round = first; round < end; ++round) judge_round(prepared, round, result);
  }

  void judge_round(GuardedCall& prepared, int round, std::int32_t result) {
    prepared.select(round);
    if (options_.record_outputs && result != ASSAY_UNSUPPORTED)
      prepared.record_leading_outputs(outcome_);
    check_emulator();
    outcome_.apply(Law::status);
    expect_success(result);

    const std::uint64_t digest = prepared.digest();
    if (round == 0 || digest != outcome_.digest) {
      prepared.check_values(outcome_, options_.record_outputs);
      if (!test_.want.empty()) outcome_.apply(Law::want);
      prepared.check_want();
    }
    if (round == 0) {
      outcome_.digest = digest;
    } else if (!test_.atomic && !allows(claim_.contract, ASSAY_VARYING_BITS)) {
      outcome_.apply(Law::repeatable);
      if (digest != outcome_.digest)
        throw Violation{
            Law::repeatable,
            "two runs gave different bits, each within its bound",
            Severity::gross,
            {test_.op->signature ? "the claim would allow it with the precision 'atomics'"
                                 : "the contract would allow it with VARYING_BITS in allows"}};
    }
    outcome_.apply(Law::untouched);
    prepared.check_untouched();
    check_no_block_was_idle();
  }

  const fixtures::LoadedSubject& loaded_;
  const Case& test_;
  const Problem& problem_;
  const JudgeOptions& options_;
  const Claim& claim_;
  Outcome& outcome_;
  AssayPlan plan_{};
  AssayMessage message_{};
};

}  // namespace

Outcome judge(const fixtures::LoadedSubject& loaded, const Declaration& declaration,
              const Case& test, const Problem& problem, const JudgeOptions& options) {
  Outcome outcome;
  const auto conclude = [&](Verdict verdict, Law law, std::string detail) {
    outcome.verdict = verdict;
    outcome.law = law;
    outcome.detail = std::move(detail);
  };
  try {
    if (const auto objection = objection_to(test, problem, declaration))
      throw Unsupported{*objection};
    CaseRun(loaded, test, problem, options, *declaration.claim_for(test), outcome).run();
  } catch (const Violation& violation) {
    conclude(Verdict::fail, violation.law, violation.detail);
    outcome.severity = violation.severity;
    outcome.notes = violation.notes;
  } catch (const BrokenReference& broken) {
    conclude(Verdict::skipped, Law::status, broken.cause);
    outcome.was_refused = true;
  } catch (const fixtures::DeviceFault& fault) {
    conclude(Verdict::fail, Law::crash, fmt::format("CUDA reports: {}", fault.what()));
    outcome.spoils_process = true;
  } catch (const Unsupported& unsupported) {
    conclude(Verdict::unsupported, Law::status, unsupported.reason);
  } catch (const fixtures::CannotRun& lack) {
    conclude(Verdict::skipped, Law::status, lack.what());
  } catch (const std::bad_alloc&) {
    conclude(Verdict::skipped, Law::status, "needs more host memory than is free");
  }
  // Whatever went wrong may have left a counter of the subject's own half way.
  if (outcome.verdict == Verdict::fail && loaded.emulator != nullptr &&
      loaded.emulator->has_own_state())
    outcome.spoils_process = true;
  return outcome;
}

}  // namespace assay::properties
