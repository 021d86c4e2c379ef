// What a subject's contract adds to the results that the reference allows.
#pragma once

#include "assay/subject.h"
#include "properties/case/problem.hpp"
#include "reference/oracles/reduction.hpp"

namespace assay::properties {

inline bool allows(const AssayContract& contract, unsigned liberty) {
  return (contract.allows & liberty) != 0;
}

// `depth` is the subject's, or 0 for the worst case.
reference::ReductionSetting setting_under(const AssayContract& contract, const Case& test,
                                          const Problem& problem, Index depth);

reference::Interval mapped_under(const AssayContract& contract, const Case& test, DType output,
                                 reference::Arguments x);

// Whether this input lets the result be NaN. IEEE 754 allows that even of pow(x, 0).
bool may_signal(const AssayContract& contract, const Case& test, reference::Bits input);

// By the contract's ulps and its ways with zeros and subnormals.
reference::Interval widened_by(const AssayContract& contract, DType input, DType output,
                               reference::Interval allowed);

}  // namespace assay::properties
