// A part of a signature's case: a range along some of its dimensions.
#pragma once

#include "properties/case/signature_case.hpp"

namespace assay::properties {

struct Window {
  // For each dimension of the case.
  Shape first;
  Shape extents;
  // If there are `rows`, they are all that it has of that dimension, in rising order.
  std::size_t table = 0;
  Shape rows{};

  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 that it compares with is no pointer
  auto operator<=>(const Window& other) const = default;
};

// The operand's axis whose extent depends on the dimension, if there is one.
std::optional<std::size_t> axis_along(const Case& test, std::size_t operand, std::size_t dimension);

// The least step at which every operand can be cut along the dimension: 2 if one has `N/2`. It is
// nothing if the signature ties other things to the dimension, such as a range of indices.
std::optional<Index> cutting_unit(const Case& test, std::size_t dimension);

// The case with the window's extents, dense and with default values, but for its scalars.
Case case_within(const Case& test, const Window& window);

// The row-major indices in the whole operand of its elements in the window.
std::vector<Index> indices_within(const Case& test, const Window& window, std::size_t operand);

// Whether the operand has each of the dimensions that the window cuts, apart from its table.
bool spans_the_cuts(const Case& test, const Window& window, std::size_t operand);

}  // namespace assay::properties
