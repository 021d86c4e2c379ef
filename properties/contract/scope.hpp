// Which cases lie inside a subject's claims.
#pragma once

#include "properties/case/problem.hpp"
#include "properties/contract/declaration.hpp"

namespace assay::properties {

// A host reference judges only a sample of a larger case, and takes no longer row.
inline constexpr Index most_host_reference_elements = Index{1} << 24;

// Thrown for a case that the subject, or its reference, does not take.
struct Unsupported {
  std::string reason;
};

// Why the case is unsupported, or nothing.
std::optional<std::string> objection_to(const Case& test, const Problem& problem,
                                        const Declaration& declaration);

// Takes from a generated case what the claim leaves out. The result may still be invalid or
// unsupported.
Case fitted_to(const Claim& claim, Case test);

}  // namespace assay::properties
