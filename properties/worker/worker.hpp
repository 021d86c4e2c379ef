// Subjects run in a process of their own, so that a crash, a hang or a spoiled CUDA context is a
// failure like any other.
#pragma once

#include <sys/types.h>

#include <deque>
#include <memory>

#include "fixtures/system/stopwatch.hpp"
#include "properties/worker/protocol.hpp"

namespace assay::properties {

// The command's side. It starts a new process whenever the last one has died. Its waits throw
// Interrupted.
class Worker {
 public:
  explicit Worker(WorkerSettings settings);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // Waits until the subject is loaded. Throws BadInput or CannotRun if it cannot be.
  const Greeting& greeting();

  // Waits for nothing, not even for the subject to load.
  void submit(const Case& test);
  [[nodiscard]] std::size_t pending() const { return pending_.size(); }
  // Waits for the outcome of the oldest pending case.
  Outcome receive();
  Outcome run(const Case& test);
  // For a signature, with nothing pending. No kernel runs. Nothing if the reference gives no
  // result.
  std::optional<Index> steps_of_reference(const Case& test);

  // The lines that this process ran before the last case: its first few, and the most recent.
  [[nodiscard]] std::vector<std::string> earlier_lines() const;

  // For poll().
  [[nodiscard]] int socket() const { return channel_->socket(); }
  // If not, the next message is the greeting.
  [[nodiscard]] bool has_greeted() const { return greeting_.has_value(); }
  [[nodiscard]] bool has_message() const { return channel_ && channel_->has_line(); }
  // The subject has had its time to load, so `greeting` will not wait.
  [[nodiscard]] bool is_overdue() const;

 private:
  void start();
  std::optional<std::string> await_line();
  void await_greeting();
  int stop();

  WorkerSettings settings_;
  pid_t process_ = 0;
  fixtures::Stopwatch since_start_;
  std::unique_ptr<Channel> channel_;
  std::optional<Greeting> greeting_;
  std::deque<std::string> pending_;
  std::deque<std::string> history_;
  bool history_is_stale_ = false;
};

}  // namespace assay::properties
