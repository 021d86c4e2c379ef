// Running the reference of a signature.
#pragma once

#include "fixtures/buffers/pattern.hpp"
#include "properties/contract/declaration.hpp"
#include "properties/contract/precision.hpp"
#include "properties/judge/guarded_call.hpp"

namespace assay::properties {

inline constexpr const char* too_large_for_a_reference =
    "its reference takes up to 2^22 elements in an operand, and cannot be cut into parts";

// A reference that is at fault gives no verdict.
struct BrokenReference {
  std::string cause;
};

struct Evaluated {
  // For each operand; empty if it is no output.
  std::vector<std::vector<reference::Interval>> allowed;
  // The reference looked at `got`, so the result holds for no other run.
  bool depends_on_outputs = false;
};

// For a reference that is run with no kernel.
std::vector<fixtures::Pattern> patterns_for(const Case& test, const Problem& problem);
OperandBits zeros_for(const Problem& problem);

// Throws BrokenReference, and Unsupported where rounding would decide the reference's path.
Evaluated evaluate(const Claim& claim, const PrecisionWords& words, const Case& test,
                   const Problem& problem, const std::vector<fixtures::Pattern>& inputs,
                   const OperandBits& got);

}  // namespace assay::properties
