// Twelve expressions that stand for the ways in which a user can fuse operations. The library's
// subject claims them all.
#pragma once

#include "reference/catalogue/operations.hpp"

namespace assay::reference {

std::vector<Operation> fused_examples();

}  // namespace assay::reference
