#include "properties/search/guide.hpp"

#include <bit>

#include "properties/case/line.hpp"
#include "properties/search/aims.hpp"
#include "properties/search/variations.hpp"

namespace assay::properties {
namespace {

using fixtures::Comparison;

constexpr int most_tries = 8;
// The code that an aim has reached may be wrong only on other values, or a little further on.
constexpr int follow_ups_of_a_hit = 4;
constexpr int most_tries_as_a_remainder = 6;
// Smaller numbers match by chance.
constexpr double least_telling_extent = 8;
constexpr int pairings_of_a_hit = 6;
constexpr Index cheap_case = 8 * millisecond;
constexpr Index dearest_run_whole = 200 * millisecond;

unsigned wanted_of(const Comparison& seen) { return Comparison::every_way & ~seen.outcomes; }

}  // namespace

bool Guide::learn(const Shared& test, const fixtures::Trace& trace, bool was_aimed) {
  bool is_new = false;
  for (const fixtures::CodePlace path : trace.paths) is_new |= paths_.insert(path).second;
  for (const Comparison& seen : trace.comparisons) {
    if (!learn(test, seen)) continue;
    is_new = true;
    if (seen.outcomes == Comparison::equal) pair_with_others(*test, trace, seen.left);
  }
  if (!is_new) return false;
  useful_.push_back(test);
  if (!was_aimed) return true;
  hits_.push_back(test);
  follow_ups_.insert(follow_ups_.end(), follow_ups_of_a_hit, test);
  return true;
}

bool Guide::learn(const Shared& test, const Comparison& seen) {
  const auto [place, is_first] = targets_.try_emplace(seen.place, Target{seen, test});
  Target& target = place->second;
  const unsigned before = is_first ? 0 : target.nearest.outcomes;
  if (before == Comparison::every_way || seen.outcomes == 0) return false;
  // One that never changes, such as a test of the operation's name, is not worth an aim.
  target.has_varied |= seen.left != target.nearest.left || seen.right != target.nearest.right;
  // Equal operands say nothing of which one came from the case.
  if (target.nearest.distance() == 0 ||
      (seen.distance() > 0 && seen.distance() < target.nearest.distance())) {
    target.nearest = seen;
    target.witness = test;
  }
  target.nearest.outcomes = before | seen.outcomes;
  if (target.has_varied && !target.is_open) open(target);
  read_as_a_remainder(*test, seen, target);
  return target.nearest.outcomes != before;
}

// `n % 997` is n itself in small cases, which come nearest to 0. Only a large one shows the way.
void Guide::read_as_a_remainder(const Case& test, const Comparison& seen, Target& target) {
  if (seen.is_of_floats || test.shape.empty() || test.is_sampled) return;
  const std::size_t axis = longest_axis(test);
  const auto extent = static_cast<double>(test.shape[axis]);
  // Compilers put the constant on either side.
  const bool is_left = seen.right == 0;
  if (!is_left && seen.left != 0) return;
  const double remainder = is_left ? seen.left : seen.right;
  target.has_followed_an_extent |= remainder == extent && extent > least_telling_extent;
  const double goal = extent - remainder;
  // A remainder is less than its divisor, which is at most what is missing. An operand that is
  // still some extent shows nothing.
  if (!target.has_followed_an_extent || remainder <= 0 || remainder >= goal ||
      std::ranges::count(test.shape, remainder) > 0 ||
      target.tries_as_a_remainder == most_tries_as_a_remainder)
    return;
  ++target.tries_as_a_remainder;
  next_aims_.push_back(aimed(test, {.extents = 1U << axis, .goal = goal}));
}

// nvcc joins `rows == 37 && width == 1237` with no branch, so meeting each alone shows nothing new.
void Guide::pair_with_others(const Case& hit, const fixtures::Trace& trace, double met) {
  const auto extent = std::ranges::find(hit.shape, met);
  if (met <= 2 || extent == hit.shape.end()) return;
  const unsigned kept = 1U << (extent - hit.shape.begin());
  int left = pairings_of_a_hit;
  for (const Comparison& other : trace.comparisons) {
    if (other.is_of_floats || !std::has_single_bit(other.outcomes)) continue;
    for (const Aim& aim : aims_for(hit, other, wanted_of(other))) {
      if (aim.doubt > 2 || !std::has_single_bit(aim.extents) || aim.extents == kept ||
          aim.goal <= 2)
        continue;
      const auto moved = static_cast<double>(hit.shape[std::countr_zero(aim.extents)]);
      if (moved != other.left && moved != other.right) continue;
      next_aims_.push_back(aimed(hit, aim));
      if (--left == 0) return;
    }
  }
}

void Guide::open(Target& target) {
  if (wanted_of(target.nearest) == 0 || target.tries >= most_tries) return;
  target.is_open = true;
  // Most are checks that a size is positive, which no case fails.
  const bool is_a_guard =
      std::min(std::fabs(target.nearest.left), std::fabs(target.nearest.right)) <= 1 &&
      (target.nearest.outcomes & Comparison::equal) != 0;
  open_.emplace(target.doubt + target.tries + (is_a_guard ? 3 : 0), opened_++,
                target.nearest.place);
}

std::optional<Case> Guide::affordable(Case test, unsigned kept_extents, const Context& context) {
  test.is_sampled = false;
  const auto cost = [&] { return is_valid(test) ? context.ledger.cost_of(test) : 0; };
  for (std::size_t axis = 0; axis < test.shape.size() && cost() > cheap_case; ++axis) {
    if ((kept_extents >> axis & 1U) == 0 && test.shape[axis] > 2)
      test = with_extent_near(test, axis, 2);
  }
  if (cost() > (context.can_sample ? dearest_run_whole : dearest_case)) {
    if (!context.can_sample) return std::nullopt;
    test.is_sampled = true;
    test.replays = 0;
  }
  if (!is_runnable(test, context.subject) ||
      !tried_.insert(std::hash<std::string>{}(to_line(test))).second)
    return std::nullopt;
  return test;
}

std::optional<Case> Guide::aim(const Context& context) {
  if (!next_aims_.empty()) {
    Case test = std::move(next_aims_.front());
    next_aims_.pop_front();
    return affordable(std::move(test), ~0U, context);
  }
  Target& target = targets_.at(std::get<2>(open_.extract(open_.begin()).value()));
  target.is_open = false;
  for (const Aim& aim : aims_for(*target.witness, target.nearest, wanted_of(target.nearest))) {
    // Likelier aims at other comparisons come first.
    if (aim.doubt > target.doubt) {
      target.doubt = aim.doubt;
      open(target);
      return std::nullopt;
    }
    // Other extents may have led to the comparison, so a later try keeps them.
    Case moved = aimed(*target.witness, aim);
    const unsigned kept =
        aim.extents != 0 && target.tries % 2 == 1 ? ~0U : extents_needed_by(aim, moved);
    if (auto test = affordable(std::move(moved), kept, context)) {
      ++target.tries;
      open(target);
      return test;
    }
  }
  ++target.tries;
  return std::nullopt;
}

std::optional<Case> Guide::spoil(const Context& context) {
  constexpr std::size_t ways = misuse_names.size() - 1;
  // Twice, since a misuse may not apply to the case that it gets.
  if (spoiled_ == 2 * ways) return std::nullopt;
  Case test = *context.draw.one_of(useful_);
  // Few misuses apply to less than two elements.
  if (resolve(test).count < 2 || context.ledger.cost_of(test) > cheap_case) return std::nullopt;
  test.misuse = static_cast<Misuse>(1 + spoiled_++ % ways);
  return affordable(std::move(test), ~0U, context);
}

std::optional<Case> Guide::vary(const Context& context) {
  Draw& draw = context.draw;
  Shared parent;
  if (has_follow_ups()) {
    parent = std::move(follow_ups_.front());
    follow_ups_.pop_front();
  } else {
    // Later ones are the rarer.
    const std::vector<Shared>& among = !hits_.empty() && draw.percent(50) ? hits_ : useful_;
    const Index count = std::ssize(among);
    const Shared& one = among[std::max(draw.below(count), draw.below(count))];
    const Shared& other = draw.one_of(among);
    parent = context.ledger.cost_of(*one) > cheap_case + 4 * context.ledger.cost_of(*other) ? other
                                                                                            : one;
  }
  const Case& donor = *draw.one_of(hits_.empty() ? useful_ : hits_);
  return affordable(variation_of(draw, *parent, donor, context.claim), ~0U, context);
}

}  // namespace assay::properties
