// The smallest change to a contract that would allow a wrong output.
#pragma once

#include <functional>

#include "assay/subject.h"
#include "properties/judge/miss.hpp"

namespace assay::properties {

// Such as "ulps = 2". Nothing if it would take more than a few dozen ulps.
std::optional<std::string> change_that_allows(
    const AssayContract& contract, const Miss& miss,
    const std::function<bool(const AssayContract&)>& allows_it);

// Without what loosens a value. Nothing if there is no such thing in it.
std::optional<AssayContract> without_allowances(AssayContract contract);

}  // namespace assay::properties
