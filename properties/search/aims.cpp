#include "properties/search/aims.hpp"

#include <bit>

#include "properties/case/dimensions.hpp"
#include "properties/case/signature_case.hpp"
#include "properties/shrink/reshape.hpp"

namespace assay::properties {
namespace {

using fixtures::Comparison;

constexpr Real largest_extent = 0x1p33L;
// A signature promises nothing for values beyond these, nor for scalars beyond their square roots.
constexpr Real widest_value = 0x1p38L;

// One reading of a comparison: `from` came from the case, and is to become `to`.
struct Move {
  Real from;
  Real to;
  int doubt;
};

std::vector<Move> moves_for(const Comparison& seen, unsigned wanted) {
  std::vector<Move> moves;
  for (const int side : {1, -1}) {
    const Real own = side > 0 ? seen.left : seen.right;
    const Real other = side > 0 ? seen.right : seen.left;
    const Real step =
        side * (seen.is_of_floats ? std::max<Real>(std::fabs(other) / 16, 0x1p-20L) : 1);
    if ((wanted & Comparison::equal) != 0) moves.push_back({own, other, 0});
    if ((wanted & Comparison::greater) != 0) moves.push_back({own, other + step, 0});
    if ((wanted & Comparison::less) != 0) moves.push_back({own, other - step, 0});
  }
  return moves;
}

bool is_power_of_two(Index value) {
  return value > 0 && std::has_single_bit(static_cast<std::uint64_t>(value));
}

template <class Add>
void add_goals_for_size(Index size, const Move& move, Add add) {
  const auto from = static_cast<Index>(move.from);
  const Real shifted = size + move.to - move.from;
  // Small numbers match by chance.
  const int by_chance = size < 4 ? 2 : 0;
  if (std::abs(from - size) <= 1) return add(shifted, by_chance + (from == size ? 0 : 1));
  if (from > size && from % size == 0 && from / size <= 16)
    add(std::ceil(move.to * size / move.from), by_chance + 1);
  for (Index unit = 2; unit <= size && from > 0; unit *= 2) {
    if ((size + unit - 1) / unit == from || size / unit == from)
      add(move.to * unit, from < 4 ? 3 : 1);
  }
  // A remainder, or a range that is tested as a difference.
  add(shifted, from < 0 || (from < size && is_power_of_two(size - from)) ? 2 : 3);
  if (from > 0) add(std::ceil(move.to * size / move.from), 4);
}

void add_aims_at_extents(const Case& witness, const Move& move, std::vector<Aim>& aims) {
  const unsigned all = (1U << witness.shape.size()) - 1;
  for (unsigned extents = 1; extents <= all; ++extents) {
    // One, two, all but one, or all.
    const int count = std::popcount(extents);
    if (count > 2 && count + 1 < std::popcount(all)) continue;
    Index size = 1;
    bool has_a_one = false;
    for (std::size_t axis = 0; axis < witness.shape.size(); ++axis) {
      if ((extents >> axis & 1U) == 0) continue;
      size = work_of({size, witness.shape[axis]});
      has_a_one = has_a_one || witness.shape[axis] == 1;
    }
    if (size == 0 || (count > 1 && has_a_one)) continue;
    add_goals_for_size(size, move, [&](Real goal, int doubt) {
      if (goal >= 0 && goal <= largest_extent && std::round(goal) != size)
        aims.push_back({extents, 0, std::round(goal), doubt + move.doubt});
    });
  }
}

void add_aims_at_values(const Case& witness, const Problem& problem, const Move& move,
                        bool is_of_floats, std::vector<Aim>& aims) {
  const reference::Signature* const signature = witness.op->signature.get();
  const std::vector<Input>& inputs = signature != nullptr ? problem.operands : problem.inputs;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (signature != nullptr && !signature->operands[input].is_input) continue;
    const DType dtype = inputs[input].dtype;
    if (is_float(dtype) != is_of_floats || dtype == DType::boolean) continue;
    const bool is_scalar = signature != nullptr && signature->operands[input].is_scalar;
    const Real widest = signature == nullptr ? reference::infinity
                        : is_scalar          ? std::sqrt(widest_value)
                                             : widest_value;
    const auto add = [&](Real goal, int doubt) {
      const Real size =
          std::fabs(goal = is_float(dtype) ? static_cast<double>(goal) : std::round(goal));
      if (size <= std::min(widest, largest(dtype)) && (size == 0 || size >= 1 / widest))
        aims.push_back({0, input, goal, doubt});
    };
    const Recipe& recipe =
        (signature != nullptr ? witness.operands[input] : witness.inputs[input]).values;
    const bool is_constant = recipe.kind == RecipeKind::constant;
    const Real value = is_constant ? round_to(dtype, recipe.arguments[0]) : 0;
    const bool is_itself = is_constant && value == move.from && std::fabs(value) > 1;
    add(move.to, is_itself ? 0 : 2);
    if (!is_constant || is_itself || !std::isfinite(value)) continue;
    if (move.from != 0) add(value * move.to / move.from, 2);
    add(value + move.to - move.from, 3);
  }
}

// An index can take a value only if the dimension that it ranges over is large enough.
bool has_room_for(const Case& test, std::size_t input, Real value) {
  if (!test.op->signature) return true;
  const auto range = range_of(test, test.op->signature->operands[input]);
  return !range || value <= range->most;
}

Case with_room_for(const Case& test, std::size_t input, Real value) {
  if (has_room_for(test, input, value) || value > largest_extent) return test;
  for (std::size_t axis = 0; axis < test.shape.size(); ++axis) {
    Case wider = with_extent_near(test, axis, static_cast<Index>(value) + 1);
    if (is_valid(wider) && has_room_for(wider, input, value)) return wider;
  }
  return test;
}

}  // namespace

std::size_t longest_axis(const Case& test) {
  return std::ranges::max_element(test.shape) - test.shape.begin();
}

std::span<TensorSpec> inputs_of(Case& test) {
  if (test.op->signature) return test.operands;
  return std::span(test.inputs).first(test.op->inputs);
}

Case with_extent_near(const Case& test, std::size_t axis, Index extent) {
  if (!test.op->signature) return with_extent(test, axis, extent);
  ExtentSearch search(*test.op->signature, test.shape, ~0U, axis);
  return with_extent(test, axis,
                     search.nearest(extent, extent, 2 * extent + 64)
                         .value_or(search.nearest(extent, 1, max_elements).value_or(extent)));
}

std::vector<Aim> aims_for(const Case& witness, const Comparison& seen, unsigned wanted) {
  const Problem problem = resolve(witness);
  std::vector<Aim> aims;
  for (Move move : moves_for(seen, wanted)) {
    add_aims_at_values(witness, problem, move, seen.is_of_floats, aims);
    move.doubt = seen.is_of_floats ? 2 : 0;
    if (std::fabs(move.from) <= largest_extent) add_aims_at_extents(witness, move, aims);
  }
  std::ranges::stable_sort(aims, {}, &Aim::doubt);
  return aims;
}

Case aimed(const Case& witness, const Aim& aim) {
  Case test = witness;
  if (aim.extents == 0) {
    test = with_room_for(test, aim.input, aim.goal);
    // One extreme tensor at a time: the product of several overflows in one order and not another.
    for (TensorSpec& spec : inputs_of(test)) {
      const auto is_extreme = [](Real value) { return std::fabs(value) > 1e4; };
      if (test.op->signature &&
          (std::ranges::any_of(spec.values.arguments, is_extreme) || !spec.set.empty()))
        spec = {.strides = spec.strides, .offset = spec.offset};
    }
    inputs_of(test)[aim.input].values = {RecipeKind::constant, {aim.goal}};
    inputs_of(test)[aim.input].set.clear();
    return test;
  }
  // The innermost takes the rest of the product, once others that do not divide it are 1.
  auto goal = static_cast<Index>(aim.goal);
  const std::size_t innermost = std::bit_width(aim.extents) - 1;
  for (std::size_t axis = 0; axis < innermost && is_valid(test); ++axis) {
    if ((aim.extents >> axis & 1U) == 0) continue;
    if (goal % test.shape[axis] != 0) test = with_extent_near(test, axis, 1);
    goal = (goal + test.shape[axis] - 1) / test.shape[axis];
  }
  return is_valid(test) ? with_extent_near(test, innermost, goal) : test;
}

unsigned extents_needed_by(const Aim& aim, const Case& test) {
  if (aim.extents != 0 || !is_valid(test) || !has_room_for(test, aim.input, aim.goal))
    return aim.extents;
  unsigned needed = 0;
  for (std::size_t axis = 0; axis < test.shape.size(); ++axis) {
    const Case narrow = with_extent_near(test, axis, 1);
    if (is_valid(narrow) && !has_room_for(narrow, aim.input, aim.goal)) needed |= 1U << axis;
  }
  return needed;
}

}  // namespace assay::properties
