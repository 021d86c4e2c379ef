#include "properties/judge/probes.hpp"

#include "properties/case/table.hpp"
#include "properties/contract/scope.hpp"

namespace assay::properties {
namespace {

Case with_tensors_of(Case test, const Recipe& floats, const Recipe& integers) {
  for (std::size_t place = 0; place < test.operands.size(); ++place) {
    const reference::Operand& operand = test.op->signature->operands[place];
    if (operand.is_input && !operand.is_scalar)
      test.operands[place].values =
          is_float(operand.dtype.value_or(test.dtype)) ? floats : integers;
  }
  return test;
}

// The reference must take the default values, and may refuse the others.
bool holds_on_all_data(const Case& probe, const std::function<bool(const Case&)>& holds) {
  const auto holds_or = [&](const Case& varied, bool if_refused) {
    try {
      return holds(varied);
    } catch (const BrokenReference&) {
      return if_refused;
    } catch (const Unsupported&) {
      return if_refused;
    }
  };
  if (!is_valid(probe) || !holds_or(probe, false)) return false;
  // The default values are so few that every part has the largest, which hides a maximum.
  const Recipe normal{RecipeKind::normal, {0, 4}};
  const Recipe iota{RecipeKind::iota};
  std::vector<std::pair<Recipe, Recipe>> kinds{{normal, normal}, {iota, iota}};
  // A flag may end a recurrence just where a part does.
  if (std::ranges::any_of(probe.op->signature->operands, [&](const reference::Operand& operand) {
        return operand.is_input && !operand.is_scalar &&
               !is_float(operand.dtype.value_or(probe.dtype));
      }))
    kinds.insert(kinds.end(),
                 {{normal, {RecipeKind::constant, {0}}}, {normal, {RecipeKind::constant, {1}}}});
  return std::ranges::all_of(kinds, [&](const auto& kind) {
    return holds_or(with_tensors_of(probe, kind.first, kind.second), true);
  });
}

}  // namespace

bool is_same(const reference::Interval& a, const reference::Interval& b) {
  return reference::is_same_value(a.low, b.low) && reference::is_same_value(a.high, b.high) &&
         a.allows_nan == b.allows_nan;
}

Evaluated evaluate_within(const Claim& claim, const PrecisionWords& words, const Case& test,
                          const std::vector<fixtures::Pattern>& inputs, const Window& window,
                          const OperandBits& got) {
  const Case part = case_within(test, window);
  const Problem problem = resolve(part);
  std::vector<fixtures::Pattern> patterns(inputs.size());
  for (std::size_t place = 0; place < inputs.size(); ++place) {
    if (!test.op->signature->operands[place].is_input) continue;
    patterns[place].table.clear();
    for (const Index index : indices_within(test, window, place))
      patterns[place].table.push_back(inputs[place].at(index));
    if (window.rows.empty() || !is_index_into(*test.op->signature, place, window.table)) continue;
    for (fixtures::Bits& index : patterns[place].table)
      index = renumbered(window, problem.operands[place].dtype, index);
  }
  return evaluate(claim, words, part, problem, patterns, got);
}

Evaluated evaluate_within(const Claim& claim, const PrecisionWords& words, const Case& test,
                          const std::vector<fixtures::Pattern>& inputs, const Window& window) {
  return evaluate_within(claim, words, test, inputs, window,
                         zeros_for(resolve(case_within(test, window))));
}

// In each output that spans the cuts.
bool Probes::parts_agree(const Case& probe, const std::vector<fixtures::Pattern>& inputs,
                         const std::vector<Window>& parts) const {
  const Problem problem = resolve(probe);
  const Evaluated together = evaluate(claim_, words_, probe, problem, inputs, zeros_for(problem));
  for (const Window& part : parts) {
    const Evaluated alone = evaluate_within(claim_, words_, probe, inputs, part);
    for (const std::size_t output : probe.op->signature->outputs) {
      if (!spans_the_cuts(probe, part, output)) continue;
      std::size_t place = 0;
      for (const Index index : indices_within(probe, part, output)) {
        if (!is_same(together.allowed[output][index], alone.allowed[output][place++])) return false;
      }
    }
  }
  return true;
}

bool Probes::is_separable(const Shape& extents, std::size_t dimension, Index unit,
                          Index units) const {
  Window whole{Shape(extents.size()), extents};
  whole.extents[dimension] = units * unit;
  if (work_of(whole.extents) > 4 * most_work_of_a_window) return false;
  const auto part = [&](Index first, Index end) {
    Window window = whole;
    window.first[dimension] = first * unit;
    window.extents[dimension] = (end - first) * unit;
    return window;
  };
  // The last moves every element, and so shows a result that only now and then depends on its
  // place.
  const std::vector<Window> parts{part(0, 1), part(units - 1, units), part(1, units)};
  return holds_on_all_data(case_within(test_, whole), [&](const Case& probe) {
    return parts_agree(probe, patterns_for(probe, resolve(probe)), parts);
  });
}

// The probe's indices name rows near its table's end, with gaps between, so that a result which
// depends on a row's number or on its neighbours changes.
bool Probes::can_be_thinned(const Shape& extents, std::size_t table, Index least_rows) const {
  constexpr Index gap = 3;
  const Index named = gap * extents[table];
  const Index rows = std::max(least_rows, named + 4 * gap);
  Window whole{Shape(extents.size()), extents};
  whole.extents[table] = rows;
  return holds_on_all_data(case_within(test_, whole), [&](const Case& probe) {
    const Problem problem = resolve(probe);
    std::vector<fixtures::Pattern> inputs = patterns_for(probe, problem);
    Index row = rows - named;
    const Window part{whole.first, whole.extents, table, {row}};
    for (std::size_t place = 0; place < inputs.size(); ++place) {
      if (!is_index_into(*probe.op->signature, place, table)) continue;
      const Input& stored = problem.operands[place];
      inputs[place] = {{}, 1, {}};
      while (std::ssize(inputs[place].table) < stored.layout.count())
        inputs[place].table.push_back(encode(stored.dtype, static_cast<Real>(row += gap)));
    }
    return parts_agree(probe, inputs, {with_named_rows(probe, inputs, part)});
  });
}

}  // namespace assay::properties
