#include "properties/case/dimensions.hpp"

#include <bit>

namespace assay::properties {

ExtentSearch::ExtentSearch(const reference::Signature& signature, Shape extents, unsigned known,
                           std::size_t dimension)
    : extents_(std::move(extents)), dimension_(dimension) {
  const unsigned own = 1U << dimension;
  for (const reference::Formula& constraint : signature.constraints) {
    if ((constraint.uses() & own) == 0 || (constraint.uses() & ~(known | own)) != 0) continue;
    constraints_.push_back(&constraint);
    for (const Index part : constraint.parts_at(extents_, known & ~own)) {
      if (part > 0 && part <= Index{1} << 40) mentioned_.push_back(part);
    }
  }
}

bool ExtentSearch::allows(Index extent) {
  extents_[dimension_] = extent;
  return std::ranges::all_of(constraints_,
                             [&](const reference::Formula* each) { return each->holds(extents_); });
}

std::optional<Index> ExtentSearch::nearest(Index target, Index least, Index most) {
  constexpr Index neighbourhood = 64;
  const auto is_possible = [&](Index extent) {
    return extent >= least && extent <= most && allows(extent);
  };
  for (Index distance = 0; distance <= neighbourhood; ++distance) {
    for (const Index extent : {target - distance, target + distance}) {
      if (is_possible(extent)) return extent;
    }
  }
  const auto power = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(target)));
  Shape far{1, power, 2 * power};
  for (const Index number : mentioned_) {
    const Index multiple = target / number * number;
    far.insert(far.end(), {number - 1, number, number + 1, multiple, multiple + number,
                           multiple + 1, multiple + number - 1});
    for (const Index other : mentioned_)
      far.insert(far.end(), {number / other, (number / other + 1) * other, number / other * other});
  }
  std::ranges::stable_sort(far, {}, [&](Index extent) { return std::abs(extent - target); });
  const auto found = std::ranges::find_if(far, is_possible);
  return found != far.end() ? std::optional(*found) : std::nullopt;
}

std::optional<Shape> with_smaller_dimension(const Case& test, std::size_t dimension, Index target) {
  const reference::Signature& signature = *test.op->signature;
  const std::size_t named = signature.dimensions.size();
  Shape extents = test.shape;
  extents[dimension] = target;
  const auto keeps_to_all = [&] {
    return std::ranges::all_of(signature.constraints,
                               [&](const auto& each) { return each.holds(extents); });
  };
  if (dimension >= named || keeps_to_all()) return extents;
  for (std::size_t other = 0; other < named; ++other) {
    const Index before = extents[other];
    if (other == dimension) continue;
    extents[other] =
        ExtentSearch(signature, extents, ~0U, other).nearest(before, 1, before).value_or(before);
    if (keeps_to_all()) return extents;
    extents[other] = before;
  }
  const auto nearest = ExtentSearch(signature, extents, ~0U, dimension)
                           .nearest(target, std::min<Index>(target, 1), test.shape[dimension] - 1);
  if (nearest) extents[dimension] = *nearest;
  return nearest ? std::optional(extents) : std::nullopt;
}

}  // namespace assay::properties
