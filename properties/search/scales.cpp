#include "properties/search/scales.hpp"

#include <numeric>

#include "properties/case/table.hpp"

namespace assay::properties {
namespace {

constexpr Index never = INT64_MAX;
constexpr std::size_t most_axes_emptied = 4;
constexpr int most_samples_lost = 6;
constexpr std::size_t most_whole_runs_waiting = 4;
constexpr Index most_bytes_run_whole = 300 << 20;

Index bytes_of(const Problem& problem) {
  Index bytes = problem.operands.empty() ? problem.output.span() * problem.output.element_size : 0;
  for (const std::vector<Input>* operands : {&problem.inputs, &problem.operands}) {
    for (const Input& operand : *operands) bytes += operand.stored.span() * size_of(operand.dtype);
  }
  return bytes;
}

}  // namespace

Index Scales::spent() const {
  return std::accumulate(on_powers_.begin(), on_powers_.end(),
                         on_samples_ + on_widths_ + on_whole_runs_);
}

// The most telling come first: past an int, past an unsigned, and the first count that a float
// rounds.
Size Scales::next_sampled(Draw& draw, const reference::Operation& op) {
  constexpr Index one = 1;
  constexpr Size openers[] = {{(one << 31) + (one << 27), true},
                              {(one << 24) + 1, true, 0, true},
                              {(one << 32) + (one << 28), true},
                              {(one << 31) + 1, true, 0, true},
                              {(one << 21) + 1, true}};
  if (4 * tables_drawn_ < samples_drawn_ && op.signature && !tables_of(*op.signature).empty()) {
    ++tables_drawn_;
    return {.elements = openers[2].elements, .is_sampled = true, .is_a_table = true};
  }
  if (const int turn = samples_drawn_++; turn < std::ssize(openers)) return openers[turn];
  return {draw_count_near(draw, static_cast<int>(draw.percent(30) ? draw.between(31, 32)
                                                                  : draw.between(17, 32))),
          true};
}

int Scales::next_whole_power(const Ledger& ledger) const {
  int best = least_power;
  const auto owed = [&](int power) {
    return on_powers_[power] + ledger.cost_of_whole(Index{1} << power) / 2;
  };
  for (int power = least_power + 1; power <= most_power_run_whole; ++power) {
    // Each must wait for the one below to show what it will cost.
    if (on_powers_[power - 1] == 0 || ledger.cost_of_whole(Index{2} << power) > dearest_case) break;
    if (owed(power) < owed(best)) best = power;
  }
  return best;
}

Scales::Proposal Scales::next(Draw& draw, const Declaration& subject, const Claim& claim,
                              const Ledger& ledger) {
  while (empties_drawn_ < most_axes_emptied) {
    if (std::optional<Case> empty = draw_empty_case(draw, subject, claim, empties_drawn_++))
      return {std::move(empty), &on_widths_};
  }
  const auto sized = [&](const Size& size, Index& account) {
    std::optional<Case> test = draw_sized_case(draw, subject, claim, size);
    if (test && ledger.cost_of(*test) > 2 * dearest_case) test.reset();
    return Proposal{std::move(test), &account};
  };
  const std::span<const Index> widths = real_widths();
  const Index width = widths[widths_drawn_ % widths.size()];
  // A second pass over the widths only brings new values.
  const auto passes = static_cast<Index>(widths_drawn_ / widths.size());
  const std::array spending{
      can_sample_ && samples_lost_ < most_samples_lost ? on_samples_ : never,
      on_widths_ * (1 + 2 * passes),
      whole_runs_.empty() ? never : on_whole_runs_ + whole_runs_.begin()->first,
      std::accumulate(on_powers_.begin(), on_powers_.end(), Index{0})};
  switch (std::ranges::min_element(spending) - spending.begin()) {
    case 0:
      return sized(next_sampled(draw, *subject.catalogue.find(claim.op, claim.dtype, claim.output)),
                   on_samples_);
    case 1:
      ++widths_drawn_;
      if (ledger.cost_of_whole(width) > dearest_case) return {std::nullopt, &on_widths_};
      return sized({width, false, width}, on_widths_);
    case 2:
      return {std::move(whole_runs_.extract(whole_runs_.begin()).mapped()), &on_whole_runs_};
    default:
      const int power = next_whole_power(ledger);
      return sized({draw_count_near(draw, power)}, on_powers_[power]);
  }
}

void Scales::consider_whole_run(const Case& sampled, Index cost, bool is_suspect) {
  if (cost > 2 * dearest_case || bytes_of(resolve(sampled)) > most_bytes_run_whole) return;
  // It waits until the other sizes have had as much, or far less if it may well fail.
  whole_runs_.emplace(is_suspect ? cost / 16 : cost, sampled)->second.is_sampled = false;
  if (whole_runs_.size() > most_whole_runs_waiting) whole_runs_.erase(std::prev(whole_runs_.end()));
}

}  // namespace assay::properties
