// Which cases lie inside a subject's claims.
#pragma once

#include "properties/contract/declaration.hpp"

namespace assay::properties {

// For a subject that makes no claims.
inline constexpr AssayContract whole_contract{.takes = ~0U, .max_elements = INT64_MAX};

// Why the case is unsupported, or nothing.
std::optional<std::string> objection_to(const Case& test, const std::vector<Claim>& claims);
// For a case with no objection.
const AssayContract& contract_for(const Case& test, const std::vector<Claim>& claims);

// Takes from a generated case what the subject does not claim. The result may still be invalid or
// unsupported.
Case fitted_to(const std::vector<Claim>& claims, Case test);

}  // namespace assay::properties
