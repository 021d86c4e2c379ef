#include "properties/judge/cuts.hpp"

#include <numeric>

#include "properties/case/table.hpp"
#include "properties/contract/signature_claim.hpp"

namespace assay::properties {
namespace {

// The work of a window that is worth a call.
constexpr Index ample_work = 1 << 10;

bool is_in_an_output(const Case& test, std::size_t dimension) {
  return std::ranges::any_of(test.op->signature->outputs, [&](std::size_t output) {
    return axis_along(test, output, dimension).has_value();
  });
}

}  // namespace

Cuts::Cuts(const Claim& claim, const PrecisionWords& words, const Case& test,
           const std::vector<fixtures::Pattern>& inputs)
    : claim_(claim), words_(words), test_(test), inputs_(inputs), probes_(claim, words, test) {
  if (thin_a_table()) return;
  table_.reset();
  cut();
}

bool Cuts::thin_a_table() {
  const std::vector<std::size_t> tables = tables_of(*test_.op->signature);
  const auto table =
      std::ranges::max_element(tables, {}, [&](std::size_t each) { return test_.shape[each]; });
  if (table == tables.end() || test_.shape[*table] <= first_plain_row ||
      resolve(test_).count <= most_signature_elements)
    return false;
  table_ = *table;
  cut();
  extents_[*table] = count_of_indices(test_, {{}, extents_}, *table) + 1;
  return are_usable() && probes_.can_be_thinned(extents_, *table, 0);
}

void Cuts::cut() {
  constexpr Index rows_of_a_probe = 64;
  units_.assign(test_.shape.size(), 0);
  extents_ = test_.shape;
  for (std::size_t dimension = 0; dimension < extents_.size(); ++dimension) {
    units_[dimension] = cutting_unit(test_, dimension).value_or(0);
    if (units_[dimension] > 0)
      extents_[dimension] = std::min(2 * units_[dimension], test_.shape[dimension]);
  }
  if (table_) extents_[*table_] = rows_of_a_probe;
  // Probes are slow where what cannot be cut is too much already.
  Shape uncut = extents_;
  for (std::size_t dimension = 0; dimension < uncut.size(); ++dimension) {
    if (units_[dimension] > 0) uncut[dimension] = 1;
  }
  const bool can_be_usable = work_of(uncut) <= most_work_of_a_window;
  // The longest first. An output that lacks a dimension is not judged once that is cut.
  std::vector<std::size_t> order(extents_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t each) { return test_.shape[each]; });
  Shape units(units_.size());
  Shape extents = test_.shape;
  for (const std::size_t dimension : order) {
    if (!can_be_usable || !is_in_an_output(test_, dimension)) continue;
    // A reference may work in groups that the signature does not show.
    for (const Index times : {1, 128}) {
      const Index unit = units_[dimension] * times;
      if (unit == 0 || 2 * unit > test_.shape[dimension] || work_of(extents) <= 8 * ample_work ||
          !probes_.is_separable(extents_, dimension, unit, 3))
        continue;
      extents[dimension] = units[dimension] = unit;
      extents[dimension] *=
          std::clamp<Index>(ample_work / work_of(extents), 1, test_.shape[dimension] / unit);
      break;
    }
  }
  units_ = units;
  extents_ = extents;
}

bool Cuts::are_usable() const { return work_of(extents_) <= most_work_of_a_window; }

bool Cuts::can_judge(const Window& window, std::size_t output) const {
  return spans_the_cuts(test_, window, output) &&
         (!table_ || window.rows.front() >= first_plain_row);
}

Index Cuts::affordable_length(std::size_t dimension) const {
  return most_work_of_a_window / 4 / std::max<Index>(work_of(extents_) / extents_[dimension], 1);
}

bool Cuts::hold_at_length() const {
  for (std::size_t dimension = 0; dimension < units_.size(); ++dimension) {
    const Index unit = units_[dimension];
    if (unit == 0) continue;
    const Index units = std::min(affordable_length(dimension), test_.shape[dimension]) / unit;
    if (units > 3 && !probes_.is_separable(extents_, dimension, unit, units)) return false;
  }
  return !table_ || probes_.can_be_thinned(extents_, *table_, affordable_length(*table_));
}

bool Cuts::hold_around(const Window& window, std::size_t output, Index place,
                       const reference::Interval& allowed) const try {
  constexpr Index most_further_indices = 32;
  const Index element = indices_within(test_, window, output)[place];
  for (std::size_t dimension = 0; dimension < units_.size(); ++dimension) {
    const Index unit = units_[dimension];
    if (unit == 0) continue;
    const Index units = affordable_length(dimension) / 2 / unit;
    const Index reach =
        unit * std::clamp<Index>(units, 1, table_ ? most_further_indices : INT32_MAX);
    Window wide = window;
    wide.first[dimension] = std::max<Index>(window.first[dimension] - reach, 0);
    wide.extents[dimension] = std::min(window.first[dimension] + window.extents[dimension] + reach,
                                       test_.shape[dimension]) -
                              wide.first[dimension];
    if (table_) wide = with_named_rows(test_, inputs_, wide);
    const Evaluated evaluated = evaluate_within(claim_, words_, test_, inputs_, wide);
    const std::vector<Index> elements = indices_within(test_, wide, output);
    if (!is_same(
            allowed,
            evaluated.allowed[output][std::ranges::find(elements, element) - elements.begin()]))
      return false;
  }
  return true;
} catch (const BrokenReference&) {
  return false;
}

Window Cuts::window_around(std::size_t operand, Index element) const {
  Window window{Shape(extents_.size()), extents_};
  const reference::Operand& stated = test_.op->signature->operands[operand];
  const Shape shape = shape_of(test_, stated);
  const Shape steps = fixtures::row_major_strides(shape);
  for (std::size_t dimension = 0; dimension < units_.size(); ++dimension) {
    const auto axis = axis_along(test_, operand, dimension);
    if (units_[dimension] == 0 || !axis) continue;
    Case one{.op = test_.op, .shape = test_.shape};
    const Index length = one.shape[dimension] = extents_[dimension];
    const Index coordinate = element / steps[*axis] % shape[*axis];
    const Index first = window.first[dimension] =
        coordinate / shape_of(one, stated)[*axis] * length;
    window.extents[dimension] = std::min(length, test_.shape[dimension] - first);
  }
  if (!table_) return window;
  const auto axis = axis_along(test_, operand, *table_);
  window.table = *table_;
  window.rows = {axis ? element / steps[*axis] % shape[*axis] : test_.shape[*table_] - 1};
  return with_named_rows(test_, inputs_, window);
}

}  // namespace assay::properties
