// What a subject says of itself, as values that can cross from its worker to the command.
#pragma once

#include <string>

#include "assay/subject.h"
#include "properties/case/case.hpp"

namespace assay::properties {

// Added to every claim's `allows`. IEEE 754 lets even pow(x, 0) be NaN for a signalling NaN, though
// the library's is 1.
inline constexpr unsigned signalling_nan_may_win = 1U << 31;

struct Claim {
  std::string op;
  DType dtype;
  DType output;
  AssayContract contract;
};

// An operation of the subject's own.
struct Definition {
  std::string op;
  std::string expression;  // empty where it has a host reference
  int form = ASSAY_MAP;
  int inputs = 1;
};

struct Declaration {
  std::string name;
  std::string release;
  // With none, the subject is offered every call and held to the library's whole contract.
  std::vector<Claim> claims;
  std::vector<Definition> definitions;
};

// Also adds the subject's own operations to the catalogue. Throws BadInput, naming the claim.
Declaration read_declaration(const AssaySubject& subject);
// Adds them in a process that generates and parses cases and judges none.
void adopt_definitions(const Declaration& declaration);

bool compiles_on_demand(const std::vector<Claim>& claims);
const Claim* find_claim(const std::vector<Claim>& claims, std::string_view op, DType dtype,
                        DType output);

}  // namespace assay::properties
