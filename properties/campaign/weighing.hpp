// A reference may loop twice over one dimension, as self-attention does. A case that looks small
// would then take minutes, so a run first finds out.
#pragma once

#include "properties/generate/selection.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {

// With the powers of each selected signature, from its reference's steps on a few tiny cases.
Declaration weighed(Declaration subject, const Selection& selection, Worker& worker);

}  // namespace assay::properties
