#include "properties/worker/serve.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/forks.hpp"
#include "fixtures/system/silence.hpp"
#include "properties/case/line.hpp"
#include "properties/judge/weigh.hpp"

namespace assay::properties {
namespace {

// A subject may exit, crash or hang once the emulator has found a fault, and a refusal ends the
// process. So the command is told of both at once.
class EarlyWord {
 public:
  explicit EarlyWord(const Channel& channel) : channel_(channel) {}

  fixtures::EmulatorListener listener() {
    return {[this](const fixtures::EmulatorFinding& finding) {
              Outcome outcome;
              outcome.verdict = Verdict::fail;
              outcome.law = law_of_finding(finding.kind);
              outcome.detail = finding.detail;
              outcome.apply(outcome.law);
              if (is_judging_) tell(outcome);
            },
            [this](std::string_view what) {
              Outcome outcome;
              outcome.verdict = Verdict::skipped;
              outcome.detail = "cannot emulate: " + std::string(what);
              outcome.was_refused = true;
              if (is_judging_) return tell(outcome);
              channel_.send(encode(Greeting{Greeting::State::cannot_run, outcome.detail}));
            },
            [this] {
              Outcome outcome;
              outcome.verdict = Verdict::skipped;
              outcome.detail =
                  "its sample was checked only for faults of memory: its launcher needs all the "
                  "results";
              outcome.was_sampled = true;
              tell(outcome);
            }};
  }

  void await_case() {
    is_judging_ = true;
    silence_.reset();
  }

 private:
  void tell(Outcome outcome) {
    if (silence_) return;
    outcome.is_provisional = outcome.spoils_process = true;
    channel_.send(encode(outcome));
    silence_.emplace();  // what the subject prints next is about the errors that follow
  }

  const Channel& channel_;
  bool is_judging_ = false;
  std::optional<fixtures::Silence> silence_;
};

// A case passes only if it does in every variant.
Outcome in_every_variant(const Variants& variants, const Case& test,
                         const std::function<Outcome()>& run) {
  if (!variants.select) return run();
  Outcome outcome;
  for (int variant = 0; variants.select(test.schedule, variant); ++variant) {
    const std::string warning = outcome.warning;
    outcome = run();
    if (!warning.empty()) outcome.warning = warning;
    if (outcome.verdict != Verdict::pass) break;
  }
  if (const std::string name = variants.name(); outcome.verdict == Verdict::fail && !name.empty())
    outcome.notes.push_back(name);
  return outcome;
}

}  // namespace

int serve_as_worker(const SubjectLoader& open, const Variants& variants) {
  // It ends with the command, and never before: an interrupt must not look like a crash.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int interrupt : {SIGINT, SIGTERM, SIGHUP}) std::signal(interrupt, SIG_IGN);
  const rlimit no_core_files{0, 0};  // shrinking a crash crashes many times
  setrlimit(RLIMIT_CORE, &no_core_files);
  Channel channel(worker_channel);
  const std::optional<std::string> first = channel.receive();
  if (!first) throw fixtures::BadInput("worker is for the assay command's own use");
  const WorkerSettings settings = decode_settings(*first);
  // A program that the subject starts must not keep the channel open once this one has died.
  fcntl(worker_channel, F_SETFD, FD_CLOEXEC);
  fixtures::watch_forks(worker_channel);
  EarlyWord early_word(channel);
  fixtures::LoadedSubject loaded;
  Greeting greeting;
  try {
    if (settings.loads_no_subject) {
      greeting.device = fixtures::open_gpu().facts();
    } else {
      loaded =
          open(settings.loaded_name(), settings.backend, settings.emulation, early_word.listener());
      greeting = {.device = loaded.device,
                  .declaration = read_declaration(*loaded.subject),
                  .can_sample = loaded.can_sample()};
      if (settings.maps_code && loaded.emulator != nullptr)
        greeting.code = loaded.emulator->code_map();
    }
  } catch (const fixtures::BadInput& error) {
    greeting = {Greeting::State::bad_input, error.what()};
  } catch (const fixtures::CannotRun& error) {
    greeting = {Greeting::State::cannot_run, error.what()};
  }
  if (fixtures::a_copy_returned())
    greeting = {Greeting::State::bad_input,
                "subject '" + settings.subject + "', while loading: " + fixtures::returned_copy};
  channel.send(encode(greeting));
  if (greeting.state != Greeting::State::ready || settings.loads_no_subject) return 0;
  loaded.for_sanitizer = settings.for_sanitizer && loaded.gpu != nullptr;
  while (const std::optional<std::string> line = channel.receive()) {
    early_word.await_case();
    const bool only_weighs = line->starts_with(weighing_word);
    const auto [test, problem] = parse_and_resolve(
        line->substr(only_weighs ? weighing_word.size() : 0), greeting.declaration.catalogue);
    if (only_weighs) {
      channel.send(encode(weigh(greeting.declaration, test, problem, settings.judging)));
      continue;
    }
    const Outcome outcome = in_every_variant(variants, test, [&, &test = test, &problem = problem] {
      return judge(loaded, greeting.declaration, test, problem, settings.judging);
    });
    channel.send(encode(outcome));
    if (outcome.spoils_process) break;
  }
  early_word.await_case();
  return 0;
}

}  // namespace assay::properties
