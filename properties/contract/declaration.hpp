// What a subject says of itself, as values that can cross from its worker to the command.
#pragma once

#include <string>

#include "assay/subject.h"
#include "properties/case/case.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace assay::properties {

// What a subject's own operation means.
struct Definition {
  std::string expression;  // empty where it has a host reference
  int form = ASSAY_MAP;
  int inputs = 0;  // 0 if the claim has no definition, or has a signature
  std::string signature{};
  std::string constraints{};
  std::string precision{};
  std::vector<int> powers{};  // as in a Signature; only the command has them
};

// Returns an AssayResult.
using Evaluator = std::function<std::int32_t(const AssayEvaluation&, AssayMessage&)>;

struct Claim {
  std::string op;
  DType dtype;
  DType output;
  AssayContract contract;
  Definition definition{};
  Evaluator evaluate{};  // a signature's reference, in the process that loaded the subject

  [[nodiscard]] bool takes(unsigned any_of) const { return (contract.takes & any_of) != 0; }
  [[nodiscard]] std::string name() const;
};

// Such as "sum f16" or "sum f16>f32".
std::string claim_name(std::string_view op, DType dtype, DType output);

struct Declaration {
  std::string name;
  std::string release;
  std::vector<Claim> claims;
  // The module stated none, so these are only offers, of which it may decline any.
  bool claims_are_offers = false;
  reference::Catalogue catalogue{};

  [[nodiscard]] const Claim* find_claim(std::string_view op, DType dtype, DType output) const;
  [[nodiscard]] const Claim* claim_for(const Case& test) const;
  [[nodiscard]] bool any_claim_takes(unsigned ability) const;
  [[nodiscard]] bool every_claim_takes(unsigned ability) const;
};

// Throws BadInput, naming the claim.
Declaration read_declaration(const AssaySubject& subject);
// Of a declaration from another process. It serves to generate and parse cases, not to judge them.
reference::Catalogue catalogue_for(const std::vector<Claim>& claims);

}  // namespace assay::properties
