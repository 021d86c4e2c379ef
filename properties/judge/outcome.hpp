// What judging one case says of it.
#pragma once

#include <array>
#include <bitset>
#include <string>
#include <vector>

#include "fixtures/buffers/trace.hpp"
#include "properties/case/traits.hpp"

namespace assay::properties {

// Only a campaign gives `expected`: to a failure that its expectations cover.
enum class Verdict : std::uint8_t { pass, fail, unsupported, skipped, expected };
inline constexpr std::array<std::string_view, 5> verdict_names{"pass", "fail", "unsupported",
                                                               "skipped", "expected"};

constexpr std::string_view name_of(Verdict verdict) {
  return verdict_names[static_cast<std::size_t>(verdict)];
}

// Of a wrong value: a last few digits, more than that, or NaN or infinity from finite inputs.
// Failures are told apart by it, so that a lesser one hides no worse one.
enum class Severity : std::uint8_t { slight, gross, non_finite };
inline constexpr std::array<std::string_view, 3> severity_names{"slight", "gross", "non_finite"};

// Thrown by whatever sees a law broken.
struct Violation {
  Law law;
  std::string detail;
  Severity severity = Severity::gross;
  // The inputs, and how far off it is.
  std::vector<std::string> notes{};
  // Of a wrong value: the least extents, of the case's, that still hold it. Empty if unknown.
  Shape reach{};
  // The mildest change to the claim that would allow it, if one would.
  std::string remedy{};
};

// An output that passed only by the claim's allowances.
struct LetThrough {
  std::string detail{};
  double error = -1;  // relative
};

inline constexpr int shown_outputs = 16;

struct Outcome {
  Verdict verdict = Verdict::pass;
  Law law = Law::status;  // the broken one
  std::string detail;
  // Those that the case could have broken: `barrier` only if a kernel reached one, and so on.
  std::bitset<laws.size()> laws_applied;
  // Of a case that ran on real memory; a plan or a refusal has only that trait.
  Traits reached;
  std::uint64_t digest = 0;  // of the output's bits
  // The leading outputs, as bits of the output's dtype.
  std::vector<reference::Bits> got;
  std::vector<reference::Bits> want;
  // The process must not run another case.
  bool spoils_process = false;
  // The most of its bound that a leading inexact output used; negative if there is none.
  double bound_used = -1;
  // The first of the emulator's.
  std::string warning{};
  // It was skipped because the subject does what cannot be emulated, or its reference is broken.
  bool was_refused = false;
  // It holds only if the worker dies before it sends another.
  bool is_provisional = false;
  Severity severity = Severity::gross;
  std::vector<std::string> notes{};  // with the remedy last
  LetThrough let_through{};
  Shape reach{};
  // Not every block ran, or not every output was judged.
  bool was_sampled = false;
  // In about nanoseconds, but counted from the work done, so that it is the same in every run.
  Index cost = 0;
  // If a whole run would settle what the sample left open, about what that would cost.
  Index cost_of_whole = 0;
  fixtures::Trace trace{};
  std::string remedy{};

  void apply(Law applied) { laws_applied.set(static_cast<std::size_t>(applied)); }
};

}  // namespace assay::properties
