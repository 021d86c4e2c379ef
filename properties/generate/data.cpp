#include "properties/case/values.hpp"
#include "properties/generate/aspects.hpp"

namespace assay::properties {
namespace {

using enum RecipeKind;
using reference::Fold;
using reference::infinity;

// A case line can spell every double and every 64-bit integer, and nothing finer.
Real spellable(DType dtype, Real value) {
  return is_float(dtype) ? static_cast<double>(value) : round_to(DType::i64, value);
}

// The first, the last, and those beside the end of a pack, a warp, a block or a row.
Index draw_edge_index(Draw& draw, const Shape& shape) {
  const Index count = fixtures::count_of(shape);
  const Index row = shape.empty() ? 1 : shape.back();
  switch (draw.weighted({1, 3, 2, 2, 2, 2})) {
    case 0:
      return 0;
    case 1:
      return count - 1;
    case 2:
      return count - 1 - draw.below(std::min<Index>(count, 17));
    case 3:
      return draw.near_boundary(1, 11) % count;
    case 4:
      return draw.below(count / row) * row + draw.one_of<Index>({0, row - 1});
    default:
      return draw.below(count);
  }
}

Recipe draw_ordinary(Draw& draw, DType dtype) {
  if (!is_float(dtype))
    return draw.one_of<Recipe>({{bits}, {uniform, {-100, 100}}, {uniform, {0, 9}}});
  return draw.one_of<Recipe>(
      {{uniform, {-1, 1}}, {uniform, {0, 100}}, {normal, {0, 4}}, {uniform, {-110, -60}}});
}

// Data on which a wrong identity wins.
Recipe draw_one_sided(Draw& draw, DType dtype) {
  const Real top = is_float(dtype) ? infinity : largest(dtype);
  const Real bottom = is_float(dtype) ? -infinity : least(dtype);
  return draw.one_of<Recipe>({{constant, {top}},
                              {constant, {bottom}},
                              {uniform, {-9, -2}},
                              {uniform, {2, 9}},
                              {constant, {draw.one_of(special_values(dtype))}},
                              {constant, {-0.0L}}});
}

// Data that a narrow or careless accumulator gets wrong.
Recipe draw_demanding(Draw& draw, DType dtype) {
  if (!is_float(dtype))
    return draw.one_of<Recipe>({{constant, {largest(dtype)}}, {special}, {iota}});
  const Real big = dtype == DType::f16 ? 32000 : 0x1p40L;
  const Real mean = is_half(dtype) ? 100 : dtype == DType::f32 ? 1e5L : 1e12L;
  const Real tiny = smallest_subnormal(dtype);
  return draw.one_of<Recipe>({{blocks, {big, -big}},
                              {constant, {1}},
                              {constant, {3}},
                              {normal, {mean, 1}},
                              {normal, {-mean, 1}},
                              {pick, {tiny, 3 * tiny, -tiny}},
                              {list, {2048, 1, 1, -2048, 1}},
                              {iota}});
}

// Data whose sum, or sum of squares, leaves the range though its mean, norm or variance may not.
Recipe draw_near_the_ends(Draw& draw, DType dtype) {
  const Real end = draw.one_of<Real>({largest(dtype), std::sqrt(largest(dtype)),
                                      std::sqrt(smallest_normal(dtype)), smallest_normal(dtype)});
  const Real size = std::ldexp(end, -draw.one_of<int>({0, 1, 2, 5, 9}));
  return draw.one_of<Recipe>({{constant, {size}},
                              {pick, {size, -size}},
                              {uniform, {size / 2, size}},
                              {normal, {0, size / 4}}});
}

void draw_product(Draw& draw, const Shape& shape, DType dtype, TensorSpec& spec) {
  spec.values = format_of(dtype).is_signed ? Recipe{pick, {1, -1}} : Recipe{constant, {1}};
  if (is_float(dtype) && draw.percent(35)) spec.values = {uniform, {0.9375, 1.0625}};
  if (!is_float(dtype) && draw.percent(40)) spec.values = {pick, {1, 3, 5, 7}};  // odd, so never 0
  plant(draw, shape, {2, 3, is_float(dtype) ? 0.5L : 7, -2, 2, 0}, spec);
}

void draw_reduced(Draw& draw, const Case& test, const Shape& shape, DType dtype, TensorSpec& spec) {
  const Fold fold = test.op->fold;
  if (fold == Fold::prod && draw.percent(70)) return draw_product(draw, shape, dtype, spec);
  if ((fold == Fold::mean || fold == Fold::norm2 || fold == Fold::var) && is_float(dtype) &&
      draw.percent(15)) {
    spec.values = draw_near_the_ends(draw, dtype);
    return;
  }
  const bool picks_one =
      test.op->needs_an_element() || fold == Fold::any || fold == Fold::all || fold >= Fold::range;
  switch (draw.weighted({picks_one ? 8 : 30, picks_one ? 30 : 12, 14, 12, picks_one ? 4 : 14, 10,
                         picks_one ? 12 : 2, 4})) {
    case 0:
      return;  // small integers
    case 1:    // marks among identities
      spec.values = {constant, {fold == Fold::all ? 1.0L : draw.one_of<Real>({0, 0, 1})}};
      return plant(draw, shape, {fold == Fold::all ? 0.0L : 5.0L, -5, 0, 7}, spec);
    case 2:
      spec.values = draw_ordinary(draw, dtype);
      return;
    case 3:
      spec.values = draw_one_sided(draw, dtype);
      return;
    case 4:
      spec.values = draw_demanding(draw, dtype);
      return;
    case 5:
      if (!is_float(dtype)) return plant(draw, shape, special_values(dtype), spec);
      return plant(draw, shape,
                   {reference::not_a_number, reference::not_a_number, infinity, -infinity,
                    draw.one_of(special_values(dtype))},
                   spec);
    case 6:  // ties
      spec.values = draw.one_of<Recipe>({{pick, {0, -0.0L}}, {pick, {1, 2}}, {iota}});
      return;
    default:
      spec.values = draw.one_of<Recipe>({{special}, {bits}});
  }
}

// On and next to some ties between values of an 8-bit float, up to the one past its largest.
Recipe draw_fp8_ties(Draw& draw, DType dtype, DType narrow) {
  const auto last = static_cast<Index>(encode(narrow, largest(narrow)));
  Recipe recipe{pick};
  for (int ties = 0; ties < 4; ++ties) {
    const Index code = draw.percent(20) ? draw.one_of<Index>({0, last}) : draw.below(last);
    const Real lower = decode(narrow, static_cast<reference::Bits>(code));
    const Real tie = draw.one_of<Real>({1, -1}) * (lower + ulp_at(narrow, lower) / 2);
    for (const int steps : {-1, 0, 1}) recipe.arguments.push_back(step_outwards(dtype, tie, steps));
  }
  return recipe;
}

Recipe draw_mapped(Draw& draw, const Case& test, DType dtype) {
  const bool rounds = test.op->gives == reference::Gives::any_dtype && dtype != DType::boolean;
  switch (draw.weighted({20, 25, 25, 22, 8, rounds ? 50 : 0})) {
    case 0:
      return {exact};
    case 1:
      return {special};
    case 2:
      return {bits};
    case 3:
      return draw_ordinary(draw, dtype);
    case 4:
      return {iota};
    default:
      if (is_fp8(test.output_dtype()) && is_float(dtype))
        return draw_fp8_ties(draw, dtype, test.output_dtype());
      return {midpoints};
  }
}

}  // namespace

void plant(Draw& draw, const Shape& shape, const std::vector<Real>& values, TensorSpec& spec) {
  if (fixtures::count_of(shape) == 0) return;
  for (Index planted = draw.between(1, 3); planted > 0; --planted) {
    spec.set.push_back({draw_edge_index(draw, shape), draw.one_of(values)});
  }
}

void draw_values(Draw& draw, Case& test) {
  test.seed = static_cast<std::uint64_t>(draw.below(1000));
  if (test.op->inputs == 0)
    test.inputs[0].values = {constant, {draw.one_of(special_values(test.dtype))}};
  for (int input = 0; input < test.op->inputs; ++input) {
    TensorSpec& spec = test.inputs[input];
    const DType dtype = test.op->input_dtype(test.dtype, input);
    if (test.op->is_elementwise()) {
      spec.values = draw_mapped(draw, test, dtype);
      // Libraries have short cuts for these, above all when the operand is a scalar.
      const bool is_scalar = spec.shape && fixtures::count_of(*spec.shape) == 1;
      if (input > 0 && draw.percent(is_scalar ? 60 : 4))
        spec.values = {constant, {draw.one_of<Real>({0.5, 0.5, -0.5, 2, -1, 1, 0, 3})}};
    } else if (input == 0 || draw.percent(40)) {
      draw_reduced(draw, test, spec.shape.value_or(test.shape), dtype, spec);
    }
    for (Real& argument : spec.values.arguments) argument = spellable(dtype, argument);
  }
}

void draw_huge_values(Draw& draw, Case& test) {
  const Index count = fixtures::count_of(test.shape);
  const Fold fold = test.op->fold;
  const bool needs_ones =
      fold == Fold::prod || fold == Fold::all || fold == Fold::min || fold == Fold::argmin;
  test.seed = static_cast<std::uint64_t>(draw.below(1000));
  for (int input = 0; input < test.op->inputs; ++input) {
    TensorSpec& spec = test.inputs[input];
    if (!test.op->is_elementwise()) spec.values = {constant, {needs_ones ? 1.0L : 0.0L}};
    if (input > 0) continue;
    const Real mark = fold == Fold::prod ? 3 : needs_ones ? 0 : 9;
    spec.set.push_back({count - 1, mark});
    if (fold == Fold::sum || fold == Fold::prod || test.op->is_scan() ||
        test.op->is_elementwise()) {
      for (const Index boundary : {Index{1} << 31, Index{1} << 32}) {
        if (boundary < count - 1) spec.set.push_back({boundary, 5});
      }
    }
    if (draw.percent(50)) spec.offset = 1;
  }
}

}  // namespace assay::properties
