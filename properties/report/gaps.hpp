// Puts into words what did not run, for the terminal, the JSON, the page and JUnit alike.
#pragma once

#include "properties/report/merged.hpp"

namespace assay::properties {

// Shards that are missing, or that cannot add up.
void note_gaps_between_shards(Group& group);
// Everything that one run could also say of itself.
void note_gaps_and_caveats(Group& group);

}  // namespace assay::properties
