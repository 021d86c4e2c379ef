// A few elements with a stride that takes their span past 2^31 or 2^32.
#pragma once

#include "properties/contract/declaration.hpp"
#include "properties/generate/draw.hpp"

namespace assay::properties {

// Unless memory is virtual, as on the PTX emulator, a span is kept near 8 GiB.
enum class Memory : std::uint8_t { real, only_where_touched };

void draw_wide_span(Draw& draw, Case& test, Memory memory);

// Nothing unless the claim takes strides, and dense operands as large as the span.
std::optional<Case> draw_wide_signature_case(Draw& draw, const Declaration& subject,
                                             const Claim& claim, Memory memory);

}  // namespace assay::properties
