#include "properties/generate/generator.hpp"

#include "properties/case/problem.hpp"
#include "properties/contract/scope.hpp"
#include "properties/generate/aspects.hpp"
#include "properties/generate/signature_cases.hpp"
#include "properties/generate/sizes.hpp"
#include "properties/generate/spans.hpp"

namespace assay::properties {
namespace {

using Target = Generator::Target;

// In a thousand cases. A huge one takes as long as thousands of the others, so it has a schedule.
constexpr std::array<int, family_names.size()> family_weights{848, 12, 30, 70, 40, 0};
constexpr Index first_huge = 1000;
// These cases fall outside the contract on purpose, to show what is not claimed.
constexpr int unfitted_percent = 4;
// For a subject that compiles on demand, one case in this many is a new call. The others give new
// values to a call that is old enough for its kernel to be in a cache.
constexpr Index cases_for_a_call = 11;
constexpr Index least_age = 400;

// In proportion to the paths that there are to go wrong on.
int weight_of(const Target& target) {
  const int kernels = target.op->gives == reference::Gives::any_dtype ? 6
                      : target.op->is_scan()                          ? 1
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
           (target.op->is_scan() ? size_of(target.op->default_output(target.dtype)) : 0) +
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

Case draw_case(Draw& draw, Family family, const Target& target, bool is_scheduled, Memory memory) {
  Case test;
  test.op = target.op;
  test.dtype = target.dtype;
  draw_options(draw, test);
  if (!target.fp8_casts.empty() && draw.percent(is_fp8(test.dtype) ? 100 : 25))
    test.out_dtype = draw.one_of(target.fp8_casts);
  switch (family) {
    case Family::small:
      draw_small_shape(draw, test);
      draw_runnable(draw, test, draw.percent(test.atomic ? 90 : 65));
      if (!test.out_alias && draw.percent(test.op->is_elementwise() ? 1 : 3)) test.replays = 2;
      break;
    case Family::large:
      draw_large_shape(draw, test);
      draw_runnable(draw, test, false);
      draw_smaller_device(draw, test);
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
      draw_wide_span(draw, test, memory);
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
Case draw_valid(Draw& draw, Family family, const Target& target, bool is_scheduled, Memory memory) {
  Case test = draw_case(draw, family, target, is_scheduled, memory);
  while (!is_valid(test)) test = draw_case(draw, family, target, is_scheduled, memory);
  return test;
}

// In the order of the built-in operations, then in that of the subject's own.
std::vector<Target> targets_of(const Declaration& subject, const Selection& selection) {
  const std::vector<Claim> claims = selected_claims(subject, selection);
  std::vector<Target> targets;
  for (const reference::SharedOperation& op : subject.catalogue.operations()) {
    for (const DType dtype : reference::all_dtypes) {
      const auto claim = std::ranges::find_if(
          claims, [&](const Claim& each) { return each.dtype == dtype && each.op == op->name; });
      if (claim == claims.end()) continue;
      Target target{subject.catalogue.find(op->name, dtype, claim->output), dtype};
      for (const Claim& each : claims) {
        if (op->is_built_in("cast") && each.op == op->name && each.dtype == dtype &&
            (is_fp8(dtype) || is_fp8(each.output)))
          target.fp8_casts.push_back(each.output);
      }
      targets.insert(targets.end(), weight_of(target), target);
    }
  }
  return targets;
}

Draw draws_for(std::uint64_t seed, Index index, std::uint64_t stream) {
  return Draw(rc::Random(rc::Random::Key{seed, static_cast<std::uint64_t>(index), stream, 0}));
}

}  // namespace

Generator::Generator(Declaration subject, const Selection& selection, std::uint64_t seed,
                     const Mix& mix)
    : subject_(std::move(subject)),
      targets_(targets_of(subject_, selection)),
      huge_targets_{targets_, targets_},
      revisits_(subject_.any_claim_takes(ASSAY_COMPILES_ON_DEMAND)),
      samples_(mix.samples),
      seed_(seed) {
  for (std::size_t place = 0; place < family_weights.size(); ++place) {
    const auto family = static_cast<Family>(place);
    const bool is_futile = family == Family::plan && selection.families.empty() &&
                           !subject_.any_claim_takes(ASSAY_PLANS);
    if (allows(selection.families, family) && !is_futile)
      families_.insert(families_.end(),
                       family_weights[place] * (family == Family::large ? mix.large_boost : 1),
                       family);
  }
  if (!families_.empty() && allows(selection.families, Family::huge))
    huge_interval_ = mix.huge_interval;
  if (families_.empty()) families_ = {Family::huge};
  // Its plans show the index arithmetic of every operation, so the cheapest serve for real memory.
  std::vector<Target> planned = targets_;
  std::erase_if(planned, [](const Target& target) { return target.op->signature != nullptr; });
  if (!planned.empty() && std::ranges::all_of(subject_.claims, [](const Claim& claim) {
        return claim.takes(ASSAY_PLANS) || !claim.definition.signature.empty();
      }))
    huge_targets_ = {cheapest(planned, false), cheapest(planned, true)};
}

std::optional<Case> Generator::within_claims(const Case& test) const {
  const auto is_claimed = [&](const Case& each) {
    return is_valid(each) && !objection_to(each, resolve(each), subject_);
  };
  const Claim* const as_drawn = subject_.claim_for(test);
  if (as_drawn != nullptr && as_drawn->takes(ASSAY_LIMITS) && is_claimed(test)) return test;

  std::vector<const Claim*> choices;
  for (const Claim& claim : subject_.claims) {
    if (claim.dtype == test.dtype && claim.op == test.op->name) choices.push_back(&claim);
  }
  const Claim& claim = *choices[test.seed % choices.size()];
  Case fitted = test;
  fitted.op = subject_.catalogue.find(claim.op, claim.dtype, claim.output);
  fitted = fitted_to(claim, std::move(fitted));
  return is_claimed(fitted) ? std::optional(std::move(fitted)) : std::nullopt;
}

Case Generator::drawn(Index index, const std::vector<Family>& families,
                      const std::vector<Target>& targets, bool is_scheduled) const {
  constexpr int most_tries = 30;
  Draw draw = draws_for(seed_, index, 0);
  const Family family = draw.one_of(families);
  const Target& target = draw.one_of(targets);
  const Memory memory = samples_ ? Memory::only_where_touched : Memory::real;
  if (target.op->signature) {
    const Claim& claim = *subject_.find_claim(target.op->name, target.dtype,
                                              target.op->default_output(target.dtype));
    if (family == Family::huge) {
      if (auto test = draw_sized_case(draw, subject_, claim,
                                      {draw_count_near(draw, draw.one_of({31, 32})), true}))
        return *std::move(test);
    }
    if (family == Family::span) {
      if (auto test = draw_wide_signature_case(draw, subject_, claim, memory))
        return *std::move(test);
    }
    const bool has_small = std::ranges::count(families, Family::small) > 0;
    const bool has_large = is_scheduled || std::ranges::count(families, Family::large) > 0;
    const bool is_large = has_large && (family == Family::large || !has_small);
    Case test = draw_signature_case(draw, target.op, claim, is_large);
    if (claim.takes(ASSAY_LIMITS) && is_large) draw_smaller_device(draw, test);
    if (claim.takes(ASSAY_LIMITS) && !is_large && draw.percent(65)) draw_small_limits(draw, test);
    test.plan_only = !has_small && !has_large;  // which makes it unsupported, with that reason
    // A block for each would take seconds. The search runs such cases whole where it can afford to.
    constexpr Index most_rows_run_whole = 1 << 13;
    test.is_sampled = samples_ && !test.plan_only && rows_in(test) > most_rows_run_whole;
    return test;
  }
  const auto sample_if_huge = [&](Case& test) {
    // A sample cannot judge a total that many blocks share, and a small output costs no memory.
    test.is_sampled = samples_ && !test.plan_only && resolve(test).output.count() >= Index{1} << 28;
  };
  Case test = draw_valid(draw, family, target, is_scheduled, memory);
  const bool is_fitted = is_scheduled || !draw.percent(unfitted_percent);
  for (int tries = 0; is_fitted && tries < most_tries; ++tries) {
    sample_if_huge(test);
    if (std::optional<Case> claimed = within_claims(test)) return *std::move(claimed);
    test = draw_valid(draw, is_scheduled ? family : draw.one_of(families), target, false, memory);
  }
  sample_if_huge(test);
  return test;
}

Case Generator::with_new_values(Index index) const {
  Draw draw = draws_for(seed_, index, 1);
  // Mostly a recent one, so that the calls get about equal shares.
  const Index newest = index - least_age;
  const Index earlier = newest - draw.below(std::min(newest, 10 * least_age));
  Case test =
      with_default_values(drawn(earlier - earlier % cases_for_a_call, families_, targets_, false));
  if (test.op->signature) {
    draw_operand_values(draw, test, *subject_.claim_for(test));
  } else {
    draw_values(draw, test);
  }
  return test;
}

Case Generator::at(Index index) const {
  if (huge_interval_ != 0 && index % huge_interval_ == first_huge)
    return drawn(index, {Family::huge}, huge_targets_[index / huge_interval_ % 2], true);
  if (revisits_ && index > least_age && index % cases_for_a_call != 0)
    return with_new_values(index);
  return drawn(index, families_, targets_, false);
}

}  // namespace assay::properties
