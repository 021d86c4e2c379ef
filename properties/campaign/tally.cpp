#include "properties/campaign/tally.hpp"

namespace assay::properties {
namespace {

void count_reason(std::map<std::string, Index>& counts, const std::string& reason) {
  constexpr std::size_t most_reasons = 24;
  const bool has_room = counts.size() < most_reasons || counts.contains(reason);
  ++counts[!has_room ? "other reasons" : reason.empty() ? "the subject gave no reason" : reason];
}

// Line numbers, which follow a colon, are kept.
std::string without_numbers(std::string_view text) {
  std::string kept;
  bool is_line_number = false;
  for (const char letter : text) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit) is_line_number = letter == ':';
    if (!is_digit || is_line_number) kept += letter;
  }
  return kept;
}

void count_warning(std::map<std::string, Warning>& warnings, const std::string& text,
                   const Case& test) {
  constexpr std::size_t most_warnings = 24;
  const std::string key = without_numbers(text);
  if (warnings.size() < most_warnings || warnings.contains(key))
    ++warnings.try_emplace(key, Warning{text, test}).first->second.cases;
}

void count_in_search(const Case& test, const Outcome& outcome, Origin origin, SearchTally& search) {
  ++search.by_origin[static_cast<std::size_t>(origin)];
  ++search.verdicts[static_cast<std::size_t>(outcome.verdict)];
  if (outcome.verdict == Verdict::skipped) count_reason(search.lacks, outcome.detail);
  Index& largest = outcome.was_sampled ? search.largest_sampled : search.largest_whole;
  if (outcome.verdict == Verdict::pass && !test.plan_only)
    largest = std::max(largest, resolve(test).count);
}

}  // namespace

void Tally::count_in(const Case& test, const Outcome& outcome, bool is_extra,
                     std::optional<Origin> origin) {
  const auto verdict = static_cast<std::size_t>(outcome.verdict);
  const std::string& op = test.op->name;
  reached.add(outcome.trace.reached);
  if (outcome.was_sampled && outcome.verdict == Verdict::pass) ++sampled;
  if (origin) count_in_search(test, outcome, *origin, search);
  for (const std::string& name : {claim_name(op, test.dtype, test.output_dtype()), op}) {
    if (origin && outcome.verdict != Verdict::fail) break;
    if (const auto claim = by_claim.find(name); claim != by_claim.end()) ++claim->second[verdict];
  }
  if (outcome.was_refused) count_reason(refusals, outcome.detail);
  if (!outcome.warning.empty()) count_warning(warnings, outcome.warning, test);
  if (outcome.verdict == Verdict::pass && !outcome.let_through.detail.empty()) {
    Allowed& allowed = let_through[claim_name(op, test.dtype, test.output_dtype())];
    ++allowed.cases;
    if (outcome.let_through.error > allowed.worst.error)
      allowed = {outcome.let_through, test, allowed.cases};
  }
  if (is_extra && outcome.verdict != Verdict::fail) {
    if (!origin) ++extra_cases;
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
