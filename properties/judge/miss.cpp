#include "properties/judge/miss.hpp"

#include <fmt/format.h>

#include "properties/case/line.hpp"

namespace assay::properties {

using reference::Interval;

std::string Miss::text(DType dtype) const {
  if (std::isinf(ulps)) return "one of got and want is not finite";
  if (ulps == 0) return "only the sign of zero is wrong";
  const double whole = std::ceil(ulps);
  return fmt::format(
      "{}{} past the bound",
      whole < 1e5 ? fmt::to_string(static_cast<Index>(whole)) : fmt::format("about {:.1e}", whole),
      !is_float(dtype) ? ""
      : whole == 1     ? " ulp"
                       : " ulps");
}

Miss miss_of(const Interval& allowed, Real got, DType dtype, bool has_finite_inputs) {
  const Real nearest = got < allowed.low ? allowed.low : allowed.high;
  if (!std::isfinite(got) || !std::isfinite(nearest)) {
    const bool is_from_nowhere =
        has_finite_inputs && std::isfinite(allowed.ideal) && !std::isfinite(got);
    return {is_from_nowhere ? Severity::non_finite : Severity::gross, INFINITY};
  }
  const Real distance = std::fabs(got - nearest);
  if (!is_float(dtype)) return {Severity::gross, static_cast<double>(distance)};
  // Half of its digits are right, or it is a subnormal that was flushed.
  const bool is_slight = distance <= std::max(std::sqrt(unit_roundoff(dtype)) * std::fabs(nearest),
                                              smallest_normal(dtype));
  return {is_slight ? Severity::slight : Severity::gross,
          static_cast<double>(distance / ulp_at(dtype, nearest))};
}

double share_used(const Interval& allowed, Real got) {
  if (!allowed.contains(got)) return 2;
  const Real room = (got > allowed.ideal ? allowed.high : allowed.low) - allowed.ideal;
  const Real share = got == allowed.ideal ? 0 : (got - allowed.ideal) / room;
  return std::isfinite(share) && std::isfinite(room) ? static_cast<double>(share) : -1;
}

double relative_error(const Interval& allowed, Real got) {
  const Real error = std::fabs(got - allowed.ideal) / (std::fabs(got) + std::fabs(allowed.ideal));
  return std::isnan(error) ? 1 : static_cast<double>(error);
}

std::string describe_index(std::string_view name, const Shape& shape, Index logical) {
  if (shape.size() < 2) return fmt::format("{}[{}]", name, logical);
  Shape coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; logical /= shape[axis])
    coordinates[axis] = logical % shape[axis];
  return fmt::format("{}[{}]", name, fmt::join(coordinates, ","));
}

std::string describe_element(std::string_view name, const Shape& shape, Index logical, DType dtype,
                             Real got, const Interval& allowed) {
  const std::string bound =
      allowed.is_exact()
          ? "exact"
          : fmt::format("[{}, {}]{}", number_text(allowed.low, dtype),
                        number_text(allowed.high, dtype), allowed.allows_nan ? " or nan" : "");
  return fmt::format("{}: got {}, want {}, bound {}", describe_index(name, shape, logical),
                     number_text(got, dtype), number_text(allowed.ideal, dtype), bound);
}

void note_input(std::string_view name, const Input& input, const fixtures::Pattern& pattern,
                std::vector<std::string>& notes) {
  const Index count = input.stored.count();
  if (count == 0 || count > shown_outputs) return;
  std::string& note = notes.emplace_back(fmt::format("{} =", name));
  for (Index index = 0; index < count; ++index)
    note += " " + number_text(decode(input.dtype, pattern.at(index)), input.dtype);
}

}  // namespace assay::properties
