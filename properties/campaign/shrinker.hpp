// Shrinks failures in a worker of its own, and finds out how far each one reaches.
#pragma once

#include <functional>

#include "properties/campaign/failure.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {

class Shrinker {
 public:
  // Says that a failing case is no goal for shrinking, since it shows a fault that is known.
  using IsKnown = std::function<bool(const Case&, Law)>;

  explicit Shrinker(WorkerSettings settings, IsKnown is_known = nullptr);

  // Keeps to failures of the same kind, and to cases with no trait that the original lacks.
  Failure shrink(Failure failure, const std::function<bool()>& is_out_of_time);
  // The first failing run of a few, since a race need not show in each; else the last.
  Outcome run_until_it_fails(const Case& test);
  // Of a case that fails, with the other dtypes on which it fails too.
  Fingerprint fingerprint_of(const Case& test, Law law,
                             const std::function<bool()>& is_out_of_time);

 private:
  Worker& worker();
  // Whether, in a new process, the case fails after some of these lines. It then has the fewest.
  bool find_earlier_calls(Case& test, Law law, const std::vector<std::string>& lines,
                          const std::function<bool()>& is_out_of_time);
  Outcome run_alone(const Case& test);
  void shrink_in_place(Failure& failure, const std::function<bool()>& is_out_of_time);

  WorkerSettings settings_;
  IsKnown is_known_;
  std::optional<Worker> worker_;
  double start_seconds_ = 0;
};

}  // namespace assay::properties
