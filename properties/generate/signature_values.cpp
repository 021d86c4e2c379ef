#include "properties/case/signature_case.hpp"
#include "properties/case/values.hpp"
#include "properties/contract/precision.hpp"
#include "properties/generate/aspects.hpp"
#include "properties/generate/signature_cases.hpp"

namespace assay::properties {
namespace {

using enum RecipeKind;
using reference::infinity;
using reference::Operand;

// A product of three stays within f32, in whatever order a kernel multiplies them.
constexpr Real widest = 0x1p38L;

// The part of the range that is within `reach` of its value nearest to zero.
ValueRange window_of(const ValueRange& range, Real reach) {
  const Real centre = std::clamp<Real>(0, range.least, range.most);
  return {static_cast<double>(std::max(range.least, centre - reach)),
          static_cast<double>(std::min(range.most, centre + reach))};
}

// With three digits, to be easy to read.
Real draw_between(Draw& draw, const ValueRange& range) {
  const Real share = static_cast<Real>(draw.below(10000)) / 10000;
  const bool spans_scales = range.least > 0 && range.most > 100 * range.least;
  const Real value = spans_scales ? range.least * std::pow(range.most / range.least, share)
                                  : range.least + share * (range.most - range.least);
  if (value == 0) return 0;
  const Real scale = std::pow(10.0L, 2 - std::floor(std::log10(std::fabs(value))));
  return static_cast<double>(std::round(value * scale) / scale);
}

// Rarely 0 or 1, so that a kernel cannot ignore it.
Real draw_scalar(Draw& draw, DType dtype, const std::optional<ValueRange>& range) {
  if (dtype == DType::boolean) return draw.below(2);
  if (!range) {
    if (draw.percent(5)) return draw.below(2);
    const Real size = !is_float(dtype)   ? draw.between(2, 9)
                      : draw.percent(30) ? draw.one_of<Real>({0.25, 0.5, 2, 3})
                                         : draw_between(draw, {0.25, 4});
    return format_of(dtype).is_signed && draw.percent(20) ? -size : size;
  }
  const ValueRange window = window_of(*range, draw.one_of<Real>({8, 1000, widest}));
  if (draw.percent(10)) return draw.percent(50) ? window.least : window.most;
  return is_float(dtype) ? draw_between(draw, window)
                         : window.least + draw.below(static_cast<Index>(window.count()));
}

void draw_mask(Draw& draw, const Shape& shape, Real off, TensorSpec& spec) {
  const Real on = off + 1;
  spec.values = draw.one_of<Recipe>({{exact},
                                     {exact},
                                     {pick, {off, off, off, on}},
                                     {pick, {off, on, on, on}},
                                     {constant, {off}},
                                     {constant, {on}},
                                     {blocks, {off, on}},
                                     {blocks, {on, off, on}}});
  if (draw.percent(30)) plant(draw, shape, {off, on}, spec);
}

void draw_integers(Draw& draw, const Shape& shape, DType dtype,
                   const std::optional<ValueRange>& range, TensorSpec& spec) {
  if (dtype == DType::boolean || (range && range->count() == 2))
    return draw_mask(draw, shape, range ? range->least : 0, spec);
  if (!range) {
    spec.values = draw.one_of<Recipe>(
        {{exact},
         {uniform, {-100, 100}},
         size_of(dtype) <= 2 ? Recipe{bits} : Recipe{uniform, {-30000, 30000}}});
    // A run of the extremes fills a narrow accumulator soonest.
    if (size_of(dtype) <= 2 && draw.percent(15)) {
      spec.values = draw.one_of<Recipe>({{constant, {least(dtype)}},
                                         {constant, {largest(dtype)}},
                                         {pick, {least(dtype), largest(dtype)}}});
    }
    return;
  }
  const Real any = draw_scalar(draw, dtype, range);
  spec.values = draw.one_of<Recipe>({{exact},
                                     {exact},
                                     {exact},
                                     {iota},
                                     {constant, {any}},
                                     {pick, {range->least, any, range->most}}});
  if (draw.percent(30)) plant(draw, shape, {range->least, range->most}, spec);
}

Recipe draw_ordinary(Draw& draw, const std::optional<ValueRange>& range) {
  if (range && (range->least > -4 || range->most < 4 || draw.percent(10))) {
    const ValueRange window = window_of(*range, draw.one_of<Real>({1, 4, 1000}));
    return {uniform, {window.least, window.most}};
  }
  return draw.one_of<Recipe>({{normal, {0, 1}},
                              {normal, {0, 1}},
                              {uniform, {-1, 1}},
                              {uniform, {0.5, 2}},
                              {normal, {0, 4}},
                              {exact}});
}

// For all of a case's float tensors, or for none. Its sums of products are exact in f32.
std::optional<Recipe> draw_exact_data(Draw& draw) {
  if (!draw.percent(40)) return std::nullopt;
  if (draw.percent(70)) return Recipe{exact};
  // Sixteenths outgrow a 16-bit partial sum long before small integers do.
  return Recipe{pick, {-1.9375, -1.5625, -0.6875, 0.8125, 1.4375, 1.8125}};
}

// Data that overflows a careless exponential or accumulator, cancels, or leaves only an epsilon.
void draw_demanding(Draw& draw, const Shape& shape, DType dtype, TensorSpec& spec) {
  const Real big = std::min(largest(dtype) / 2, widest);
  const Real mean = std::min<Real>(size_of(dtype) < 4 ? 100 : 1e4, big);
  const Real small =
      draw.one_of<Real>({0x1p-7L, 0x1p-13L, dtype == DType::f16 ? 0x1p-20L : 1 / widest});
  switch (draw.weighted({45, 15, 25, 15})) {
    case 0:
      spec.values = draw.one_of<Recipe>({{uniform, {0, 100}},
                                         {uniform, {-110, -60}},
                                         {normal, {0, 30}},
                                         {normal, {mean, 1}},
                                         {normal, {0, small}},
                                         {uniform, {-big, big}},
                                         {constant, {draw.one_of<Real>({0, 1, -3})}},
                                         {pick, {1, 2}},
                                         {blocks, {0, 2}},
                                         {pick, {0, -0.0L, 1}}});
      return;
    case 1:  // marks, which show a lost term
      spec.values = {constant, {draw.one_of<Real>({0, 0, 1})}};
      return plant(draw, shape, {5, -5, 7}, spec);
    case 2:
      return plant(draw, shape, {0, 90, -90, mean, big, -big, small}, spec);
    default:  // as a mask leaves them; a lone element is a parameter, which no mask hides
      if (!format_of(dtype).has_infinity || fixtures::count_of(shape) == 1) return;
      if (draw.percent(50)) return plant(draw, shape, {-infinity}, spec);
      spec.values = draw.one_of<Recipe>({{blocks, {-infinity, 1}},
                                         {blocks, {2, -infinity}},
                                         {blocks, {-infinity, 1, -infinity, 2, -infinity}},
                                         {pick, {-infinity, 1, 2}}});
  }
}

void draw_any_value(Draw& draw, const Shape& shape, DType dtype, TensorSpec& spec) {
  if (draw.percent(70))
    return plant(draw, shape,
                 {reference::not_a_number, infinity, -infinity, draw.one_of(special_values(dtype))},
                 spec);
  spec.values = draw.one_of<Recipe>({{special}, {bits}});
}

// Integers that a float, a double or an int would not hold, and the extremes that padding uses.
// They are sure to show only in a wide integer output, where a sum wraps as its reference does.
void plant_wide_integer(Draw& draw, Case& test) {
  const std::vector<Operand>& operands = test.op->signature->operands;
  std::vector<std::size_t> unranged;
  bool can_show = false;
  for (std::size_t place = 0; place < operands.size(); ++place) {
    const Operand& operand = operands[place];
    const DType dtype = operand.dtype.value_or(test.dtype);
    if (is_float(dtype) || size_of(dtype) < 4 || operand.is_scalar) continue;
    can_show = can_show || operand.is_output;
    if (operand.is_input && !range_of(test, operand)) unranged.push_back(place);
  }
  if (!can_show || unranged.empty() || !draw.percent(15)) return;
  const std::size_t place = draw.one_of(unranged);
  const Index count = fixtures::count_of(shape_of(test, operands[place]));
  const DType dtype = operands[place].dtype.value_or(test.dtype);
  const Real past = size_of(dtype) == 8 ? draw.one_of<Real>({0x1p24L, 0x1p32L, 0x1p53L}) : 0x1p24L;
  const Real mark = draw.percent(25) ? draw.one_of<Real>({least(dtype), largest(dtype)}) : past + 1;
  if (count > 0) test.operands[place].set.push_back({draw.below(count), mark});
}

}  // namespace

void draw_operand_values(Draw& draw, Case& test, const Claim& claim) {
  const std::vector<Operand>& operands = test.op->signature->operands;
  test.seed = static_cast<std::uint64_t>(draw.below(1000));
  const std::optional<Recipe> exact_data = draw_exact_data(draw);
  std::vector<std::size_t> float_tensors;
  for (std::size_t place = 0; place < operands.size(); ++place) {
    const Operand& operand = operands[place];
    const DType dtype = operand.dtype.value_or(test.dtype);
    const std::optional<ValueRange> range = range_of(test, operand);
    TensorSpec& spec = test.operands[place];
    if (!operand.is_input || (range && range->least > range->most)) continue;
    if (operand.is_scalar) {
      spec.values = {constant, {draw_scalar(draw, dtype, range)}};
    } else if (!is_float(dtype)) {
      draw_integers(draw, shape_of(test, operand), dtype, range, spec);
    } else {
      spec.values = exact_data ? *exact_data : draw_ordinary(draw, range);
      float_tensors.push_back(place);
    }
  }
  plant_wide_integer(draw, test);
  if (float_tensors.empty() || !draw.percent(35)) return;
  // Only one: the products of several would overflow in one order and not in another.
  const std::size_t place = draw.percent(40) ? float_tensors[0] : draw.one_of(float_tensors);
  const bool takes_any = PrecisionWords(claim.definition.precision).has(PrecisionWord::nonfinite);
  (takes_any && draw.percent(50) ? draw_any_value : draw_demanding)(
      draw, shape_of(test, operands[place]), operands[place].dtype.value_or(test.dtype),
      test.operands[place]);
}

}  // namespace assay::properties
