#include "properties/case/window.hpp"

namespace assay::properties {
namespace {

bool uses(const reference::Formula& formula, std::size_t dimension) {
  return (formula.uses() >> dimension & 1U) != 0;
}

bool ties_more_to(const reference::Operand& operand, std::size_t dimension) {
  const auto is_along = [&](const reference::Formula& extent) { return uses(extent, dimension); };
  return std::ranges::count_if(operand.extents, is_along) > 1 ||
         (operand.order != reference::Order::any && is_along(operand.extents.back())) ||
         (operand.range && std::ranges::any_of(*operand.range, [&](const reference::Limit& limit) {
            return limit.formula && uses(*limit.formula, dimension);
          }));
}

// Whether each extent along the dimension grows by the same with each unit, from nothing.
bool is_linear(const Case& test, std::size_t dimension, Index unit) {
  Shape extents = test.shape;
  for (const reference::Operand& operand : test.op->signature->operands) {
    for (const reference::Formula& formula : operand.extents) {
      if (!uses(formula, dimension)) continue;
      const auto at = [&](Index units) {
        extents[dimension] = units * unit;
        return formula.at(extents).value_or(-1);
      };
      const Index step = at(1);
      for (const Index units : {Index{0}, Index{2}, Index{3}, test.shape[dimension] / unit}) {
        if (step <= 0 || at(units) != units * step) return false;
      }
    }
  }
  return true;
}

}  // namespace

std::optional<std::size_t> axis_along(const Case& test, std::size_t operand,
                                      std::size_t dimension) {
  const reference::Signature& signature = *test.op->signature;
  const reference::Operand& stated = signature.operands[operand];
  const std::size_t named = signature.dimensions.size();
  if (dimension >= named) return stated.has_batch ? std::optional(dimension - named) : std::nullopt;
  for (std::size_t axis = 0; axis < stated.extents.size(); ++axis) {
    if (uses(stated.extents[axis], dimension))
      return axis + (stated.has_batch ? test.shape.size() - named : 0);
  }
  return std::nullopt;
}

std::optional<Index> cutting_unit(const Case& test, std::size_t dimension) {
  constexpr Index largest_unit = 1 << 14;
  const reference::Signature& signature = *test.op->signature;
  if (dimension >= signature.dimensions.size()) return 1;
  if (std::ranges::any_of(signature.operands,
                          [&](const auto& each) { return ties_more_to(each, dimension); }))
    return std::nullopt;
  std::optional<Index> least;
  Shape extents = test.shape;
  for (Index unit = 1; unit <= std::min(largest_unit, test.shape[dimension]); ++unit) {
    if (!is_linear(test, dimension, unit)) continue;
    extents[dimension] = unit;
    if (std::ranges::all_of(signature.constraints,
                            [&](const auto& each) { return each.holds(extents); }))
      return unit;
    least = least.value_or(unit);
  }
  return least;
}

Case case_within(const Case& test, const Window& window) {
  Case part{.op = test.op, .dtype = test.dtype, .shape = window.extents, .seed = test.seed};
  for (const reference::Operand& operand : test.op->signature->operands)
    part.operands.push_back(operand.is_scalar ? test.operands[part.operands.size()] : TensorSpec{});
  return part;
}

std::vector<Index> indices_within(const Case& test, const Window& window, std::size_t operand) {
  const reference::Operand& stated = test.op->signature->operands[operand];
  const Shape steps = fixtures::row_major_strides(shape_of(test, stated));
  Index first = 0;
  for (std::size_t dimension = 0; dimension < test.shape.size(); ++dimension) {
    const auto axis = axis_along(test, operand, dimension);
    if (!axis || window.first[dimension] == 0) continue;
    Case before{.op = test.op, .shape = test.shape};
    before.shape[dimension] = window.first[dimension];
    first += shape_of(before, stated)[*axis] * steps[*axis];
  }
  const fixtures::Layout part{shape_of({.op = test.op, .shape = window.extents}, stated), steps};
  std::vector<Index> indices;
  part.walk(0, part.count(), [&](Index /*logical*/, Index offset) {
    indices.push_back(first + offset);
    return true;
  });
  if (const auto axis = axis_along(test, operand, window.table); axis && !window.rows.empty()) {
    const Index step = fixtures::row_major_strides(part.shape)[*axis];
    for (Index each = 0; each < std::ssize(indices); ++each) {
      const Index row = each / step % part.shape[*axis];
      indices[each] += (window.rows[row] - row) * steps[*axis];
    }
  }
  return indices;
}

bool spans_the_cuts(const Case& test, const Window& window, std::size_t operand) {
  for (std::size_t dimension = 0; dimension < test.shape.size(); ++dimension) {
    if (dimension == window.table && !window.rows.empty()) continue;
    if (window.extents[dimension] != test.shape[dimension] && !axis_along(test, operand, dimension))
      return false;
  }
  return true;
}

}  // namespace assay::properties
