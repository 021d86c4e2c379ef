// Workloads that people run, and others that were once found to be slow.
#pragma once

#include <string>
#include <vector>

namespace assay::properties {

// Case lines.
std::vector<std::string> real_shape_lines();

}  // namespace assay::properties
