#include "properties/generate/generator.hpp"

#include <rapidcheck.h>

#include "fixtures/system/errors.hpp"
#include "properties/case/problem.hpp"
#include "properties/contract/scope.hpp"
#include "properties/generate/aspects.hpp"

namespace assay::properties {
namespace {

using Target = Generator::Target;

// In a thousand cases. A huge one takes as long as thousands of the others, so it has a schedule.
constexpr std::array<int, family_names.size()> family_weights{848, 12, 30, 70, 40, 0};
constexpr Index first_huge = 1000;
constexpr int unfitted_percent = 4;
// For a subject that compiles on demand, one case in this many is a new call. The others give new
// values to a call that is old enough for its kernel to be in a cache.
constexpr Index cases_for_a_call = 11;
constexpr Index least_age = 400;

// In proportion to the paths that there are to go wrong on.
int weight_of(const Target& target) {
  const int kernels = target.op->gives == reference::Gives::any_dtype ? 6
                      : target.op->has_atomic_form() || target.op->fold == reference::Fold::softmax
                          ? 4
                      : target.op->is_elementwise() ? 1
                                                    : 2;
  return kernels * (is_half(target.dtype) ? 3 : 2);
}

std::vector<Target> cheapest(const std::vector<Target>& targets, bool prefer_maps) {
  const auto cost = [&](const Target& target) {
    return (target.op->is_elementwise() == prefer_maps ? 0 : 100) +
           size_of(target.dtype) * std::max(target.op->inputs, 1) +
           (target.op->gives == reference::Gives::any_dtype ? 8 : 0) +
           (target.op->fold == reference::Fold::prod ? 1 : 0);
  };
  int lowest = INT32_MAX;
  for (const Target& target : targets) lowest = std::min(lowest, cost(target));
  std::vector<Target> chosen;
  std::copy_if(targets.begin(), targets.end(), std::back_inserter(chosen),
               [&](const Target& target) { return cost(target) == lowest; });
  return chosen;
}

void draw_runnable(Draw& draw, Case& test, bool small_limits) {
  draw_layouts(draw, test);
  draw_values(draw, test);
  if (small_limits) draw_small_limits(draw, test);
  test.schedule = static_cast<std::uint64_t>(draw.below(1000));
}

Case draw_case(Draw& draw, Family family, const Target& target, bool is_scheduled) {
  Case test;
  test.op = target.op;
  test.dtype = target.dtype;
  draw_options(draw, test);
  switch (family) {
    case Family::small:
      draw_small_shape(draw, test);
      draw_runnable(draw, test, draw.percent(test.atomic ? 90 : 65));
      if (!test.out_alias && draw.percent(test.op->is_elementwise() ? 1 : 3)) test.replays = 2;
      break;
    case Family::large:
      draw_large_shape(draw, test);
      draw_runnable(draw, test, false);
      if (draw.percent(40)) test.limits.sms = draw.one_of<Index>({1, 2, 8, 40});
      if (draw.percent(20)) test.limits.shared = draw.one_of<Index>({64 << 10, 99 << 10});
      // A block to each row, with too little shared memory to hold it.
      if (test.op->fold == reference::Fold::softmax && draw.percent(40)) {
        test.limits.sms = 1;
        test.limits.shared = 48 << 10;
      }
      break;
    case Family::span:
      do {
        test.shape.clear();
        test.axes.reset();
        test.inputs = {};
        test.out = {};
        draw_small_shape(draw, test);
      } while (fixtures::count_of(test.shape) < 2 || fixtures::count_of(test.shape) > 600);
      draw_values(draw, test);
      draw_wide_span(draw, test);
      if (draw.percent(50)) draw_small_limits(draw, test);
      break;
    case Family::plan:
      test.plan_only = true;
      draw_planned_shape(draw, test);
      draw_layouts(draw, test);
      if (draw.percent(30)) draw_small_limits(draw, test);
      if (draw.percent(20)) test.limits.grid = 65535;
      if (draw.percent(30)) test.limits.shared = draw.one_of<Index>({48 << 10, 64 << 10, 99 << 10});
      break;
    case Family::misuse:
      draw_small_shape(draw, test);
      draw_runnable(draw, test, true);
      test.misuse = static_cast<Misuse>(draw.between(1, misuse_names.size() - 1));
      break;
    case Family::huge:
      draw_huge_shape(draw, test, is_scheduled);
      draw_huge_values(draw, test);
      break;
  }
  return test;
}

// Only extents or strides that overflow, or an output that lands on itself, are drawn again.
Case draw_valid(Draw& draw, Family family, const Target& target, bool is_scheduled) {
  Case test = draw_case(draw, family, target, is_scheduled);
  while (!is_valid(test)) test = draw_case(draw, family, target, is_scheduled);
  return test;
}

rc::Gen<Case> cases(const std::vector<Family>& families, const std::vector<Target>& targets,
                    const std::vector<Claim>& claims, bool is_scheduled) {
  return [&, is_scheduled](const rc::Random& random, int /*size*/) {
    constexpr int most_tries = 30;
    Draw draw(random);
    const Family family = draw.one_of(families);
    const Target& target = draw.one_of(targets);
    Case test = draw_valid(draw, family, target, is_scheduled);
    const bool is_fitted = !claims.empty() && (is_scheduled || !draw.percent(unfitted_percent));
    for (int tries = 0; is_fitted && tries < most_tries; ++tries) {
      Case fitted = fitted_to(claims, test);
      if (is_valid(fitted) && !objection_to(fitted, claims))
        return rc::shrinkable::just(std::move(fitted));
      test = is_scheduled ? draw_valid(draw, family, target, false)
                          : draw_valid(draw, draw.one_of(families), target, false);
    }
    return rc::shrinkable::just(std::move(test));
  };
}

std::vector<Target> targets_of(const Selection& selection) {
  std::vector<const reference::Operation*> operations;
  for (const reference::Operation& op : reference::operations()) operations.push_back(&op);
  for (const Claim& claim : selection.claims) {
    const reference::Operation* const op = reference::find_operation(claim.op);
    if (std::count(operations.begin(), operations.end(), op) == 0) operations.push_back(op);
  }
  std::vector<Target> selected;
  std::vector<Target> claimed;
  for (const reference::Operation* const op : operations) {
    for (const DType dtype : reference::all_dtypes) {
      if (!op->dtypes.has(dtype) || !allows(selection.operations, op) ||
          !allows(selection.dtypes, dtype))
        continue;
      const bool is_claimed = std::any_of(
          selection.claims.begin(), selection.claims.end(),
          [&](const Claim& claim) { return claim.dtype == dtype && claim.op == op->name; });
      std::vector<Target>& targets = is_claimed ? claimed : selected;
      targets.insert(targets.end(), weight_of({op, dtype}), {op, dtype});
    }
  }
  return claimed.empty() ? selected : claimed;
}

}  // namespace

Generator::Generator(const Selection& selection, std::uint64_t seed)
    : targets_(targets_of(selection)),
      claims_(selection.claims),
      revisits_(compiles_on_demand(claims_)),
      seed_(seed) {
  if (targets_.empty())
    throw fixtures::BadInput("none of the selected operations takes a selected dtype");
  for (std::size_t place = 0; place < family_weights.size(); ++place) {
    const auto family = static_cast<Family>(place);
    // Few subjects but the library describe their launches, so the others are asked only on
    // request.
    const bool is_futile = family == Family::plan && !claims_.empty() && selection.families.empty();
    if (allows(selection.families, family) && !is_futile)
      families_.insert(
          families_.end(),
          family_weights[place] * (family == Family::large ? selection.large_boost : 1), family);
  }
  if (!families_.empty() && allows(selection.families, Family::huge))
    huge_interval_ = selection.huge_interval;
  if (families_.empty()) families_ = {Family::huge};
  cheap_reductions_ = cheapest(targets_, false);
  cheap_maps_ = cheapest(targets_, true);
}

Case Generator::with_new_values(Index index) const {
  Draw draw(rc::Random(rc::Random::Key{seed_, static_cast<std::uint64_t>(index), 1, 0}));
  // Mostly a recent one, so that the calls get about equal shares.
  const Index newest = index - least_age;
  const Index earlier = newest - draw.below(std::min(newest, 10 * least_age));
  const rc::Random random(rc::Random::Key{
      seed_, static_cast<std::uint64_t>(earlier - earlier % cases_for_a_call), 0, 0});
  Case test = cases(families_, targets_, claims_, false)(random, rc::kNominalSize).value();
  for (TensorSpec& spec : test.inputs) {
    spec.values = {};
    spec.set.clear();
  }
  draw_values(draw, test);
  return test;
}

Case Generator::at(Index index) const {
  const rc::Random random(rc::Random::Key{seed_, static_cast<std::uint64_t>(index), 0, 0});
  if (huge_interval_ == 0 || index % huge_interval_ != first_huge) {
    if (revisits_ && index > least_age && index % cases_for_a_call != 0)
      return with_new_values(index);
    return cases(families_, targets_, claims_, false)(random, rc::kNominalSize).value();
  }
  // Another's operations need not share their index arithmetic as the library's do.
  const std::vector<Target>& targets = !claims_.empty()                  ? targets_
                                       : index / huge_interval_ % 2 == 1 ? cheap_maps_
                                                                         : cheap_reductions_;
  return cases({Family::huge}, targets, claims_, true)(random, rc::kNominalSize).value();
}

}  // namespace assay::properties
