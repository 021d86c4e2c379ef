// How the rows of a row-wise operation lie in its input and its output.
#pragma once

#include "reduction.hpp"

namespace assay::detail {

// As aligned packs, along the fastest axis of both operands, across that of both, along one and
// across the other, or across two different ones.
enum class Lie : std::uint8_t { in_packs, along, across, turned, twisted };

Lie lie_of(const Reduction& reduction);

// Whether each row of the output follows the last, in the order of the kept axes.
bool are_output_rows_dense(const Reduction& reduction);

// So that neighbouring rows share sectors of both operands. False, with no change, if they cannot.
bool lay_rows_in_patches(Reduction& reduction);

}  // namespace assay::detail
