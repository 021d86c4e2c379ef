#include "properties/case/traits.hpp"

#include "properties/case/signature_case.hpp"
#include "properties/case/values.hpp"

namespace assay::properties {
namespace {

bool note_layout(const fixtures::Layout& layout, Traits& traits) {
  traits.add(Trait::offset, layout.offset != 0);
  traits.add(Trait::index64, std::max(layout.count(), layout.span()) > INT32_MAX);
  traits.add(Trait::negative_stride, std::any_of(layout.strides.begin(), layout.strides.end(),
                                                 [](Index stride) { return stride < 0; }));
  traits.add(Trait::misaligned,
             layout.count() > 0 && layout.offset % 16 * layout.element_size % 16 != 0);
  traits.add(Trait::reversed, layout.lowest_offset() < 0);
  const bool is_strided = layout.count() > 1 && layout.merged().strides != Shape{1};
  traits.add(Trait::strided, is_strided);
  return is_strided;
}

void note_value(Real value, DType dtype, Traits& traits) {
  const Real magnitude = std::fabs(value);
  traits.largest_magnitude = std::fmax(traits.largest_magnitude, magnitude);
  if (!is_float(dtype))
    return traits.add(Trait::extreme, dtype != DType::boolean && magnitude > largest(dtype) / 2);
  traits.add(Trait::nan, std::isnan(value));
  traits.add(Trait::infinity, std::isinf(value));
  traits.add(Trait::negative_zero, value == 0 && std::signbit(value));
  traits.add(Trait::subnormal, value != 0 && magnitude < smallest_normal(dtype));
  traits.add(Trait::extreme, std::isfinite(value) && value * value > largest(dtype));
}

void note_values(const Case& test, const Input& input, int which, Traits& traits) {
  const auto note = [&](Real value) { note_value(value, input.dtype, traits); };
  const Index count = input.stored.count();
  const TensorSpec& spec = test.inputs[which];
  if (count <= recipe_period && input.layout.count() <= 64 * recipe_period) {
    const fixtures::Pattern pattern = pattern_of(test, input, which);
    for (Index index = 0; index < count; ++index) note(decode(input.dtype, pattern.at(index)));
    return;
  }
  for (const Planted& planted : spec.set) note(round_to(input.dtype, planted.value));
  if (spec.values.kind == RecipeKind::iota)
    return note(round_to(input.dtype, static_cast<Real>(input.layout.count() - 1)));
  for (const fixtures::Bits bits : table_of(test, input, which)) note(decode(input.dtype, bits));
}

Traits layout_of_operands(const Case& test, const Problem& problem) {
  Traits traits;
  traits.add(Trait::empty, std::ranges::count(test.shape, 0) > 0);
  traits.add(Trait::huge, problem.count > Index{1} << 32);
  for (std::size_t place = 0; place < problem.operands.size(); ++place) {
    const reference::Operand& operand = test.op->signature->operands[place];
    const Input& stored = problem.operands[place];
    traits.add(operand.is_output ? Trait::strided_output : Trait::strided_input,
               note_layout(stored.layout, traits));
    traits.add(Trait::in_place, operand.is_input && operand.is_output);
    traits.add(Trait::odd_half,
               !operand.is_scalar && is_half(stored.dtype) && stored.layout.count() % 2 == 1);
  }
  return traits;
}

void note_values_of_operands(const Case& test, const Problem& problem, Traits& traits) {
  for (std::size_t place = 0; place < problem.operands.size(); ++place) {
    const Input& stored = problem.operands[place];
    if (!test.op->signature->operands[place].is_input) continue;
    const fixtures::Pattern pattern = operand_pattern(test, problem, place);
    for (Index index = 0;
         index < std::min(stored.layout.count(), std::ssize(pattern.table) * pattern.run);
         index += pattern.run)
      note_value(decode(stored.dtype, pattern.at(index)), stored.dtype, traits);
    for (const auto& [index, bits] : pattern.planted)
      note_value(decode(stored.dtype, bits), stored.dtype, traits);
  }
}

}  // namespace

Traits layout_traits(const Case& test, const Problem& problem) {
  if (test.op->signature) return layout_of_operands(test, problem);
  Traits traits;
  traits.add(Trait::empty, problem.count == 0);
  traits.add(Trait::in_place, test.out_alias.has_value());
  traits.add(Trait::atomic, test.atomic);
  traits.add(Trait::odd_half, is_half(test.dtype) && problem.count % 2 == 1);
  traits.add(Trait::huge, problem.count > Index{1} << 32);
  traits.add(Trait::replayed, test.replays > 1);
  traits.add(Trait::misuse, test.misuse != Misuse::none || problem.must_be_refused);
  traits.add(Trait::some_axes,
             !test.op->is_elementwise() && problem.reduced.count() != problem.shape.size());
  traits.add(Trait::strided_output, note_layout(problem.output, traits));
  for (const Input& input : problem.inputs) {
    traits.add(Trait::strided_input, note_layout(input.layout, traits));
    traits.add(Trait::broadcast, input.stored.shape != problem.shape);
    traits.add(Trait::repeated_input, input.stored.count() < problem.count);
  }
  return traits;
}

void note_non_finite(const fixtures::Pattern& pattern, DType dtype, Traits& traits) {
  if (!is_float(dtype) || traits.has(Trait::empty)) return;
  const fixtures::Bits exponent = encode(dtype, reference::infinity);
  for (const fixtures::Bits bits : pattern.table)
    traits.add(Trait::non_finite, (bits & exponent) == exponent);
  for (const auto& [index, bits] : pattern.planted)
    traits.add(Trait::non_finite, (bits & exponent) == exponent);
}

Traits traits_of(const Case& test, const Problem& problem) {
  Traits traits = layout_traits(test, problem);
  if (test.plan_only || problem.count == 0) return traits;
  if (test.op->signature) {
    note_values_of_operands(test, problem, traits);
    return traits;
  }
  if (test.op->inputs == 0) note_value(fill_value(test), test.dtype, traits);
  for (int input = 0; input < test.op->inputs; ++input)
    note_values(test, problem.inputs[input], input, traits);
  return traits;
}

}  // namespace assay::properties
