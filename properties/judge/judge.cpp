#include "properties/judge/judge.hpp"

#include <fmt/core.h>

#include "fixtures/system/deadline.hpp"
#include "fixtures/system/errors.hpp"
#include "fixtures/system/forks.hpp"
#include "properties/contract/scope.hpp"
#include "properties/judge/allowance.hpp"
#include "properties/judge/call.hpp"
#include "properties/judge/costs.hpp"
#include "properties/judge/invariance.hpp"
#include "properties/judge/plan_laws.hpp"
#include "properties/judge/prepared_call.hpp"
#include "properties/judge/sample.hpp"
#include "properties/judge/signature_call.hpp"

namespace assay::properties {
namespace {

// Larger cases run once on the emulator, unless one poison is not enough.
constexpr Index most_elements_emulated_twice = Index{1} << 22;
// Of mode=sample, where every block must run and that is slow.
constexpr Index most_elements_unsampled = Index{1} << 24;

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
    if (test_.is_sampled && !loaded_.can_sample() && loaded_.gpu == nullptr &&
        problem_.count > most_elements_unsampled)
      throw fixtures::CannotRun("so large a sampled case needs the PTX emulator or a GPU");
    if (!prepare()) {
      if (plan_.launch_count < 0) throw Unsupported{"the subject does not describe its launches"};
      return;
    }
    const int rounds_done = prepared_->prepare(0);
    AssayCall call = prepared_->call();
    const AssayResult demanded =
        test_.op->signature ? ASSAY_OK : apply_misuse(test_, problem_, call);
    if (demanded != ASSAY_OK)
      return expect_refusal(static_cast<PreparedCall&>(*prepared_), call, demanded);
    run_valid(*prepared_, rounds_done);
  }

  // Runs it once, and judges only what the emulator finds.
  OperandBits run_for_bits() {
    prepare();
    prepared_->prepare(0);
    const fixtures::Deadline deadline = deadline_for_the_subject();
    const std::int32_t result = call_subject(prepared_->call(), 0);
    prepared_->buffers().collect();
    check_emulator();
    expect_success(result);
    return prepared_->read_outputs();
  }

  // Of all but the emulator's instructions.
  [[nodiscard]] Index cost() const {
    if (!prepared_) return 0;
    return prepared_->reference_cost() + (is_sparse() ? prepared_->pages_supplied() * cost_of_a_page
                                                      : problem_.count * cost_of_an_element);
  }

 private:
  [[nodiscard]] bool is_sparse() const { return test_.is_sampled && loaded_.can_sample(); }

  // False if the case is only planned.
  bool prepare() {
    AssayCall unplaced = unplaced_call(test_, problem_, loaded_.device.multiprocessors);
    if (test_.op->signature) {
      const SignatureArguments arguments(test_, problem_);
      unplaced.arguments = arguments.view();
      make_plan(unplaced);
      prepared_ =
          std::make_unique<GuardedSignatureCall>(loaded_, test_, problem_, unplaced, plan_, claim_);
      return true;
    }
    make_plan(unplaced);
    if (test_.plan_only) return false;
    prepared_ =
        std::make_unique<PreparedCall>(loaded_, test_, problem_, unplaced, plan_, claim_.contract);
    return true;
  }

  void run_valid(GuardedCall& prepared, int rounds_done) {
    Traits& traits = outcome_.reached = layout_traits(test_, problem_);
    traits.add(test_.atomic ? Trait::multi_block_atomic : Trait::multi_block_ordered,
               plan_.blocks_per_output > 1);
    prepared.note_non_finite_inputs(traits);
    run_rounds(prepared, 0, rounds_done);
    if (rounds_done == 1 && !is_sparse() &&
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
    // A subject may size its workspace by asking the device, which must be this case's already.
    if (loaded_.emulator != nullptr) {
      loaded_.emulator->begin({},
                              {.multiprocessors = static_cast<int>(unplaced.limits.multiprocessors),
                               .shared_bytes = unplaced.max_shared_bytes});
    }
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
    const auto enqueue = [&] {
      // Only the last call's is kept, since a first may also set things up.
      const fixtures::HostTrace trace(options_.traces ? loaded_.watch_comparisons : nullptr,
                                      outcome_.trace.comparisons);
      result = returned(loaded_.subject->run(&call, &message_));
    };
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
    const fixtures::SampleReport sample =
        is_sparse() ? loaded_.emulator->sample() : fixtures::SampleReport{};
    if (options_.record_outputs && result != ASSAY_UNSUPPORTED && sample.is_whole())
      prepared.record_leading_outputs(outcome_);
    check_emulator();
    if (!sample.is_whole()) {
      return judge_sample(prepared, problem_, sample,
                          loaded_.emulator->instructions() - instructions_before_,
                          options_.record_outputs, outcome_);
    }
    outcome_.apply(Law::status);
    expect_success(result);

    const std::uint64_t digest = prepared.digest();
    if (round == 0 || digest != outcome_.digest) {
      prepared.check_values(outcome_, options_.record_outputs);
      if (!test_.want.empty()) outcome_.apply(Law::want);
      prepared.check_want();
    }
    if (outcome_.was_sampled)
      outcome_.detail = "sampled: every block ran, and only some outputs were judged";
    const std::optional<std::uint64_t> must_repeat = prepared.without_free_outputs(digest);
    if (round == 0) {
      outcome_.digest = digest;
      must_repeat_ = must_repeat;
    } else if (must_repeat && must_repeat_ && !test_.atomic &&
               !allows(claim_.contract, ASSAY_VARYING_BITS)) {
      outcome_.apply(Law::repeatable);
      if (must_repeat != must_repeat_)
        throw Violation{Law::repeatable,
                        "two runs gave different bits, each within its bound",
                        Severity::gross,
                        {},
                        {},
                        test_.op->signature
                            ? "the claim would allow it with the precision 'atomics'"
                            : "the contract would allow it with VARYING_BITS in allows"};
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
  const Index instructions_before_ =
      loaded_.emulator != nullptr ? loaded_.emulator->instructions() : 0;
  std::unique_ptr<GuardedCall> prepared_;
  std::optional<std::uint64_t> must_repeat_;  // of the first round
  AssayPlan plan_{};
  AssayMessage message_{};
};

// Throws whatever ends the case.
void run_case(const fixtures::LoadedSubject& loaded, const Declaration& declaration,
              const Case& test, const Problem& problem, const JudgeOptions& options,
              Outcome& outcome) {
  if (const auto objection = objection_to(test, problem, declaration))
    throw Unsupported{*objection};
  const Claim& claim = *declaration.claim_for(test);
  {
    CaseRun run(loaded, test, problem, options, claim, outcome);
    try {
      run.run();
    } catch (...) {
      outcome.cost += run.cost();
      throw;
    }
    outcome.cost += run.cost();
  }
  if (test.plan_only || outcome.reached.has(Trait::refused)) return;
  const auto run_for_bits = [&](const Case& related) -> std::optional<OperandBits> {
    const Problem its = resolve(related);
    if (objection_to(related, its, declaration)) return std::nullopt;
    Outcome unused;
    try {
      return CaseRun(loaded, related, its, options, claim, unused).run_for_bits();
    } catch (const Unsupported&) {
      return std::nullopt;
    }
  };
  check_invariance(claim, test, problem, run_for_bits, outcome);
}

void add_device_trace(fixtures::Emulator& emulator, fixtures::Trace& trace) {
  fixtures::Trace device = emulator.take_trace();
  device.comparisons.insert(device.comparisons.begin(), trace.comparisons.begin(),
                            trace.comparisons.end());
  trace = std::move(device);
}

}  // namespace

Outcome judge(const fixtures::LoadedSubject& loaded, const Declaration& declaration,
              const Case& test, const Problem& problem, const JudgeOptions& options) {
  for (const Case& earlier : test.earlier) {
    Outcome outcome = judge(loaded, declaration, earlier, resolve(earlier), options);
    if (outcome.spoils_process) return outcome;
  }
  fixtures::Emulator* const emulator = loaded.emulator;
  if (options.traces && emulator != nullptr) emulator->take_trace();
  const Index instructions_before = emulator != nullptr ? emulator->instructions() : 0;
  Outcome outcome;
  const auto conclude = [&](Verdict verdict, Law law, std::string detail) {
    outcome.verdict = verdict;
    outcome.law = law;
    outcome.detail = std::move(detail);
  };
  try {
    run_case(loaded, declaration, test, problem, options, outcome);
  } catch (const Violation& violation) {
    conclude(Verdict::fail, violation.law, violation.detail);
    outcome.severity = violation.severity;
    outcome.notes = violation.notes;
    outcome.reach = violation.reach;
    outcome.remedy = violation.remedy;
    if (!outcome.remedy.empty()) outcome.notes.push_back(outcome.remedy);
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
  // Whatever went wrong or was left out may have left a counter of the subject's own half way.
  const bool is_half_done =
      outcome.verdict == Verdict::fail ||
      (test.is_sampled && emulator != nullptr && !emulator->sample().is_whole());
  if (is_half_done && emulator != nullptr && emulator->has_own_state())
    outcome.spoils_process = true;
  outcome.cost += cost_of_a_case + (outcome.spoils_process ? cost_of_a_process : 0);
  if (emulator == nullptr) return outcome;
  outcome.cost += (emulator->instructions() - instructions_before) * cost_of_an_instruction;
  if (options.traces) add_device_trace(*emulator, outcome.trace);
  return outcome;
}

}  // namespace assay::properties
