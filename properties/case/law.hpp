// The laws that a case can break.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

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
  batch_invariant,
  placement_invariant,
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

inline constexpr std::array<Described, 21> laws{{
    {"plan", "launches are valid, cover the input, and have no block without work"},
    {"status", "a valid call succeeds"},
    {"refusal", "an invalid call gets the contract's error and writes nothing"},
    {"exact", "a result that is the same in any order of evaluation is met exactly"},
    {"bound", "any other result lies within its derived bound"},
    {"want", "the leading outputs equal the case line's want"},
    {"written", "every output is written"},
    {"untouched", "inputs, gaps and guards are unchanged"},
    {"repeatable", "a second run, on other poison and another schedule, gives the same bits"},
    {"batch_invariant", "a row gives the same bits alone as in its batch (if claimed)"},
    {"placement_invariant", "another alignment and device size give the same bits (if claimed)"},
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

constexpr std::string_view name_of(Law law) { return laws[static_cast<std::size_t>(law)].name; }

constexpr bool needs_the_emulator(Law law) { return law >= Law::launch; }

constexpr bool must_be_claimed(Law law) {
  return law == Law::batch_invariant || law == Law::placement_invariant;
}

// For an emulator's finding. A failed assert or a trap costs a GPU its context, so it is a crash.
constexpr Law law_of_finding(std::string_view kind) {
  for (auto law = static_cast<std::size_t>(Law::launch); law < laws.size(); ++law) {
    if (laws[law].name == kind) return static_cast<Law>(law);
  }
  return Law::crash;
}

// A wrong value breaks whichever of three laws its data and its bits happen to fall under, and a
// read that races with the first write is of unwritten memory on some schedules.
constexpr Law kind_of(Law law) {
  if (law == Law::uninitialised) return Law::race;
  return law == Law::bound || law == Law::written ? Law::exact : law;
}

}  // namespace assay::properties
