// Cases of a chosen size, for any claim.
#pragma once

#include "properties/contract/declaration.hpp"
#include "properties/generate/draw.hpp"

namespace assay::properties {

struct Size {
  // About this many, in the largest operand of a sampled case and otherwise over all dimensions.
  Index elements = 0;
  bool is_sampled = false;
  // If not 0, one extent is this, and the others are small.
  Index width = 0;
  // All the elements lie along one axis, where the claim allows that.
  bool is_a_line = false;
  // They lie in a table, which a few indices reach near its end.
  bool is_a_table = false;
};

// The widths and vocabularies of published models, in rising order.
std::span<const Index> real_widths();

// Half the time one of those, if it fits.
Index draw_inner_extent(Draw& draw, Index most);

// A power of two or a little more, or anything up to the next: where counts round and overflow.
Index draw_count_near(Draw& draw, int power);

// Nothing if a few tries find no such case inside the claim.
std::optional<Case> draw_sized_case(Draw& draw, const Declaration& subject, const Claim& claim,
                                    const Size& asked);

// A small case whose extent `zeroed` is 0, if the claim has such. That counts from the innermost.
std::optional<Case> draw_empty_case(Draw& draw, const Declaration& subject, const Claim& claim,
                                    std::size_t zeroed);

// New values for a case of any size. Many make one lost term, or one masked tile, plain to see.
void draw_values_at_size(Draw& draw, Case& test, const Claim& claim);

// Whether the case is valid, inside the claims, and can be laid out in memory at its size.
bool is_runnable(const Case& test, const Declaration& subject);

// The product of every extent but the innermost; of a signature, at most its largest operand.
Index rows_in(const Case& test);

// Whether one of its several dimensions is past an int. Few kernels take that, or mean to.
bool outgrows_an_int_parameter(const Case& test, const Declaration& subject);

}  // namespace assay::properties
