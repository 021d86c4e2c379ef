#include "properties/campaign/tally.hpp"

namespace assay::properties {
namespace {

void count_reason(std::map<std::string, Index>& counts, const std::string& reason) {
  constexpr std::size_t most_reasons = 24;
  const bool has_room = counts.size() < most_reasons || counts.contains(reason);
  ++counts[!has_room ? "other reasons" : reason.empty() ? "the subject gave no reason" : reason];
}

}  // namespace

void Tally::count_in(const Case& test, const Outcome& outcome, bool is_extra) {
  const auto verdict = static_cast<std::size_t>(outcome.verdict);
  const std::string& op = test.op->name;
  for (const std::string& name : {claim_name(op, test.dtype, test.output_dtype()), op}) {
    if (const auto claim = by_claim.find(name); claim != by_claim.end()) ++claim->second[verdict];
  }
  if (is_extra && outcome.verdict != Verdict::fail) {
    ++extra_cases;
    return;
  }
  ++verdicts[verdict];
  ++by_operation[op][verdict];
  ++by_target[{op, test.dtype}][verdict];
  if (outcome.verdict == Verdict::unsupported) return count_reason(objections, outcome.detail);
  if (outcome.verdict == Verdict::skipped) return count_reason(lacks, outcome.detail);
  if (outcome.verdict == Verdict::fail) ++laws_broken[static_cast<std::size_t>(outcome.law)];
  for (std::size_t law = 0; law < laws.size(); ++law)
    laws_applied[law] += outcome.laws_applied[law] ? 1 : 0;
  for (std::size_t edge = 0; edge < edges.size(); ++edge)
    edges_reached[edge] += outcome.reached.has(edges[edge].trait) ? 1 : 0;
  if (outcome.bound_used < 0) return;
  BoundUse& use = bound_use[op];
  const bool is_within = outcome.bound_used <= 1;
  ++use.cases[is_within
                  ? std::min<std::size_t>(static_cast<std::size_t>(10 * outcome.bound_used), 9)
                  : 10];
  if (is_within) use.most = std::max(use.most, outcome.bound_used);
}

std::vector<std::string> Tally::untried_claims() const {
  std::vector<std::string> names;
  for (const auto& [name, counts] : by_claim) {
    if (executed_among(counts) == 0) names.push_back(name);
  }
  return names;
}

}  // namespace assay::properties
