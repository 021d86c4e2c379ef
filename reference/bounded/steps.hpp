// The steps that a reference can take on bounded numbers.
#pragma once

#include <span>

#include "reference/bounded/bounded.hpp"

namespace assay::reference {

struct Step {
  using Arguments = std::array<Bounded, 3>;

  std::string_view name;
  int inputs;
  Bounded (*apply)(const BoundedArithmetic& arithmetic, const Arguments& x);
};

// Arithmetic, choices and integers; then the functions of CUDA's maths library.
std::span<const Step> plain_steps();
std::span<const Step> library_steps();

// All that either allows.
Bounded either(const BoundedArithmetic& arithmetic, const Bounded& a, const Bounded& b);

}  // namespace assay::reference
