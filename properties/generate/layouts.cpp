#include <numeric>

#include "properties/case/problem.hpp"
#include "properties/generate/aspects.hpp"

namespace assay::properties {
namespace {

// A view of a larger array: permuted, sliced, stepped and reversed.
Shape draw_strides(Draw& draw, const Shape& shape) {
  std::vector<std::size_t> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (draw.percent(40)) {
    for (std::size_t place = order.size(); place > 1; --place) {
      std::swap(order[place - 1], order[draw.below(static_cast<Index>(place))]);
    }
  }
  Shape strides(shape.size());
  Index stride = draw.percent(25) ? draw.between(2, 3) : 1;
  for (const std::size_t axis : order) {
    strides[axis] = draw.percent(18) ? -stride : stride;
    stride *= std::max<Index>(shape[axis], 1);
    if (draw.percent(35)) stride += draw.one_of<Index>({1, draw.between(1, 9), 16 - stride % 16});
  }
  return strides;
}

Shape draw_input_strides(Draw& draw, const Shape& shape) {
  Shape strides = draw_strides(draw, shape);
  if (strides.empty()) return strides;
  Index& chosen = strides[draw.below(static_cast<Index>(strides.size()))];
  if (draw.percent(15)) {
    chosen = 0;
  } else if (draw.percent(5) && fixtures::count_of(shape) < 5000) {
    chosen = 1;  // a sliding window
  }
  return strides;
}

Shape draw_broadcast_shape(Draw& draw, const Shape& shape) {
  Shape smaller(shape.begin() + draw.between(0, static_cast<Index>(shape.size())), shape.end());
  for (Index& extent : smaller) {
    if (draw.percent(30)) extent = 1;
  }
  return smaller;
}

Index draw_offset(Draw& draw) {
  return draw.one_of<Index>({1, 1, draw.between(1, 7), draw.between(1, 33)});
}

void draw_inputs(Draw& draw, Case& test) {
  const bool share_layout = draw.percent(50);
  for (int input = 0; input < test.op->inputs; ++input) {
    TensorSpec& spec = test.inputs[input];
    if (spec.strides) continue;
    if (input > 0 && draw.percent(22)) {
      spec.shape = draw_broadcast_shape(draw, test.shape);
      if (draw.percent(20)) spec.strides = draw_input_strides(draw, *spec.shape);
    } else if (input > 0 && share_layout) {
      spec.strides = test.inputs[0].strides;
    } else if (draw.percent(35)) {
      spec.strides = draw_input_strides(draw, test.shape);
    }
  }
  // Operands that are misaligned alike take another path than those misaligned each its own way.
  const int offsets = draw.weighted({5, 2, 3});
  const Index shared = offsets == 1 ? draw_offset(draw) : 0;
  for (int operand = 0; operand <= test.op->inputs; ++operand) {
    TensorSpec& spec = operand < test.op->inputs ? test.inputs[operand] : test.out;
    spec.offset = offsets == 2 && draw.percent(70) ? draw_offset(draw) : shared;
  }
}

}  // namespace

void draw_layouts(Draw& draw, Case& test) {
  draw_inputs(draw, test);
  if (test.op->is_elementwise() && test.op->inputs > 0 && draw.percent(15)) {
    Case in_place = test;
    in_place.out = {};
    in_place.out_alias = static_cast<int>(draw.below(test.op->inputs));
    if (is_valid(in_place)) {
      test = in_place;
      return;
    }
  }
  if (!test.out.strides && draw.percent(28) && is_valid(test)) {
    test.out.strides = draw_strides(draw, resolve(test).output.shape);
  }
}

void draw_small_limits(Draw& draw, Case& test) {
  test.limits.block = draw.one_of<Index>({32, 32, 32, 64, 64, 128, 0});
  if (draw.percent(30)) test.limits.grid = draw.between(1, 3);
  test.limits.sms = draw.one_of<Index>({1, 1, 2, 3, 5});
  test.limits.waves = draw.one_of<Index>({1, 2, 3, 4, 8});
  test.limits.grain = draw.one_of<Index>({1, 1, 8, 64, 256});
}

void draw_smaller_device(Draw& draw, Case& test, int percent_least) {
  if (draw.percent(percent_least)) {
    test.limits.sms = 1;
    test.limits.shared = 48 << 10;
    return;
  }
  if (draw.percent(40)) test.limits.sms = draw.one_of<Index>({1, 2, 8, 40});
  if (draw.percent(20)) test.limits.shared = draw.one_of<Index>({64 << 10, 99 << 10});
}

void draw_options(Draw& draw, Case& test) {
  const reference::Operation& op = *test.op;
  if (op.gives == reference::Gives::any_dtype) {
    test.out_dtype = reference::basic_dtypes[draw.below(reference::basic_dtypes.size())];
  } else if (op.removes_axes() && is_half(op.default_output(test.dtype)) && draw.percent(40)) {
    test.out_dtype = DType::f32;
  }
  test.keepdims = op.removes_axes() && draw.percent(15);
  test.atomic = op.has_atomic_form() && draw.percent(35);
  if (op.fold == reference::Fold::var)
    test.correction = draw.one_of({0.0, 0.0, 1.0, 1.0, 1.5, 2.0, 5.0});
}

}  // namespace assay::properties
