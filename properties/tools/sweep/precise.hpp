// The unary operations in MPFR, which owes nothing to the C library.
#pragma once

#include <optional>
#include <string_view>

#include "reference/numbers/number.hpp"

namespace assay::properties {

// Computed in 192 bits. The name is that of a unary operation, or "cast" for the value itself.
// Nothing for a function that is not in its table.
std::optional<reference::Real> precise_value(std::string_view op, reference::Real x);

}  // namespace assay::properties
