// The steps that a user's expression may have, on arguments that are themselves inexact.
#pragma once

#include <span>

#include "reference/numbers/arithmetic.hpp"

namespace assay::reference {

struct Step {
  std::string_view name;
  int arguments;
  Interval (*apply)(const Arithmetic& arithmetic, const Interval* x);
};

std::span<const Step> steps();

}  // namespace assay::reference
