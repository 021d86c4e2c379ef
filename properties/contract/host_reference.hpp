// Calls a subject's own reference through the C interface.
#pragma once

#include "assay/subject.h"
#include "properties/case/case.hpp"

namespace assay::properties {

// The result throws Unsupported for integers that a reference in doubles cannot hold.
reference::RowReference rows_by(const AssayDefinition& definition, DType dtype, DType output);

}  // namespace assay::properties
