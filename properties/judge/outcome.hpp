// The edge classes, and what judging one case says of them.
#pragma once

#include <array>
#include <bitset>
#include <string>
#include <vector>

#include "properties/case/law.hpp"
#include "reference/numbers/number.hpp"

namespace assay::properties {

enum class Edge : std::uint8_t {
  empty,
  odd_half,
  index64,
  multi_block_atomic,
  multi_block_ordered,
  huge,
  misaligned,
  strided,
  reversed,
  broadcast,
  in_place,
  non_finite,
  replayed,
  plan_only,
  refused
};

inline constexpr std::array<Described, 15> edges{{
    {"empty", "no elements"},
    {"odd_half", "an odd number of 16-bit floats"},
    {"index64", "real memory with a count or a span of 2^31 elements or more"},
    {"multi_block_atomic", "blocks combine by atomics"},
    {"multi_block_ordered", "blocks combine in a fixed order"},
    {"huge", "more than 2^32 real elements"},
    {"misaligned", "an operand off a 16-byte boundary"},
    {"strided", "an operand that is not row-major"},
    {"reversed", "a negative stride"},
    {"broadcast", "an input that repeats"},
    {"in_place", "the output is an input"},
    {"non_finite", "an infinity or NaN among the inputs"},
    {"replayed", "run again on a dirty workspace, as a graph on a GPU"},
    {"plan_only", "planned and not run"},
    {"refused", "a call that must be refused"},
}};

// Only a campaign gives `expected`: to a failure that its expectations cover.
enum class Verdict : std::uint8_t { pass, fail, unsupported, skipped, expected };
inline constexpr std::array<std::string_view, 5> verdict_names{"pass", "fail", "unsupported",
                                                               "skipped", "expected"};

constexpr std::string_view name_of(Verdict verdict) {
  return verdict_names[static_cast<std::size_t>(verdict)];
}

// Thrown by whatever sees a law broken.
struct Violation {
  Law law;
  std::string detail;
};

inline constexpr int shown_outputs = 16;

struct Outcome {
  Verdict verdict = Verdict::pass;
  Law law = Law::status;  // the broken one
  std::string detail;
  std::bitset<laws.size()> laws_applied;
  std::bitset<edges.size()> edges_reached;
  std::uint64_t digest = 0;  // of the output's bits
  // The leading outputs, as bits of the output's dtype.
  std::vector<reference::Bits> got;
  std::vector<reference::Bits> want;
  // The process must not run another case.
  bool spoils_process = false;
  // The most of its bound that a leading inexact output used; negative if there is none.
  double bound_used = -1;

  void apply(Law applied) { laws_applied.set(static_cast<std::size_t>(applied)); }
  void reach(Edge edge, bool reached = true) {
    if (reached) edges_reached.set(static_cast<std::size_t>(edge));
  }
};

}  // namespace assay::properties
