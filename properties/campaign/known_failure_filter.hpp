// Decides whether a failing case shows a known fault.
//
// It must have the known line's fingerprint. If it is much longer than the line, that is not
// enough: a fault at 7 elements says nothing of 500. A fault that reaches from one to the other
// also shows at the lengths between them that leave the same remainder, so those are tried.
#pragma once

#include <map>

#include "properties/campaign/known_failures.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {

class KnownFailureFilter {
 public:
  KnownFailureFilter(const KnownFailures& known, WorkerSettings settings);

  // May run cases, in a worker of its own.
  bool covers(const Case& failing, Law law);

 private:
  struct Line : KnownFailures::Confirmed {
    // By line, for this line at other lengths.
    std::map<std::string, Verdict> resized{};
    double seconds_lost = 0;  // to probes that crashed or hung
  };

  bool reaches(Line& line, const Case& failing);
  [[nodiscard]] bool has_a_remedy(const Case& failing) const;
  bool has_a_gap_at(Line& line, const Case& failing, Index scale);
  Verdict verdict_at_length(Line& line, const Case& failing, Index length);
  bool fails_on_every_seed(Line& line, Case test);
  // The first failure on a few seeds, or else the last verdict.
  Verdict on_any_seed(Line& line, Case test);
  Verdict probe(Line& line, const Case& test);

  std::vector<Line> lines_;
  WorkerSettings settings_;
  std::optional<Worker> worker_;
};

}  // namespace assay::properties
