// The claims that stand in for those of a module that states none.
#pragma once

#include "properties/contract/declaration.hpp"

namespace assay::properties {

// Every call, with the results of docs/library.md.
inline constexpr AssayContract whole_contract{
    .takes = (2 * ASSAY_SIGNALLING_NANS - 1) & ~ASSAY_COMPILES_ON_DEMAND,
    .max_elements = INT64_MAX};

Declaration offers_to(std::string subject);

}  // namespace assay::properties
