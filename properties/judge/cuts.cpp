#include "properties/judge/cuts.hpp"

#include <numeric>

#include "properties/contract/scope.hpp"

namespace assay::properties {
namespace {

// The work of a window: enough to be worth a call, and the most.
constexpr Index ample_work = 1 << 10;
constexpr Index most_work = 1 << 19;

OperandBits zeros_for(const Problem& problem) {
  OperandBits zeros;
  for (const Input& operand : problem.operands) zeros.emplace_back(operand.layout.count());
  return zeros;
}

bool is_same(const reference::Interval& a, const reference::Interval& b) {
  return reference::is_same_value(a.low, b.low) && reference::is_same_value(a.high, b.high) &&
         a.allows_nan == b.allows_nan;
}

}  // namespace

Evaluated evaluate_within(const Claim& claim, const PrecisionWords& words, const Case& test,
                          const std::vector<fixtures::Pattern>& inputs, const Window& window,
                          const OperandBits& got) {
  const Case part = case_within(test, window);
  std::vector<fixtures::Pattern> patterns(inputs.size());
  for (std::size_t place = 0; place < inputs.size(); ++place) {
    if (!test.op->signature->operands[place].is_input) continue;
    patterns[place].table.clear();
    for (const Index index : indices_within(test, window, place))
      patterns[place].table.push_back(inputs[place].at(index));
  }
  return evaluate(claim, words, part, resolve(part), patterns, got);
}

Cuts::Cuts(const Claim& claim, const PrecisionWords& words, const Case& test)
    : claim_(claim), words_(words), test_(test), units_(test.shape.size()), extents_(test.shape) {
  for (std::size_t dimension = 0; dimension < extents_.size(); ++dimension) {
    units_[dimension] = cutting_unit(test, dimension).value_or(0);
    if (units_[dimension] > 0)
      extents_[dimension] = std::min(2 * units_[dimension], test.shape[dimension]);
  }
  // The longest first. An output that lacks a dimension is not judged once that is cut.
  std::vector<std::size_t> order(extents_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t each) { return test.shape[each]; });
  Shape units(units_.size());
  Shape extents = test.shape;
  for (const std::size_t dimension : order) {
    // A reference may work in groups that the signature does not show.
    for (const Index times : {1, 128}) {
      const Index unit = units_[dimension] * times;
      if (unit == 0 || 2 * unit > test.shape[dimension] || work_of(extents) <= 8 * ample_work ||
          !is_separable(dimension, unit, 3))
        continue;
      extents[dimension] = units[dimension] = unit;
      extents[dimension] *=
          std::clamp<Index>(ample_work / work_of(extents), 1, test.shape[dimension] / unit);
      break;
    }
  }
  units_ = units;
  extents_ = extents;
}

bool Cuts::are_usable() const { return work_of(extents_) <= most_work; }

bool Cuts::is_separable(std::size_t dimension, Index unit, Index units) const try {
  Window whole{Shape(extents_.size()), extents_};
  whole.extents[dimension] = units * unit;
  if (work_of(whole.extents) > 4 * most_work) return false;
  const Case probe = case_within(test_, whole);
  if (!is_valid(probe)) return false;
  const Problem problem = resolve(probe);
  std::vector<fixtures::Pattern> inputs;
  inputs.reserve(problem.operands.size());
  for (std::size_t place = 0; place < problem.operands.size(); ++place)
    inputs.push_back(operand_pattern(probe, problem, place));
  const Evaluated together = evaluate(claim_, words_, probe, problem, inputs, zeros_for(problem));
  for (const Index first : {Index{0}, (units - 1) * unit}) {
    Window part = whole;
    part.first[dimension] = first;
    part.extents[dimension] = unit;
    const Evaluated alone = evaluate_within(claim_, words_, probe, inputs, part,
                                            zeros_for(resolve(case_within(probe, part))));
    for (const std::size_t output : probe.op->signature->outputs) {
      if (!axis_along(probe, output, dimension)) continue;
      std::size_t place = 0;
      for (const Index index : indices_within(probe, part, output)) {
        if (!is_same(together.allowed[output][index], alone.allowed[output][place++])) return false;
      }
    }
  }
  return true;
} catch (const BrokenReference&) {
  return false;
} catch (const Unsupported&) {
  return false;
}

bool Cuts::hold_at_length() const {
  for (std::size_t dimension = 0; dimension < units_.size(); ++dimension) {
    const Index unit = units_[dimension];
    if (unit == 0) continue;
    const Index affordable = most_work / 4 / (work_of(extents_) / extents_[dimension] * unit);
    const Index units = std::min(affordable, test_.shape[dimension] / unit);
    if (units > 3 && !is_separable(dimension, unit, units)) return false;
  }
  return true;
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
  return window;
}

}  // namespace assay::properties
