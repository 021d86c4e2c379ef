#include "properties/generate/selection.hpp"

#include <fmt/core.h>

#include "fixtures/system/errors.hpp"

namespace assay::properties {

std::vector<Claim> selected_claims(const Declaration& declaration, const Selection& selection) {
  const auto require = [&](bool is_claimed, std::string_view what, std::string_view where) {
    if (!is_claimed)
      throw fixtures::BadInput(
          fmt::format("subject '{}' does not claim {}{}", declaration.name, what, where));
  };
  for (const std::string& op : selection.operations)
    require(std::ranges::count(declaration.claims, op, &Claim::op) > 0, op, "");
  std::vector<Claim> claims;
  std::ranges::copy_if(declaration.claims, std::back_inserter(claims), [&](const Claim& claim) {
    return allows(selection.operations, claim.op) && allows(selection.dtypes, claim.dtype);
  });
  if (claims.empty())
    throw fixtures::BadInput("none of the selected operations takes a selected dtype");
  for (const std::string& op : selection.operations)
    require(std::ranges::count(claims, op, &Claim::op) > 0, op, " on any selected dtype");
  for (const DType dtype : selection.dtypes)
    require(std::ranges::count(claims, dtype, &Claim::dtype) > 0, name_of(dtype),
            selection.operations.empty() ? "" : " for any selected operation");

  // A signature has no cases of the other families. If it was not asked for, that is no gap.
  const auto has_no_cases = [&](const Claim& claim) {
    return !claim.definition.signature.empty() &&
           std::ranges::none_of(std::array{Family::small, Family::large, Family::huge},
                                [&](Family family) { return allows(selection.families, family); });
  };
  if (selection.operations.empty() && !std::ranges::all_of(claims, has_no_cases))
    std::erase_if(claims, has_no_cases);
  return claims;
}

}  // namespace assay::properties
