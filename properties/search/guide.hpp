// What one claim's code has done so far, and the cases that may make it do more.
#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "properties/generate/sizes.hpp"
#include "properties/search/ledger.hpp"

namespace assay::properties {

class Guide {
 public:
  using Shared = std::shared_ptr<const Case>;

  struct Context {
    Draw& draw;
    const Declaration& subject;
    const Claim& claim;
    const Ledger& ledger;
    bool can_sample;
  };

  // Whether the case made the code do something new.
  bool learn(const Shared& test, const fixtures::Trace& trace, bool was_aimed);

  // Of its best untried aim; lower is likelier. Nothing if it has none.
  [[nodiscard]] std::optional<int> best_rank() const {
    if (!next_aims_.empty()) return 0;
    return open_.empty() ? std::nullopt : std::optional(std::get<0>(*open_.begin()));
  }
  // A case that is meant to turn a comparison a way that it has not gone.
  std::optional<Case> aim(const Context& context);

  [[nodiscard]] bool can_vary() const { return !useful_.empty(); }
  [[nodiscard]] bool has_follow_ups() const { return !follow_ups_.empty(); }
  // A small change to a case that did something new.
  std::optional<Case> vary(const Context& context);
  // Such a case spoiled in the next way, until each has had its turn: chance takes hundreds of
  // cases.
  std::optional<Case> spoil(const Context& context);

 private:
  struct Target {
    fixtures::Comparison nearest;  // with the outcomes of all cases
    Shared witness;
    int tries = 0;
    int doubt = 0;
    bool has_varied = false;
    bool is_open = false;
    // It has compared a case's longest extent with 0.
    bool has_followed_an_extent = false;
    int tries_as_a_remainder = 0;
  };

  bool learn(const Shared& test, const fixtures::Comparison& seen);
  void read_as_a_remainder(const Case& test, const fixtures::Comparison& seen, Target& target);
  void pair_with_others(const Case& hit, const fixtures::Trace& trace, double met);
  void open(Target& target);
  std::optional<Case> affordable(Case test, unsigned kept_extents, const Context& context);

  std::unordered_set<fixtures::CodePlace> paths_;
  std::unordered_map<fixtures::CodePlace, Target> targets_;
  std::set<std::tuple<int, Index, fixtures::CodePlace>> open_;  // by rank, and then by age
  Index opened_ = 0;
  std::size_t spoiled_ = 0;
  std::vector<Shared> useful_;
  std::vector<Shared> hits_;  // the aimed ones among them
  std::deque<Shared> follow_ups_;
  std::deque<Case> next_aims_;  // made already, and likelier than any other
  std::unordered_set<std::size_t> tried_;
};

}  // namespace assay::properties
