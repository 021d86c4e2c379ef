#include "properties/shrink/reshape.hpp"

#include <numeric>
#include <utility>

#include "properties/case/line.hpp"
#include "properties/case/signature_case.hpp"
#include "properties/case/values.hpp"
#include "properties/case/words.hpp"

namespace assay::properties {
namespace {

// Strides for `shape` with the order, the signs, the zeros and the kind of gaps that they had.
Shape refitted(const Shape& strides, const Shape& old_shape, const Shape& shape) {
  constexpr Index wide = Index{1} << 20;  // such a stride is the point of its case
  std::vector<std::size_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return std::abs(strides[a]) < std::abs(strides[b]); });
  Shape result = strides;
  Index old_end = 1;
  Index end = 1;
  for (const std::size_t axis : order) {
    const Index step = std::abs(strides[axis]);
    if (step == 0 || old_shape[axis] <= 1) continue;
    const Index gap = step - old_end;
    const Index fitted = gap > wide
                             ? step * (old_shape[axis] - 1) / std::max<Index>(shape[axis] - 1, 1)
                             : std::max<Index>(end + gap, 1);
    result[axis] = strides[axis] < 0 ? -fitted : fitted;
    old_end = step * old_shape[axis];
    end = fitted * std::max<Index>(shape[axis], 1);
  }
  return result;
}

// A planted element keeps its coordinates, or its distance from the end if it was nearer to that.
void move_planted(std::vector<Planted>& set, const Shape& old_shape, const Shape& shape) {
  if (fixtures::count_of(shape) == 0) set.clear();
  const Shape old_steps = fixtures::row_major_strides(old_shape);
  for (Planted& planted : set) {
    Index index = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      Index coordinate = planted.index / old_steps[axis] % old_shape[axis];
      if (2 * coordinate >= old_shape[axis]) coordinate -= old_shape[axis] - shape[axis];
      index = index * shape[axis] + std::clamp<Index>(coordinate, 0, shape[axis] - 1);
    }
    planted.index = index;
  }
}

}  // namespace

Real readable(DType dtype, reference::Bits bits) {
  const Real value = decode(dtype, bits);
  if (!is_float(dtype) || dtype == DType::f64 || !std::isfinite(value)) return value;
  const Real shorter = parse_number(number_text(value, dtype));
  return encode(dtype, shorter) == bits ? shorter : value;
}

Case with_dimensions(const Case& test, const Shape& dimensions) {
  Case bare = test;
  bare.shape = dimensions;
  bare.operands.assign(test.operands.size(), {});
  if (!is_valid(bare)) return bare;
  for (std::size_t place = 0; place < test.operands.size(); ++place) {
    const reference::Operand& operand = test.op->signature->operands[place];
    TensorSpec& spec = bare.operands[place] = test.operands[place];
    if (spec.strides) {
      Shape strides = refitted(*spec.strides, shape_of(test, operand), shape_of(bare, operand));
      // A stride past an int would fail a kernel for another reason.
      if (std::ranges::none_of(strides, [](Index stride) { return stride > INT32_MAX; }))
        spec.strides = std::move(strides);
    }
    move_planted(spec.set, shape_of(test, operand), shape_of(bare, operand));
  }
  return bare;
}

Case with_extent(Case test, std::size_t axis, Index extent) {
  if (test.op->signature) {
    Shape dimensions = test.shape;
    dimensions[axis] = extent;
    return with_dimensions(test, dimensions);
  }
  const Shape old_output = resolve(test).output.shape;
  const Shape old_shape = test.shape;
  const std::size_t from_end = old_shape.size() - axis;
  test.shape[axis] = extent;
  for (TensorSpec& spec : test.inputs) {
    const Shape before = spec.shape.value_or(old_shape);
    if (spec.shape && before.size() >= from_end && before[before.size() - from_end] != 1) {
      (*spec.shape)[before.size() - from_end] = extent;
    }
    if (spec.strides)
      spec.strides = refitted(*spec.strides, before, spec.shape.value_or(test.shape));
    move_planted(spec.set, before, spec.shape.value_or(test.shape));
  }
  if (const std::optional<Shape> strides = std::exchange(test.out.strides, std::nullopt);
      strides && is_valid(test)) {
    test.out.strides = refitted(*strides, old_output, resolve(test).output.shape);
  }
  return test;
}

Case without_axis(Case test, std::size_t axis) {
  const Problem problem = resolve(test);
  const auto from_end = static_cast<std::ptrdiff_t>(test.shape.size() - axis);
  const auto erase = [](std::optional<Shape>& list, std::ptrdiff_t place_from_end) {
    if (list && std::ssize(*list) >= place_from_end) list->erase(list->end() - place_from_end);
  };
  const auto is_in_output = [&](std::size_t each) {
    return !problem.reduced[each] || test.keepdims || !test.op->removes_axes();
  };
  std::ptrdiff_t output_from_end = 0;
  Shape axes;
  for (std::size_t each = 0; each < test.shape.size(); ++each) {
    if (each >= axis && is_in_output(each)) ++output_from_end;
    if (each != axis && problem.reduced[each])
      axes.push_back(static_cast<Index>(each > axis ? each - 1 : each));
  }
  if (is_in_output(axis)) erase(test.out.strides, output_from_end);
  if (test.axes) test.axes = axes;
  for (TensorSpec& spec : test.inputs) {
    erase(spec.shape, from_end);
    erase(spec.strides, from_end);
  }
  test.shape.erase(test.shape.end() - from_end);
  return test;
}

std::optional<Case> with_axis_merged(Case test, std::size_t axis) {
  const auto is_dense = [](const TensorSpec& spec) { return !spec.shape && !spec.strides; };
  const Problem problem = resolve(test);
  if (axis == 0 || problem.reduced[axis] != problem.reduced[axis - 1] || !is_dense(test.out) ||
      !std::ranges::all_of(test.inputs, is_dense))
    return std::nullopt;
  test.shape[axis - 1] *= std::exchange(test.shape[axis], 1);
  return without_axis(test, axis);
}

Case slice_of(Case test, const Problem& problem, Index first, Index end) {
  const Case whole = test;
  test.shape = {end - first};
  if (end - first == 1 && test.op->fold != reference::Fold::softmax) test.shape.clear();
  test.axes.reset();
  test.out.strides.reset();
  for (int input = 0; input < test.op->inputs; ++input) {
    const Input& from = problem.inputs[input];
    const fixtures::Pattern pattern = pattern_of(whole, from, input);
    const fixtures::Layout indices{problem.shape, from.index_steps};
    Recipe values{end - first == 1 ? RecipeKind::constant : RecipeKind::list};
    for (Index index = first; index < end; ++index) {
      values.arguments.push_back(readable(from.dtype, pattern.at(indices.offset_of(index))));
    }
    test.inputs[input] = {.values = values};
  }
  return test;
}

Case with_only_non_finite(Case test, const Problem& problem, int input, bool keeps_infinities) {
  const Input& from = problem.inputs[input];
  const fixtures::Pattern pattern = pattern_of(test, from, input);
  const fixtures::Layout indices{problem.shape, from.index_steps};
  TensorSpec& spec = test.inputs[input];
  spec.values = {};
  spec.set.clear();
  for (Index index = 0; index < problem.count; ++index) {
    const Real value = decode(from.dtype, pattern.at(indices.offset_of(index)));
    if (std::isnan(value) || (keeps_infinities && std::isinf(value)))
      spec.set.push_back({index, value});
  }
  return test;
}

}  // namespace assay::properties
