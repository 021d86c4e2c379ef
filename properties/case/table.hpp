// A table is a dimension whose rows a signature's indices choose, as V in `ids: i32[N] in 0..V`.
#pragma once

#include "properties/case/window.hpp"

namespace assay::properties {

// Past the usual vocabularies. A reference is assumed not to treat such a row apart, as it may a
// padding id.
inline constexpr Index first_plain_row = Index{1} << 18;

bool is_index_into(const reference::Signature& signature, std::size_t operand,
                   std::size_t dimension);

// The dimensions that have indices, and that nothing else but extents depends on.
std::vector<std::size_t> tables_of(const reference::Signature& signature);

// How many indices into the table the window holds.
Index count_of_indices(const Case& test, const Window& window, std::size_t table);

// With the rows of its table that its indices name, besides those that it has.
Window with_named_rows(const Case& test, const std::vector<fixtures::Pattern>& inputs,
                       Window window);

// The place among the window's rows. A negative index is a mark, and stays.
fixtures::Bits renumbered(const Window& window, DType dtype, fixtures::Bits index);

}  // namespace assay::properties
