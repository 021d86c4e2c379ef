// What a run has seen so far.
#pragma once

#include <map>

#include "properties/campaign/failure.hpp"

namespace assay::properties {

using VerdictCounts = std::array<Index, verdict_names.size()>;

// Cases by the share of its bound that their worst leading output used: tenths, then beyond it.
struct BoundUse {
  std::array<Index, 11> cases{};
  double most = 0;  // among those within it
};

struct Tally {
  VerdictCounts verdicts{};
  std::array<Index, laws.size()> laws_applied{};
  std::array<Index, edges.size()> edges_reached{};
  std::map<std::string, VerdictCounts> by_operation;
  std::map<std::pair<std::string, DType>, VerdictCounts> by_target;
  std::map<std::string, BoundUse> bound_use;
  // Why cases were unsupported, and why skipped.
  std::map<std::string, Index> objections;
  std::map<std::string, Index> lacks;
  std::vector<Failure> failures;
  double seconds = 0;
  bool is_complete = false;

  void count_in(const Case& test, const Outcome& outcome);

  [[nodiscard]] Index count(Verdict verdict) const {
    return verdicts[static_cast<std::size_t>(verdict)];
  }
  [[nodiscard]] Index executed() const {
    return count(Verdict::pass) + count(Verdict::fail) + count(Verdict::expected);
  }
};

}  // namespace assay::properties
