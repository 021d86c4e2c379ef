// What a run has seen so far.
#pragma once

#include <map>

#include "properties/campaign/budget.hpp"
#include "properties/campaign/failure.hpp"
#include "properties/search/search.hpp"

namespace assay::properties {

using VerdictCounts = std::array<Index, verdict_names.size()>;

constexpr Index count_of(const VerdictCounts& counts, Verdict verdict) {
  return counts[static_cast<std::size_t>(verdict)];
}
constexpr Index executed_among(const VerdictCounts& counts) {
  return count_of(counts, Verdict::pass) + count_of(counts, Verdict::fail) +
         count_of(counts, Verdict::expected);
}
constexpr Index drawn_among(const VerdictCounts& counts) {
  return executed_among(counts) + count_of(counts, Verdict::unsupported) +
         count_of(counts, Verdict::skipped);
}

// Cases by the share of its bound that their worst leading output used: tenths, then beyond it.
struct BoundUse {
  std::array<Index, 11> cases{};
  double most = 0;  // among those within it
};

// Why a run stopped drawing cases.
enum class Ending : std::uint8_t { running, finished, time, failures, interrupt };
inline constexpr std::array<std::string_view, 5> ending_names{"running", "finished", "time",
                                                              "failures", "interrupt"};

struct Warning {
  std::string text;
  Case first_case;
  Index cases = 0;
};

// The cases of one claim that passed only by its allowances.
struct Allowed {
  LetThrough worst;
  Case worst_case;
  Index cases = 0;
};

// Of the cases that the search added.
struct SearchTally {
  SearchMode mode = SearchMode::off;
  std::array<Index, origin_names.size()> by_origin{};
  VerdictCounts verdicts{};
  std::map<std::string, Index> lacks;
  // The most elements in an operand whose values were judged.
  Index largest_whole = 0;
  Index largest_sampled = 0;
};

struct Tally {
  VerdictCounts verdicts{};
  std::array<Index, laws.size()> laws_applied{};
  std::array<Index, laws.size()> laws_broken{};
  std::array<Index, edges.size()> edges_reached{};
  std::map<std::string, VerdictCounts> by_operation;
  std::map<std::pair<std::string, DType>, VerdictCounts> by_target;
  // What a green run must have tried, by name. Only this counts the extra cases too.
  std::map<std::string, VerdictCounts> by_claim;
  // Run after the stream, for the claims that it happened to miss.
  Index extra_cases = 0;
  std::map<std::string, BoundUse> bound_use;
  // Why cases were unsupported, and why skipped.
  std::map<std::string, Index> objections;
  std::map<std::string, Index> lacks;
  // Those of the lacks that are the emulator's refusals or a broken reference. A run with any has
  // not passed.
  std::map<std::string, Index> refusals;
  // By their text, less the numbers that differ from case to case.
  std::map<std::string, Warning> warnings;
  std::map<std::string, Allowed> let_through;
  SearchTally search;
  // Of the stream and the search: those that were judged on a sample.
  Index sampled = 0;
  // Small cases that the run's end cut off after they had run for seconds.
  std::vector<std::string> unfinished;
  fixtures::Reached reached;
  std::optional<fixtures::CodeMap> code;
  std::vector<Guide::Shared> useful;
  std::vector<Failure> failures;
  Budget budget;
  double seconds = 0;
  Ending ending = Ending::running;

  // An extra case that does not fail stays out of the totals, so that shards still add up.
  void count_in(const Case& test, const Outcome& outcome, bool is_extra = false,
                std::optional<Origin> origin = {});

  [[nodiscard]] Index count(Verdict verdict) const { return count_of(verdicts, verdict); }
  [[nodiscard]] Index executed() const { return executed_among(verdicts); }
  [[nodiscard]] std::vector<std::string> untried_claims() const;
};

}  // namespace assay::properties
