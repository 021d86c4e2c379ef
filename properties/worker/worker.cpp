#include "properties/worker/worker.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/process.hpp"
#include "properties/case/line.hpp"

namespace assay::properties {
namespace {

Outcome outcome_of_death(int status) {
  Outcome outcome;
  outcome.verdict = Verdict::fail;
  outcome.law = Law::crash;
  outcome.spoils_process = true;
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

std::vector<std::string> command_for(const WorkerSettings& settings) {
  const std::filesystem::path subject = subject_path(settings.subject, settings.backend);
  std::error_code ignored;
  if (subject.extension() != ".py" || !is_regular_file(subject, ignored)) {
    return {std::filesystem::read_symlink("/proc/self/exe").replace_filename("assay"), "worker"};
  }
  if (settings.backend == fixtures::Backend::emulator)
    throw fixtures::CannotRun("a Python subject has no emulator form");
  const char* const python = std::getenv("ASSAY_PYTHON");
  return {python != nullptr ? python : "python3", "-B",
          fixtures::module_directory() / "python" / "serve.py"};
}

}  // namespace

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
  process_ = fixtures::spawn(command_for(settings_),
                             {{STDERR_FILENO, STDOUT_FILENO}, {ends[1], worker_channel}});
  greeting_.reset();
  channel_->send(encode(settings_));
}

int Worker::stop() {
  channel_.reset();
  greeting_.reset();
  return process_ > 0 ? fixtures::wait_for(std::exchange(process_, 0)) : 0;
}

const Greeting& Worker::greeting() {
  if (!greeting_) {
    if (process_ == 0) start();
    const std::optional<std::string> line = channel_->receive();
    if (!line)
      throw fixtures::CannotRun(fmt::format("loading subject '{}' failed: {}", settings_.subject,
                                            outcome_of_death(stop()).detail));
    greeting_ = decode_greeting(*line);
    for (const std::string& waiting : pending_) channel_->send(waiting);
  }
  if (greeting_->state == Greeting::State::bad_input) throw fixtures::BadInput(greeting_->cause);
  if (greeting_->state == Greeting::State::cannot_run) throw fixtures::CannotRun(greeting_->cause);
  return *greeting_;
}

void Worker::submit(const Case& test) {
  if (process_ == 0) start();
  pending_.push_back(to_line(test));
  if (greeting_) channel_->send(pending_.back());
}

Outcome Worker::receive() {
  greeting();
  const std::optional<std::string> line = channel_->receive();
  pending_.pop_front();
  Outcome outcome = line ? decode_outcome(*line) : outcome_of_death(stop());
  if (outcome.spoils_process) {
    stop();
    if (!pending_.empty()) start();
  }
  return outcome;
}

Outcome Worker::run(const Case& test) {
  submit(test);
  return receive();
}

}  // namespace assay::properties
