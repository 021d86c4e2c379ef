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
    if (!pairings_.empty()) return 0;
    return open_.empty() ? std::nullopt : std::optional(std::get<0>(*open_.begin()));
  }
  // A case that is meant to turn a comparison a way that it has not gone.
  std::optional<Case> aim(const Context& context);

  [[nodiscard]] bool can_vary() const { return !useful_.empty(); }
  [[nodiscard]] bool has_follow_ups() const { return !follow_ups_.empty(); }
  // A small change to a case that did something new.
  std::optional<Case> vary(const Context& context);

 private:
  struct Target {
    fixtures::Comparison nearest;  // with the outcomes of all cases
    Shared witness;
    int tries = 0;
    int doubt = 0;
    bool has_varied = false;
    bool is_open = false;
  };

  bool learn(const Shared& test, const fixtures::Comparison& seen);
  void pair_with_others(const Case& hit, const fixtures::Trace& trace, double met);
  void open(Target& target);
  std::optional<Case> affordable(Case test, unsigned kept_extents, const Context& context);

  std::unordered_set<fixtures::CodePlace> paths_;
  std::unordered_map<fixtures::CodePlace, Target> targets_;
  std::set<std::tuple<int, Index, fixtures::CodePlace>> open_;  // by rank, and then by age
  Index opened_ = 0;
  std::vector<Shared> useful_;
  std::vector<Shared> hits_;  // the aimed ones among them
  std::deque<Shared> follow_ups_;
  std::deque<Case> pairings_;
  std::unordered_set<std::size_t> tried_;
};

}  // namespace assay::properties
