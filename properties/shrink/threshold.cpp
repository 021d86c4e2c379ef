#include "properties/shrink/threshold.hpp"

#include "properties/case/dimensions.hpp"
#include "properties/case/signature_case.hpp"
#include "properties/shrink/reshape.hpp"

namespace assay::properties {
namespace {

constexpr Index least_count = 1 << 13;
constexpr Index most_work_tried_whole = 1 << 20;

// At that extent or the nearest below it that a signature allows.
std::optional<Case> cut_to(const Case& test, std::size_t axis, Index extent) {
  if (extent >= test.shape[axis] || extent < 1) return std::nullopt;
  const std::optional<Shape> dimensions =
      test.op->signature ? with_smaller_dimension(test, axis, extent) : std::nullopt;
  if (test.op->signature && !dimensions) return std::nullopt;
  Case cut = dimensions ? with_dimensions(test, *dimensions) : with_extent(test, axis, extent);
  return is_valid(cut) ? std::optional(std::move(cut)) : std::nullopt;
}

}  // namespace

Case at_threshold(Case failing, const Shape& reach,
                  const std::function<bool(const Case&)>& still_fails) {
  const auto adopt = [&](const std::optional<Case>& candidate) {
    const bool fails = candidate && still_fails(*candidate);
    if (fails) failing = *candidate;
    return fails;
  };
  const auto is_large = [&] {
    return failing.want.empty() && resolve(failing).count >= least_count;
  };
  if (!is_large()) return failing;
  if (reach.size() == failing.shape.size()) {
    for (std::size_t axis = 0; axis < reach.size(); ++axis)
      adopt(cut_to(failing, axis, reach[axis]));
  }
  for (std::size_t axis = failing.shape.size(); !failing.op->signature && axis-- > 0 && is_large();)
    adopt(with_axis_merged(failing, axis));
  for (std::size_t axis = 0; axis < failing.shape.size() && is_large(); ++axis) {
    if (adopt(cut_to(failing, axis, 1))) continue;
    Index passing = 1;
    // If one less passes, this is most likely the threshold already.
    if (!adopt(cut_to(failing, axis, failing.shape[axis] - 1))) continue;
    while (failing.shape[axis] - passing > 1) {
      const Index middle = passing + (failing.shape[axis] - passing) / 2;
      const Index before = failing.shape[axis];
      if (!adopt(cut_to(failing, axis, middle)) || failing.shape[axis] == before) passing = middle;
    }
  }
  // A sample shows a lost tail only once it is several blocks long.
  Case whole = failing;
  whole.is_sampled = false;
  const bool fails_whole =
      failing.is_sampled &&
      std::max(work_of(whole), resolve(whole).count) <= most_work_tried_whole && still_fails(whole);
  return fails_whole ? at_threshold(std::move(whole), {}, still_fails) : failing;
}

}  // namespace assay::properties
