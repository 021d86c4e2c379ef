// What is unusual about a case. Subjects claim cases by these, and failures are told apart by them.
#pragma once

#include "properties/case/problem.hpp"

namespace assay::properties {

enum class Trait : std::uint8_t {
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
};
inline constexpr std::array<std::string_view, 16> trait_names{
    "empty",     "nan",           "infinity",       "negative_zero",   "subnormal", "extreme",
    "offset",    "strided_input", "strided_output", "negative_stride", "broadcast", "in_place",
    "some_axes", "index64",       "atomic",         "misuse"};

struct Traits {
  std::bitset<trait_names.size()> bits;
  Real largest_magnitude = 0;

  [[nodiscard]] bool has(Trait trait) const { return bits[static_cast<std::size_t>(trait)]; }
  void add(Trait trait, bool applies) {
    if (applies) bits.set(static_cast<std::size_t>(trait));
  }
  // An empty case is never a simpler form of another: it takes paths of its own.
  [[nodiscard]] bool are_among(const Traits& other) const {
    return (bits & ~other.bits).none() && has(Trait::empty) == other.has(Trait::empty);
  }
};

// Leaves out those of the values, which cost far more to find.
Traits layout_traits(const Case& test, const Problem& problem);
Traits traits_of(const Case& test);

}  // namespace assay::properties
