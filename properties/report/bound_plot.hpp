// Error against bound, as inline SVG: for each operation, how much of its bound the cases used.
#pragma once

#include "properties/campaign/tally.hpp"
#include "properties/report/markup.hpp"

namespace assay::properties {

void add_bound_plot(Element parent, const std::map<std::string, BoundUse>& uses);

}  // namespace assay::properties
