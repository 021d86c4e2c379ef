#include "properties/campaign/case_supply.hpp"

namespace assay::properties {

CaseSupply::CaseSupply(const Declaration& subject, const Selection& selection, std::uint64_t seed,
                       const Budget& budget, const Mix& mix)
    : subject_(subject),
      generator_(subject, selection, seed, mix),
      seed_(seed),
      next_(budget.shard),
      step_(budget.shards),
      end_(budget.cases.value_or(INT64_MAX)) {
  subject_.claims = selected_claims(subject, selection);
  if (subject.claims_are_offers) {
    subject_.claims.clear();
    required_ = selection.operations;
  }
  for (const Claim& claim : subject_.claims) required_.push_back(claim.name());
}

DrawnCase CaseSupply::next_of_stream() {
  const Index index = next_;
  next_ += step_;
  return {generator_.at(index), index};
}

std::vector<DrawnCase> CaseSupply::extra_cases(const Tally& tally) const {
  constexpr Index most_tries = 50;
  std::vector<DrawnCase> cases;
  for (const Claim& claim : subject_.claims) {
    const VerdictCounts& counts = tally.by_claim.at(claim.name());
    if (executed_among(counts) > 0 || drawn_among(counts) >= most_tries) continue;
    const Generator alone({subject_.name, "", {claim}, false, subject_.catalogue},
                          {.families = {Family::small}}, seed_);
    Case test = alone.at(drawn_among(counts));
    // A few cases fall outside the contract on purpose, and would count for another claim.
    if (test.output_dtype() != claim.output)
      test = {.op = test.op, .dtype = claim.dtype, .shape = {1}, .out_dtype = claim.output};
    cases.push_back({std::move(test), -1});
  }
  return cases;
}

}  // namespace assay::properties
