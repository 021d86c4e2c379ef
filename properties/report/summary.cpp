#include "properties/report/summary.hpp"

#include <fmt/format.h>

#include "properties/report/coverage.hpp"

namespace assay::properties {
namespace {

std::string edges_text(const Tally& tally) {
  std::string text = "Edge classes reached:\n";
  for (std::size_t edge = 0; edge < edges.size(); ++edge)
    text += fmt::format("  {:<20}{:>8}{}", edges[edge].name, tally.edges_reached[edge],
                        edge % 3 == 2 ? "\n" : "   ");
  return text;
}

// All the claims, or of a long list those that ran the fewest cases.
std::string claims_text(const Tally& tally) {
  constexpr std::size_t most_in_full = 30;
  constexpr std::size_t fewest_shown = 6;
  std::vector<std::pair<std::string, VerdictCounts>> claims(tally.by_claim.begin(),
                                                            tally.by_claim.end());
  if (claims.empty()) return "";
  std::string text = "Cases run, of those drawn, for each claim:\n";
  if (claims.size() > most_in_full) {
    text = fmt::format("Cases run, of those drawn, for the least tried of {} claims:\n",
                       claims.size());
    std::ranges::stable_sort(claims, {},
                             [](const auto& claim) { return executed_among(claim.second); });
    claims.resize(fewest_shown);
  }
  for (const auto& [claim, counts] : claims)
    text +=
        fmt::format("  {:<28}{:>8} of {}\n", claim, executed_among(counts), drawn_among(counts));
  if (tally.extra_cases > 0)
    text += fmt::format("  {} extra cases, for claims that the run had missed, count only here\n",
                        tally.extra_cases);
  return text;
}

std::string search_text(const SearchTally& search) {
  if (drawn_among(search.verdicts) == 0) return "";
  constexpr std::array kinds{"from the corpus", "by size", "aimed at a comparison", "varied"};
  std::vector<std::string> parts;
  for (std::size_t origin = 0; origin < kinds.size(); ++origin) {
    if (search.by_origin[origin] > 0)
      parts.push_back(fmt::format("{} {}", search.by_origin[origin], kinds[origin]));
  }
  return fmt::format(
      "The search added {} cases: {}\n  The largest that passed had {} elements{}\n",
      drawn_among(search.verdicts), fmt::join(parts, ", "), search.largest_whole,
      search.largest_sampled > 0 ? fmt::format(", or on a sample {}", search.largest_sampled) : "");
}

std::string reasons_text(const char* verdict, const std::map<std::string, Index>& reasons) {
  std::string text;
  for (const auto& [reason, count] : reasons)
    text += fmt::format("  {:>7} {}: {}\n", count, verdict, printable(reason));
  return text;
}

std::string totals_text(const Tally& tally, const ChosenSubject& chosen) {
  std::string text =
      fmt::format("{} cases {} in {:.1f} s: {} passed, {} failed", tally.executed(),
                  chosen.is_emulated() ? "emulated" : "on " + chosen.device.name, tally.seconds,
                  tally.count(Verdict::pass), tally.count(Verdict::fail));
  if (!tally.failures.empty()) text += fmt::format(" ({} distinct)", tally.failures.size());
  if (tally.count(Verdict::expected) > 0)
    text += fmt::format(", {} failed as expected", tally.count(Verdict::expected));
  for (const Verdict verdict : {Verdict::unsupported, Verdict::skipped}) {
    if (tally.count(verdict) > 0)
      text += fmt::format("; {} more {}", tally.count(verdict), name_of(verdict));
  }
  return text + "\n";
}

}  // namespace

std::string shortfalls(const std::vector<std::string>& gaps,
                       const std::vector<std::string>& caveats) {
  std::string text;
  for (const std::string& gap : gaps) text += fmt::format("GAP: {}\n", printable(gap));
  for (const std::string& caveat : caveats) text += fmt::format("CAVEAT: {}\n", printable(caveat));
  return text;
}

std::string summary_of(const Tally& tally, const Json& results, const ChosenSubject& chosen) {
  const std::string reasons =
      reasons_text("unsupported", tally.objections) + reasons_text("skipped", tally.lacks);
  return edges_text(tally) + claims_text(tally) + search_text(tally.search) +
         (results.contains("coverage") ? coverage_text(results.at("coverage")) : "") +
         (reasons.empty() ? "" : "Not run:\n" + reasons) + shortfalls_in(results) +
         totals_text(tally, chosen);
}

}  // namespace assay::properties
