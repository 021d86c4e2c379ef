// What Outcome::cost counts: about nanoseconds, on the PTX emulator.
#pragma once

#include "properties/judge/outcome.hpp"

namespace assay::properties {

inline constexpr Index cost_of_a_case = 150'000;
inline constexpr Index cost_of_an_instruction = 45;
inline constexpr Index cost_of_an_element = 25;
inline constexpr Index cost_of_a_page = 6000;
inline constexpr Index cost_of_a_process = 100'000'000;

}  // namespace assay::properties
