#include "properties/worker/worker.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/interrupt.hpp"
#include "fixtures/system/process.hpp"
#include "properties/case/line.hpp"

namespace assay::properties {
namespace {

constexpr int glance_milliseconds = 100;
constexpr int first_lines_kept = 64;
constexpr int last_lines_kept = 192;

// Longer than a case may take, since a framework alone needs seconds to start.
unsigned seconds_to_load(unsigned timeout) { return 10 + 3 * timeout; }

Outcome outcome_of_death(int status) {
  Outcome outcome;
  outcome.verdict = Verdict::fail;
  outcome.law = Law::crash;
  outcome.spoils_process = true;
  if (!WIFSIGNALED(status)) {
    outcome.detail = fmt::format("the worker exited with status {}", WEXITSTATUS(status));
  } else if (WTERMSIG(status) == reference_hung) {
    outcome.law = Law::hang;
    outcome.detail =
        "the subject's reference, and not its kernel, did not finish in time (see --timeout)";
  } else if (WTERMSIG(status) == subject_hung) {
    outcome.law = Law::hang;
    outcome.detail = "the subject did not finish in time (see --timeout)";
  } else {
    outcome.detail = fmt::format("the worker died of signal {} ({})", WTERMSIG(status),
                                 strsignal(WTERMSIG(status)));
  }
  outcome.apply(outcome.law);
  return outcome;
}

template <class Decode>
auto decoded(const std::string& line, Decode decode, const WorkerSettings& settings) {
  try {
    return decode(line);
  } catch (const nlohmann::json::exception&) {
    throw fixtures::BadInput(
        fmt::format("subject '{}' wrote to descriptor {}, which is the harness's", settings.subject,
                    worker_channel));
  }
}

std::vector<std::string> command_for(const WorkerSettings& settings) {
  const std::filesystem::path subject = subject_path(settings.subject, settings.backend);
  std::error_code ignored;
  if (subject.extension() != ".py" || !is_regular_file(subject, ignored)) {
    return {std::filesystem::read_symlink("/proc/self/exe").replace_filename("assay"), "worker"};
  }
  const char* const python = std::getenv("ASSAY_PYTHON");
  return {python != nullptr ? python : "python3", "-B",
          fixtures::module_directory() / "python" / "serve.py"};
}

}  // namespace

Worker::Worker(WorkerSettings settings) : settings_(std::move(settings)) { start(); }

Worker::~Worker() {
  // An idle worker ends by itself, which lets a sanitizer that watches it write its report.
  if ((!pending_.empty() || !greeting_) && process_ > 0) kill(process_, SIGKILL);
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
  since_start_ = {};
  channel_->send(encode(settings_));
}

int Worker::stop() {
  channel_.reset();
  greeting_.reset();
  if (process_ == 0) return 0;
  // A subject can hang on its way out too.
  const unsigned timeout = settings_.judging.timeout_seconds;
  if (timeout > 0 && !fixtures::ends_within(process_, seconds_to_load(timeout))) {
    fmt::print(stderr, "Subject '{}' hangs as its process exits, and was killed\n",
               printable(settings_.subject));
    kill(process_, SIGKILL);
  }
  return fixtures::wait_for(std::exchange(process_, 0));
}

bool Worker::is_overdue() const {
  const unsigned timeout = settings_.judging.timeout_seconds;
  return !greeting_ && timeout > 0 && since_start_.seconds() > seconds_to_load(timeout);
}

std::optional<std::string> Worker::await_line() {
  while (!channel_->is_ready(glance_milliseconds) && !fixtures::is_interrupted()) {
  }
  if (fixtures::is_interrupted()) throw fixtures::Interrupted();
  return channel_->receive();
}

void Worker::await_greeting() {
  const unsigned timeout = settings_.judging.timeout_seconds;
  for (bool has_said_so = timeout == 0;
       !channel_->is_ready(glance_milliseconds) && !fixtures::is_interrupted();) {
    if (!has_said_so && since_start_.seconds() > timeout) {
      fmt::print(stderr, "Subject '{}' is still loading after {} s; it has until {} s\n",
                 printable(settings_.subject), timeout, seconds_to_load(timeout));
      has_said_so = true;
    }
    if (!is_overdue()) continue;
    kill(process_, SIGALRM);  // on which Python prints where it is stuck
    static_cast<void>(channel_->is_ready(10 * glance_milliseconds));
    kill(process_, SIGKILL);
    stop();
    throw fixtures::BadInput(fmt::format(
        "subject '{}' hangs while it is loaded or imported: it had {} s (see --timeout)",
        settings_.subject, seconds_to_load(timeout)));
  }
  const std::optional<std::string> line = await_line();
  if (!line)
    throw fixtures::CannotRun(fmt::format("loading subject '{}' failed: {}", settings_.subject,
                                          outcome_of_death(stop()).detail));
  greeting_ = decoded(*line, decode_greeting, settings_);
}

const Greeting& Worker::greeting() {
  if (!greeting_) {
    if (process_ == 0) start();
    await_greeting();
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
  std::optional<Outcome> last_word;
  do {
    const std::optional<std::string> line = await_line();
    if (!line) break;
    last_word = decoded(*line, decode_outcome, settings_);
  } while (last_word->is_provisional);
  Outcome outcome = last_word ? std::move(*last_word) : outcome_of_death(stop());
  if (std::exchange(history_is_stale_, outcome.spoils_process)) history_.clear();
  history_.push_back(std::move(pending_.front()));
  if (std::ssize(history_) > first_lines_kept + last_lines_kept)
    history_.erase(history_.begin() + first_lines_kept);
  pending_.pop_front();
  if (outcome.spoils_process) {
    stop();
    if (!pending_.empty()) start();
  }
  return outcome;
}

std::vector<std::string> Worker::earlier_lines() const {
  return {history_.begin(), history_.end() - (history_.empty() ? 0 : 1)};
}

Outcome Worker::run(const Case& test) {
  submit(test);
  return receive();
}

std::optional<Index> Worker::steps_of_reference(const Case& test) {
  greeting();
  channel_->send(pending_.emplace_back(std::string(weighing_word) + to_line(test)));
  const Outcome outcome = receive();
  history_.pop_back();
  return outcome.verdict == Verdict::pass ? std::optional(outcome.cost) : std::nullopt;
}

}  // namespace assay::properties
