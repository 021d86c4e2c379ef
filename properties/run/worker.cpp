#include "properties/run/worker.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "fixtures/core/errors.hpp"
#include "properties/case/line.hpp"
#include "properties/run/process.hpp"

namespace assay::properties {
namespace {

Outcome outcome_of_death(int status) {
  Outcome outcome;
  outcome.verdict = Verdict::fail;
  outcome.law = Law::crash;
  if (!WIFSIGNALED(status)) {
    outcome.detail = fmt::format("the worker exited with status {}", WEXITSTATUS(status));
  } else if (WTERMSIG(status) == SIGALRM) {
    outcome.law = Law::hang;
    outcome.detail = "the subject did not finish in time (see --timeout)";
  } else {
    outcome.detail = fmt::format("the worker died of signal {} ({})", WTERMSIG(status),
                                 strsignal(WTERMSIG(status)));
  }
  return outcome;
}

}  // namespace

int serve_as_worker() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_files{0, 0};  // shrinking a crash crashes many times
  setrlimit(RLIMIT_CORE, &no_core_files);
  Channel channel(worker_channel);
  const std::optional<std::string> first = channel.receive();
  if (!first) throw fixtures::BadInput("worker is for the assay command's own use");
  const WorkerSettings settings = decode_settings(*first);
  fixtures::Testbed testbed;
  try {
    testbed = fixtures::open_testbed(settings.subject, settings.backend);
  } catch (const fixtures::BadInput& error) {
    channel.send(encode(Greeting{Greeting::State::bad_input, error.what()}));
    return 0;
  } catch (const fixtures::CannotRun& error) {
    channel.send(encode(Greeting{Greeting::State::cannot_run, error.what()}));
    return 0;
  }
  testbed.for_sanitizer = settings.for_sanitizer && testbed.gpu != nullptr;
  channel.send(
      encode(Greeting{Greeting::State::ready, testbed.device_name(), testbed.multiprocessors()}));
  while (const std::optional<std::string> line = channel.receive()) {
    const Outcome outcome = judge(testbed, parse_line(*line), settings.judging);
    channel.send(encode(outcome));
    if (outcome.spoils_process) break;
  }
  return 0;
}

Worker::Worker(WorkerSettings settings) : settings_(std::move(settings)) { start(); }

Worker::~Worker() {
  // An idle worker ends by itself, which lets a sanitizer that watches it write its report.
  if (!pending_.empty() && process_ > 0) kill(process_, SIGKILL);
  stop();
}

void Worker::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw fixtures::CannotRun(
        fmt::format("cannot make a socket for a worker: {}", std::strerror(errno)));
  }
  channel_ = std::make_unique<Channel>(ends[0]);
  const Channel theirs(ends[1]);
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("assay");
  process_ = spawn({program.string(), "worker"},
                   {{STDERR_FILENO, STDOUT_FILENO}, {ends[1], worker_channel}});
  greeting_.reset();
  channel_->send(encode(settings_));
}

int Worker::stop() {
  channel_.reset();
  return process_ > 0 ? wait_for(std::exchange(process_, 0)) : 0;
}

const Greeting& Worker::greeting() {
  if (!greeting_) {
    const std::optional<std::string> line = channel_->receive();
    if (!line)
      throw fixtures::CannotRun(fmt::format("loading subject '{}' failed: {}", settings_.subject,
                                            outcome_of_death(stop()).detail));
    greeting_ = decode_greeting(*line);
  }
  if (greeting_->state == Greeting::State::bad_input) throw fixtures::BadInput(greeting_->text);
  if (greeting_->state == Greeting::State::cannot_run) throw fixtures::CannotRun(greeting_->text);
  return *greeting_;
}

void Worker::submit(const Case& test) {
  greeting();
  pending_.push_back(to_line(test));
  channel_->send(pending_.back());
}

Outcome Worker::receive() {
  const std::optional<std::string> line = channel_->receive();
  pending_.pop_front();
  Outcome outcome = line ? decode_outcome(*line) : outcome_of_death(stop());
  if (!line || outcome.spoils_process) {
    stop();
    start();
    greeting();
    for (const std::string& waiting : pending_) channel_->send(waiting);
  }
  return outcome;
}

Outcome Worker::run(const Case& test) {
  submit(test);
  return receive();
}

}  // namespace assay::properties
