// What is unusual about a case. Subjects claim cases by these, failures are told apart by them, and
// results count some of them as edge classes.
#pragma once

#include "fixtures/buffers/pattern.hpp"
#include "properties/case/problem.hpp"

namespace assay::properties {

enum class Trait : std::uint8_t {
  // These tell failures apart.
  empty,
  nan,
  infinity,
  negative_zero,
  subnormal,
  extreme,  // a finite value whose square overflows; for an integer, one near its limits
  offset,
  strided_input,
  strided_output,
  negative_stride,
  broadcast,
  in_place,
  some_axes,
  index64,
  atomic,
  misuse,
  // These are only counted.
  odd_half,
  huge,
  misaligned,
  strided,
  reversed,
  repeated_input,
  non_finite,
  replayed,
  // So are these, which only a run can tell.
  multi_block_atomic,
  multi_block_ordered,
  plan_only,
  refused,
};

struct Traits {
  std::bitset<static_cast<std::size_t>(Trait::refused) + 1> bits;
  Real largest_magnitude = 0;

  [[nodiscard]] bool has(Trait trait) const { return bits[static_cast<std::size_t>(trait)]; }
  void add(Trait trait, bool applies = true) {
    if (applies) bits.set(static_cast<std::size_t>(trait));
  }
  // Those that tell failures apart.
  [[nodiscard]] unsigned long telling() const {
    return bits.to_ulong() & ((1UL << static_cast<unsigned>(Trait::odd_half)) - 1);
  }
  // An empty case is never a simpler form of another: it takes paths of its own.
  [[nodiscard]] bool are_among(const Traits& other) const {
    return (telling() & ~other.telling()) == 0 && has(Trait::empty) == other.has(Trait::empty);
  }
};

struct EdgeClass : Described {
  Trait trait;
};

inline constexpr std::array<EdgeClass, 15> edges{{
    {{"empty", "no elements"}, Trait::empty},
    {{"odd_half", "an odd number of 16-bit floats"}, Trait::odd_half},
    {{"index64", "real memory with a count or a span of 2^31 elements or more"}, Trait::index64},
    {{"multi_block_atomic", "blocks combine by atomics"}, Trait::multi_block_atomic},
    {{"multi_block_ordered", "blocks combine in a fixed order"}, Trait::multi_block_ordered},
    {{"huge", "more than 2^32 real elements"}, Trait::huge},
    {{"misaligned", "an operand off a 16-byte boundary"}, Trait::misaligned},
    {{"strided", "an operand that is not row-major"}, Trait::strided},
    {{"reversed", "a negative stride"}, Trait::reversed},
    {{"broadcast", "an input that repeats"}, Trait::repeated_input},
    {{"in_place", "the output is an input"}, Trait::in_place},
    {{"non_finite", "an infinity or NaN among the inputs"}, Trait::non_finite},
    {{"replayed", "run again on a dirty workspace, as a graph on a GPU"}, Trait::replayed},
    {{"plan_only", "planned and not run"}, Trait::plan_only},
    {{"refused", "a call that must be refused"}, Trait::refused},
}};

// Leaves out those of the values, which cost far more to find.
Traits layout_traits(const Case& test, const Problem& problem);
Traits traits_of(const Case& test, const Problem& problem);
inline Traits traits_of(const Case& test) { return traits_of(test, resolve(test)); }
// Adds `non_finite` alone, from an input that has been made already.
void note_non_finite(const fixtures::Pattern& pattern, DType dtype, Traits& traits);

}  // namespace assay::properties
