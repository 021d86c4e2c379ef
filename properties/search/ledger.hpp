// What each claim's cases have cost, and so what a new one will. Costs are counted from the work
// done and never timed, so a seed gives the same run on any machine.
#pragma once

#include "properties/judge/outcome.hpp"

namespace assay::properties {

inline constexpr Index millisecond = 1'000'000;
// No case of the search is meant to cost more.
inline constexpr Index dearest_case = 2500 * millisecond;

// What a whole run's cost grows with.
Index work_in(const Case& test);

class Ledger {
 public:
  void note(const Case& test, const Outcome& outcome);

  [[nodiscard]] Index cost_of_whole(Index work) const;
  [[nodiscard]] Index cost_of(const Case& test) const;

 private:
  // From the larger cases, and the dearest of them for a while: a kernel may be quadratic.
  double cost_of_a_unit_ = 300;
  // The least that one has cost: a block for each row is as dear however short the row.
  std::optional<Index> cost_of_a_row_;
  Index cost_of_a_sample_ = 50 * millisecond;
};

}  // namespace assay::properties
