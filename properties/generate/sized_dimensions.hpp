// The dimensions of a signature's case of a chosen size.
#pragma once

#include "properties/generate/sizes.hpp"

namespace assay::properties {

// False if the constraints keep it far from that size. With a `table`, that is the long dimension,
// and it has only a few indices.
bool draw_sized_dimensions(Draw& draw, Case& test, const Size& size,
                           std::optional<std::size_t> table = std::nullopt);

// Their offsets are the likeliest to overflow. The rows differ, so that a wrong one shows.
void index_the_last_rows(Case& test, std::size_t table);

}  // namespace assay::properties
