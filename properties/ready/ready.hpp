// The signatures of common kernels, with their references, so that a claim needs only the launch.
#pragma once

#include <span>

#include "assay/arrays.hpp"

namespace assay::properties {

struct ReadySignature {
  std::string_view name;
  const char* signature;
  // It also serves a signature with the same names that has other dtypes, ranges or layouts, or
  // that leaves out an optional operand.
  void (*reference)(const Arrays& arrays);
  const char* constraints = "";
  const char* precision = "";
};

std::span<const ReadySignature> ready_signatures();
// Throws std::invalid_argument with the choices.
const ReadySignature& ready_signature(std::string_view name);

}  // namespace assay::properties
