// Cases for an operation with a signature. They are drawn inside its constraints, not fitted to
// them.
#pragma once

#include "properties/contract/declaration.hpp"
#include "properties/generate/draw.hpp"

namespace assay::properties {

// The result breaks a constraint only if no way to keep them all was found.
Case draw_signature_case(Draw& draw, const reference::SharedOperation& op, const Claim& claim,
                         bool is_large);

void draw_operand_layouts(Draw& draw, Case& test, const Claim& claim);
void draw_operand_values(Draw& draw, Case& test, const Claim& claim);

}  // namespace assay::properties
