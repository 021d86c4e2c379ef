// The laws, the edge classes, and what judging one case says of them.
#pragma once

#include <array>
#include <bitset>
#include <string>
#include <vector>

#include "reference/number.hpp"

namespace assay::properties {

enum class Law : std::uint8_t {
  plan,
  status,
  refusal,
  exact,
  bound,
  want,
  written,
  untouched,
  repeatable,
  crash,
  hang,
  launch,
  bounds,
  alignment,
  uninitialised,
  race,
  barrier,
  warp_mask,
  deadlock
};

struct Described {
  std::string_view name;
  std::string_view meaning;
};

inline constexpr std::array<Described, 19> laws{{
    {"plan", "launches are valid, cover the input, and have no block without work"},
    {"status", "a valid call succeeds"},
    {"refusal", "an invalid call gets the contract's error and writes nothing"},
    {"exact", "a result that is the same in any order of evaluation is met exactly"},
    {"bound", "any other result lies within its derived bound"},
    {"want", "the leading outputs equal the case line's want"},
    {"written", "every output is written"},
    {"untouched", "inputs, gaps and guards are unchanged"},
    {"repeatable", "a second run, on other poison and another schedule, gives the same bits"},
    {"crash", "the process and its CUDA context survive"},
    {"hang", "the call ends in time"},
    {"launch", "a device would accept each launch (emulator)"},
    {"bounds", "every access is inside an operand, the workspace or shared memory (emulator)"},
    {"alignment", "every access is aligned (emulator)"},
    {"uninitialised",
     "shared memory, workspace and output are written before they are read (emulator)"},
    {"race", "conflicting accesses are ordered by a barrier, a fence or atomics (emulator)"},
    {"barrier", "all threads of a block reach the same barrier (emulator)"},
    {"warp_mask", "a warp operation's mask names the lanes that take part (emulator)"},
    {"deadlock", "no thread waits for ever (emulator)"},
}};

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

enum class Verdict : std::uint8_t { pass, fail, unsupported, skipped };
inline constexpr std::array<std::string_view, 4> verdict_names{"pass", "fail", "unsupported",
                                                               "skipped"};

constexpr std::string_view name_of(Law law) { return laws[static_cast<std::size_t>(law)].name; }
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

  void apply(Law applied) { laws_applied.set(static_cast<std::size_t>(applied)); }
  void reach(Edge edge, bool reached = true) {
    if (reached) edges_reached.set(static_cast<std::size_t>(edge));
  }
};

}  // namespace assay::properties
