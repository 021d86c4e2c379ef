#include "properties/generate/spans.hpp"

#include "properties/case/signature_case.hpp"
#include "properties/contract/signature_claim.hpp"
#include "properties/generate/signature_cases.hpp"
#include "properties/generate/sizes.hpp"

namespace assay::properties {
namespace {

using reference::Spacing;

// A boundary in elements or in bytes.
Index draw_reach(Draw& draw, Index element_size, Memory memory) {
  const Index boundary =
      draw.one_of<Index>({Index{1} << 31, Index{1} << 32}) / (draw.percent(25) ? element_size : 1);
  return memory == Memory::real ? std::min(boundary, (Index{1} << 33) / element_size) : boundary;
}

Index draw_stride(Draw& draw, Index reach, Index extent) {
  return reach / (extent - 1) + draw.one_of<Index>({0, 1, 16, draw.between(1, 999)});
}

std::optional<Shape> draw_wide_strides(Draw& draw, const Shape& shape, Spacing spacing, Index unit,
                                       Index reach) {
  constexpr Index most_elements = 2048;
  const Index count = fixtures::count_of(shape);
  if (count < 2 || count > most_elements) return std::nullopt;
  const auto stride_for = [&](Index extent) {
    return (draw_stride(draw, reach, std::max<Index>(extent, 2)) + unit - 1) / unit * unit;
  };
  Shape padded = shape;
  padded.back() = spacing == Spacing::padded ? stride_for(count / shape.back())
                                             : (shape.back() + unit - 1) / unit * unit;
  Shape strides = fixtures::row_major_strides(padded);
  if (spacing == Spacing::strided) {
    const auto axis = static_cast<std::size_t>(draw.below(std::ssize(shape)));
    strides[axis] = stride_for(shape[axis]);
  }
  // Most kernels take a stride as an int, and it is the offsets that they must get right.
  const bool is_wide = fixtures::Layout{shape, strides}.span() > reach - count;
  return is_wide && std::ranges::max(strides) <= INT32_MAX ? std::optional(strides) : std::nullopt;
}

}  // namespace

void draw_wide_span(Draw& draw, Case& test, Memory memory) {
  const Problem problem = resolve(test);
  const auto operand = static_cast<int>(draw.below(test.op->inputs + 1));
  const bool is_output = operand == test.op->inputs;
  const fixtures::Layout& layout = is_output ? problem.output : problem.inputs[operand].layout;
  std::vector<std::size_t> long_axes;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] > 1) long_axes.push_back(axis);
  }
  if (long_axes.empty()) return;
  const std::size_t axis = draw.one_of(long_axes);
  const Index reach = draw_reach(draw, layout.element_size, memory);
  Shape strides = fixtures::row_major_strides(layout.shape);
  strides[axis] = draw_stride(draw, reach, layout.shape[axis]);
  if (draw.percent(20)) strides[axis] = -strides[axis];
  (is_output ? test.out : test.inputs[operand]).strides = strides;
}

std::optional<Case> draw_wide_signature_case(Draw& draw, const Declaration& subject,
                                             const Claim& claim, Memory memory) {
  constexpr int most_tries = 8;
  const reference::SharedOperation op = subject.catalogue.find(claim.op, claim.dtype, claim.output);
  std::vector<std::size_t> spaced;
  for (std::size_t place = 0; place < op->signature->operands.size(); ++place) {
    if (op->signature->operands[place].spacing != Spacing::dense) spaced.push_back(place);
  }
  if (spaced.empty()) return std::nullopt;
  const std::size_t place = draw.one_of(spaced);
  const reference::Operand& operand = op->signature->operands[place];
  const DType dtype = operand.dtype.value_or(claim.dtype);
  const Index reach = draw_reach(draw, size_of(dtype), memory);
  // A claim that limits its sizes may use narrow offsets on purpose.
  const Index past_32_bits = std::max(reach, Index{1} << 31);
  const std::optional<Case> dense = draw_sized_case(draw, subject, claim, {2 * past_32_bits, true});
  if (!dense || resolve(*dense).operands[place].layout.count() <= past_32_bits) return std::nullopt;
  for (int tries = 0; tries < most_tries; ++tries) {
    Case test = draw_signature_case(draw, op, claim, false);
    std::optional<Shape>& strides = test.operands[place].strides;
    strides = draw_wide_strides(draw, shape_of(test, operand), operand.spacing,
                                alignment_of(operand, dtype, claim) / size_of(dtype), reach);
    if (strides && is_runnable(test, subject)) return test;
  }
  return std::nullopt;
}

}  // namespace assay::properties
