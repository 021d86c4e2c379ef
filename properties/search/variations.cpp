#include "properties/search/variations.hpp"

#include <bit>
#include <utility>

#include "properties/contract/scope.hpp"
#include "properties/generate/aspects.hpp"
#include "properties/generate/signature_cases.hpp"
#include "properties/search/aims.hpp"

namespace assay::properties {
namespace {

// A constant that the code looks for may do harm only among other values.
void dilute(Draw& draw, Case& test) {
  const Problem problem = resolve(test);
  const std::vector<Input>& inputs = test.op->signature ? problem.operands : problem.inputs;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    TensorSpec& spec = inputs_of(test)[input];
    if (spec.values.kind != RecipeKind::constant || inputs[input].layout.count() < 2) continue;
    const Real value = std::exchange(spec.values, {}).arguments[0];
    plant(draw, inputs[input].layout.shape, {value}, spec);
  }
}

bool is_an_aimed_value(const TensorSpec& spec) {
  if (spec.values.kind != RecipeKind::constant) return false;
  const Real size = std::fabs(spec.values.arguments[0]);
  return size > 1 && size < 0x1p18L;
}

// An aim meets the edge of a range, and the fault lies just inside it.
void nudge_values(Draw& draw, Case& test) {
  const Problem problem = resolve(test);
  const std::vector<Input>& inputs = test.op->signature ? problem.operands : problem.inputs;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    TensorSpec& spec = inputs_of(test)[input];
    if (!is_an_aimed_value(spec) || !is_float(inputs[input].dtype)) continue;
    const double step =
        std::ldexp(draw.percent(50) ? 1 : -1, -static_cast<int>(draw.between(7, 18)));
    spec.values.arguments[0] = static_cast<double>(spec.values.arguments[0]) * (1 + step);
  }
}

void redraw_values(Draw& draw, Case& test, const Claim& claim) {
  const Case before = test;
  draw_values_at_size(draw, test, claim);
  for (std::size_t place = 0; place < test.operands.size(); ++place) {
    if (test.op->signature->operands[place].is_scalar && draw.percent(70))
      test.operands[place] = before.operands[place];
  }
}

void redraw_layouts(Draw& draw, Case& test, const Claim& claim) {
  for (TensorSpec& spec : inputs_of(test)) spec = {.values = spec.values};
  if (test.op->signature) return draw_operand_layouts(draw, test, claim);
  test.out = {};
  test.out_alias.reset();
  test.replays = 0;
  draw_layouts(draw, test);
  test = fitted_to(claim, std::move(test));
}

void redraw_limits(Draw& draw, Case& test, const Claim& claim) {
  test.limits = {};
  if (claim.takes(ASSAY_LIMITS) && draw.percent(50)) return draw_small_limits(draw, test);
  test.limits.sms = draw.one_of<Index>({0, 1, 2, 8});
  if (claim.takes(ASSAY_LIMITS)) test.limits.shared = draw.one_of<Index>({0, 48 << 10, 99 << 10});
}

void change_an_extent(Draw& draw, Case& test, const Case& donor) {
  const auto axis = static_cast<std::size_t>(draw.below(std::ssize(test.shape)));
  const std::size_t longest = longest_axis(test);
  const Index nudge = draw.one_of<Index>({-1, 1, 1, 2, 4, 8, draw.between(-9, 9)});
  switch (draw.weighted({30, 20, 25, 20, donor.shape.empty() ? 0 : 15})) {
    case 0:
      test = with_extent_near(test, longest, std::max<Index>(test.shape[longest] + nudge, 1));
      return;
    case 1:
      test = with_extent_near(test, axis,
                              test.shape[axis] * draw.one_of<Index>({2, 2, 3, 4}) + draw.below(2));
      return;
    case 2:
      test = with_extent_near(test, axis,
                              draw.percent(50) ? draw.between(1, 9) : draw.near_boundary(2, 9));
      return;
    case 3: {
      // Longer, with the same tail.
      const auto unit = std::bit_ceil(static_cast<std::uint64_t>(test.shape[longest]));
      test = with_extent_near(test, longest,
                              test.shape[longest] + static_cast<Index>(unit << draw.below(4)));
      return;
    }
    default:
      const std::size_t given =
          donor.shape.size() == test.shape.size() ? axis : longest_axis(donor);
      test = with_extent_near(test, axis, donor.shape[given]);
  }
}

}  // namespace

Case variation_of(Draw& draw, Case test, const Case& donor, const Claim& claim) {
  for (int changes = 1 + draw.weighted({60, 30, 10}); changes > 0 && is_valid(test); --changes) {
    const bool can_nudge = std::ranges::any_of(inputs_of(test), is_an_aimed_value);
    switch (draw.weighted({test.shape.empty() ? 0 : 45, 28, 9, 10, can_nudge ? 40 : 0, 8})) {
      case 0:
        change_an_extent(draw, test, donor);
        break;
      case 1:
        redraw_values(draw, test, claim);
        break;
      case 2:
        dilute(draw, test);
        break;
      case 3:
        redraw_layouts(draw, test, claim);
        break;
      case 4:
        nudge_values(draw, test);
        break;
      default:
        redraw_limits(draw, test, claim);
    }
  }
  return test;
}

}  // namespace assay::properties
