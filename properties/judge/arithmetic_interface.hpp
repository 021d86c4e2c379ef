// Bounded arithmetic as a subject's reference calls it, through arithmetic.h.
#pragma once

#include "assay/arithmetic.h"
#include "reference/bounded/bounded.hpp"

namespace assay::properties {

// `arithmetic` must outlive the result.
AssayArithmetic interface_to(const reference::BoundedArithmetic& arithmetic);

// By all references, since the process began.
std::int64_t steps_taken();

AssayNumber packed(const reference::Bounded& number);
reference::Bounded unpacked(const AssayNumber& number);

}  // namespace assay::properties
