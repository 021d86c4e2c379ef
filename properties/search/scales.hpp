// Takes one claim through every size: empty first, then each power of two, run whole where that is
// affordable and sampled beyond, and the widths of real models. Each kind gets about the same time.
#pragma once

#include "properties/generate/sizes.hpp"
#include "properties/search/ledger.hpp"

namespace assay::properties {

class Scales {
 public:
  static constexpr int least_power = 11;
  static constexpr int most_power_run_whole = 24;

  struct Proposal {
    std::optional<Case> test;
    // Its cost is to be added here.
    Index* account;
  };

  explicit Scales(bool can_sample) : can_sample_(can_sample) {}

  Proposal next(Draw& draw, const Declaration& subject, const Claim& claim, const Ledger& ledger);
  // For a sample that left its verdict open.
  void consider_whole_run(const Case& sampled, Index cost, bool is_suspect);
  // Its launcher ended the process over a sample.
  void note_lost_sample() { ++samples_lost_; }

  [[nodiscard]] Index spent() const;

 private:
  Size next_sampled(Draw& draw, const reference::Operation& op);
  [[nodiscard]] int next_whole_power(const Ledger& ledger) const;

  bool can_sample_;
  std::size_t empties_drawn_ = 0;
  int samples_drawn_ = 0;
  int tables_drawn_ = 0;
  int samples_lost_ = 0;
  std::size_t widths_drawn_ = 0;
  std::multimap<Index, Case> whole_runs_;  // by how long each waits
  Index on_samples_ = 0;
  Index on_widths_ = 0;
  Index on_whole_runs_ = 0;
  std::array<Index, most_power_run_whole + 1> on_powers_{};
};

}  // namespace assay::properties
