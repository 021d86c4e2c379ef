// Running totals along one axis. <assay/assay.hpp> includes this.
#pragma once

#include "assay/context.hpp"
#include "assay/view.hpp"

namespace assay {

// Whether an element counts towards the result in its own place.
enum class Scan : std::uint8_t { inclusive, exclusive };

// The output has the input's shape. Its dtype is the input's for floats, and otherwise i64.
Status cumsum(Context& context, const AnyView& out, const AnyConstView& in, std::int64_t axis = -1,
              Scan kind = Scan::inclusive);

}  // namespace assay
