#include "properties/case/table.hpp"

#include <set>

namespace assay::properties {
namespace {

bool is_a_table(const reference::Signature& signature, std::size_t dimension) {
  const auto uses_it = [&](const reference::Formula& formula) {
    return (formula.uses() >> dimension & 1U) != 0;
  };
  bool has_indices = false;
  bool has_rows = false;
  for (std::size_t place = 0; place < signature.operands.size(); ++place) {
    const reference::Operand& operand = signature.operands[place];
    const bool is_index = is_index_into(signature, place, dimension);
    const auto is_tied = [&](const reference::Limit& end) {
      return end.formula && uses_it(*end.formula);
    };
    if (operand.range && std::ranges::count_if(*operand.range, is_tied) > (is_index ? 1 : 0))
      return false;
    has_indices = has_indices || is_index;
    const auto axis = std::ranges::find_if(operand.extents, uses_it);
    if (axis == operand.extents.end()) continue;
    if (is_index || operand.order != reference::Order::any ||
        axis->text() != signature.dimensions[dimension] ||
        std::ranges::count_if(operand.extents, uses_it) > 1)
      return false;
    has_rows = true;
  }
  return has_indices && has_rows;
}

}  // namespace

bool is_index_into(const reference::Signature& signature, std::size_t operand,
                   std::size_t dimension) {
  const reference::Operand& stated = signature.operands[operand];
  if (stated.is_output || stated.is_scalar || !stated.dtype || is_float(*stated.dtype) ||
      size_of(*stated.dtype) < 4 || !stated.range || stated.order == reference::Order::offsets)
    return false;
  const auto& end = (*stated.range)[1].formula;
  return end && end->text() == signature.dimensions[dimension];
}

std::vector<std::size_t> tables_of(const reference::Signature& signature) {
  std::vector<std::size_t> tables;
  for (std::size_t dimension = 0; dimension < signature.dimensions.size(); ++dimension) {
    if (is_a_table(signature, dimension)) tables.push_back(dimension);
  }
  return tables;
}

Index count_of_indices(const Case& test, const Window& window, std::size_t table) {
  const Case part{.op = test.op, .shape = window.extents};
  const reference::Signature& signature = *test.op->signature;
  Index count = 0;
  for (std::size_t place = 0; place < signature.operands.size(); ++place) {
    if (is_index_into(signature, place, table))
      count += fixtures::count_of(shape_of(part, signature.operands[place]));
  }
  return count;
}

Window with_named_rows(const Case& test, const std::vector<fixtures::Pattern>& inputs,
                       Window window) {
  const reference::Signature& signature = *test.op->signature;
  std::set<Index> rows(window.rows.begin(), window.rows.end());
  for (std::size_t place = 0; place < inputs.size(); ++place) {
    if (!is_index_into(signature, place, window.table)) continue;
    const DType dtype = signature.operands[place].dtype.value_or(test.dtype);
    for (const Index index : indices_within(test, window, place))
      rows.insert(static_cast<Index>(decode(dtype, inputs[place].at(index))));
  }
  window.rows.assign(rows.lower_bound(0), rows.end());
  window.extents[window.table] = std::ssize(window.rows);
  return window;
}

fixtures::Bits renumbered(const Window& window, DType dtype, fixtures::Bits index) {
  const auto row = static_cast<Index>(decode(dtype, index));
  if (row < 0) return index;
  return encode(
      dtype, static_cast<Real>(std::ranges::lower_bound(window.rows, row) - window.rows.begin()));
}

}  // namespace assay::properties
