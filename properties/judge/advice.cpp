#include "properties/judge/advice.hpp"

#include <fmt/core.h>

namespace assay::properties {
namespace {

using Test = std::function<bool(const AssayContract&)>;

constexpr int most_ulps = 64;
constexpr int most_ulps_of_one = 4;

std::optional<std::string> first_allowance(
    AssayContract contract, const Test& allows_it,
    std::initializer_list<std::pair<unsigned, const char*>> allowances) {
  const unsigned given = contract.allows;
  for (const auto& [bit, name] : allowances) {
    contract.allows = given | bit;
    if (contract.allows != given && allows_it(contract)) return fmt::format("{} in allows", name);
  }
  return std::nullopt;
}

std::optional<std::string> least_count(AssayContract contract, const Test& allows_it,
                                       int AssayContract::*field, const char* name, int most) {
  int too_few = contract.*field;
  int enough = contract.*field = too_few + most;
  if (!allows_it(contract)) return std::nullopt;
  while (enough - too_few > 1) {
    contract.*field = (too_few + enough) / 2;
    (allows_it(contract) ? enough : too_few) = contract.*field;
  }
  return fmt::format("{} = {}", name, enough);
}

}  // namespace

std::optional<std::string> change_that_allows(const AssayContract& contract, const Miss& miss,
                                              const Test& allows_it) {
  if (auto change = first_allowance(contract, allows_it,
                                    {{ASSAY_EITHER_ZERO, "EITHER_ZERO"},
                                     {ASSAY_ANY_TIE, "ANY_TIE"},
                                     {ASSAY_UNSATURATED_CASTS, "UNSATURATED_CASTS"}}))
    return change;
  AssayContract ignoring = contract;
  ignoring.nan = ASSAY_NAN_IGNORED;
  if (contract.nan == ASSAY_NAN_PROPAGATES && allows_it(ignoring)) return "nan = NAN_IGNORED";
  if (auto change = least_count(contract, allows_it, &AssayContract::ulps, "ulps",
                                miss.severity == Severity::slight ? most_ulps : 1))
    return change;
  if (auto change = first_allowance(contract, allows_it,
                                    {{ASSAY_FLUSHED_SUBNORMALS, "FLUSHED_SUBNORMALS"},
                                     {ASSAY_ERROR_BY_MEAN, "ERROR_BY_MEAN"}}))
    return change;
  if (auto change = least_count(contract, allows_it, &AssayContract::ulps_of_one, "ulps_of_one",
                                most_ulps_of_one))
    return change;
  return first_allowance(contract, allows_it, {{ASSAY_NARROW_ACCUMULATOR, "NARROW_ACCUMULATOR"}});
}

std::optional<AssayContract> without_allowances(AssayContract contract) {
  // These choose among right answers, and lose no accuracy.
  constexpr unsigned harmless =
      ASSAY_VARYING_BITS | ASSAY_EITHER_ZERO | ASSAY_ANY_TIE | ASSAY_UNSATURATED_CASTS;
  if ((contract.allows & ~harmless) == 0 && contract.ulps == 0 && contract.ulps_of_one == 0)
    return std::nullopt;
  contract.allows &= harmless;
  contract.ulps = contract.ulps_of_one = 0;
  return contract;
}

}  // namespace assay::properties
