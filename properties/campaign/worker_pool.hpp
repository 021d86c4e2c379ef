// Keeps several workers supplied with cases.
#pragma once

#include "properties/campaign/case_supply.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {

class WorkerPool {
 public:
  // The worker is null for a case that was not run.
  using OnOutcome = std::function<void(const DrawnCase&, Outcome, const Worker*)>;

  // Waits until the subject is loaded. With no `jobs`, as many as suit it.
  WorkerPool(const WorkerSettings& settings, int jobs, OnOutcome on_outcome);

  [[nodiscard]] bool is_busy() const;
  // Whether a worker has fewer than `depth` cases.
  [[nodiscard]] bool has_room(std::size_t depth) const;
  // Skips a case that is like those that keep killing workers.
  void submit(DrawnCase drawn);
  // Takes the outcomes that arrive soon.
  void collect();
  // Skips the cases under way, and ends the workers. Returns those that had been running for
  // seconds.
  std::vector<Case> abandon(const char* reason);

  [[nodiscard]] const Declaration& subject() const { return subject_; }
  [[nodiscard]] bool can_sample() const { return can_sample_; }
  // For questions before the first case.
  [[nodiscard]] Worker& first_worker() { return lanes_[0].worker; }

 private:
  using Target = std::pair<std::string, DType>;
  struct Lane {
    explicit Lane(const WorkerSettings& settings) : worker(settings) {}

    Worker worker;
    std::deque<DrawnCase> cases;
    fixtures::Stopwatch since_progress;
    // Whose case killed the last worker, until the next has started.
    std::optional<Target> killer;
  };
  struct Losses {
    double seconds = 0;
    std::vector<Traits> fatal;
  };

  [[nodiscard]] bool would_kill_again(const Case& test) const;
  void skip(const DrawnCase& drawn, const char* reason) const;
  void take_message(Lane& lane);

  OnOutcome on_outcome_;
  std::deque<Lane> lanes_;
  Declaration subject_;
  bool can_sample_ = false;
  std::map<Target, Losses> losses_;
};

}  // namespace assay::properties
