#include "properties/worker/serve.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/forks.hpp"
#include "properties/case/line.hpp"

namespace assay::properties {

int serve_as_worker(const SubjectLoader& open) {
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
  fixtures::LoadedSubject loaded;
  Greeting greeting;
  try {
    loaded = open(settings.subject, settings.backend);
    greeting = {.device = loaded.facts(), .declaration = read_declaration(*loaded.subject)};
  } catch (const fixtures::BadInput& error) {
    greeting = {Greeting::State::bad_input, error.what()};
  } catch (const fixtures::CannotRun& error) {
    greeting = {Greeting::State::cannot_run, error.what()};
  }
  if (fixtures::a_copy_returned())
    greeting = {Greeting::State::bad_input,
                "subject '" + settings.subject + "', while loading: " + fixtures::returned_copy};
  channel.send(encode(greeting));
  if (greeting.state != Greeting::State::ready) return 0;
  loaded.for_sanitizer = settings.for_sanitizer && loaded.gpu != nullptr;
  while (const std::optional<std::string> line = channel.receive()) {
    const auto [test, problem] = parse_and_resolve(*line, greeting.declaration.catalogue);
    const Outcome outcome = judge(loaded, greeting.declaration, test, problem, settings.judging);
    channel.send(encode(outcome));
    if (outcome.spoils_process) break;
  }
  return 0;
}

}  // namespace assay::properties
