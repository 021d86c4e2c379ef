// Turns a stream of failing cases into distinct failures, shrinking in the background.
#pragma once

#include <future>
#include <list>

#include "properties/campaign/known_failure_filter.hpp"
#include "properties/campaign/shrinker.hpp"

namespace assay::properties {

class Triage {
 public:
  struct Settings {
    WorkerSettings worker;
    KnownFailures known;
    int jobs = 1;
    double seconds_each = 30;
    std::size_t max_failures = 1;
    std::function<bool()> is_out_of_time;
  };

  explicit Triage(Settings settings);
  ~Triage();
  Triage(const Triage&) = delete;
  Triage& operator=(const Triage&) = delete;

  // False if it repeats a failure that is known or waiting.
  bool offer(const Failure& found);
  void start_waiting();
  // Also starts what can be started. Returns the failures that have become known.
  std::vector<Failure> advance();

  [[nodiscard]] bool is_busy() const { return !waiting_.empty() || !running_.empty(); }
  [[nodiscard]] bool is_full() const {
    return known_.size() + running_.size() >= settings_.max_failures;
  }
  [[nodiscard]] const std::vector<Failure>& known() const { return known_; }
  // Found, and not yet known to be distinct.
  [[nodiscard]] std::vector<Failure> undecided() const;

 private:
  class Job;
  struct Running {
    Failure found;
    Job* job;
    std::future<Failure> result;
  };

  [[nodiscard]] bool is_known(const Fingerprint& fingerprint) const;
  // False if it turns out to be a known one.
  bool admit(const Failure& shrunk);

  Settings settings_;
  std::vector<Failure> known_;
  std::list<Failure> waiting_;
  std::list<Running> running_;
  std::vector<std::unique_ptr<Job>> jobs_;
};

}  // namespace assay::properties
