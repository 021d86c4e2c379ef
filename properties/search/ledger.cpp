#include "properties/search/ledger.hpp"

#include "properties/case/signature_case.hpp"
#include "properties/generate/sizes.hpp"

namespace assay::properties {

Index work_in(const Case& test) {
  const Problem problem = resolve(test);
  // A reduction of nothing may still have a billion outputs.
  return std::max({work_of(test), problem.count, problem.output.count()});
}

void Ledger::note(const Case& test, const Outcome& outcome) {
  constexpr Index least_telling_work = 1 << 13;
  constexpr Index least_telling_rows = 32;
  if (outcome.verdict == Verdict::unsupported || test.plan_only) return;
  if (const Index rows = rows_in(test); rows >= least_telling_rows && !test.is_sampled &&
                                        outcome.verdict == Verdict::pass && resolve(test).count > 0)
    cost_of_a_row_ = std::min(cost_of_a_row_.value_or(INT64_MAX), outcome.cost / rows);
  if (test.is_sampled) {
    cost_of_a_sample_ = (cost_of_a_sample_ + outcome.cost) / 2;
  } else if (const Index work = work_in(test); work >= least_telling_work) {
    const double seen = static_cast<double>(outcome.cost) / static_cast<double>(work);
    cost_of_a_unit_ += (seen - cost_of_a_unit_) * (seen > cost_of_a_unit_ ? 0.5 : 0.25);
  }
}

Index Ledger::cost_of(const Case& test) const {
  if (test.is_sampled) return cost_of_a_sample_;
  return std::max(cost_of_whole(work_in(test)),
                  work_of({rows_in(test), cost_of_a_row_.value_or(0)}));
}

Index Ledger::cost_of_whole(Index work) const {
  return static_cast<Index>(std::min(cost_of_a_unit_ * static_cast<double>(work), 1e15)) +
         millisecond / 4;
}

}  // namespace assay::properties
