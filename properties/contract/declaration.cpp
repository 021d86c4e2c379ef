#include "properties/contract/declaration.hpp"

#include <fmt/core.h>

#include <bit>
#include <map>

#include "fixtures/system/errors.hpp"
#include "properties/contract/host_reference.hpp"
#include "properties/contract/offers.hpp"
#include "properties/contract/signature_claim.hpp"
#include "reference/catalogue/expression.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;
using reference::Fold;
using reference::Operation;

void require(bool holds, const char* cause) {
  if (!holds) throw std::invalid_argument(cause);
}

// `rows` may be null where no case will be judged.
Operation operation_of(const std::string& name, const Definition& definition,
                       reference::RowReference rows) {
  Operation op{name, definition.inputs, reference::every_dtype, nullptr};
  op.has_host_reference = definition.expression.empty();
  op.formula = definition.expression.empty() ? "a host reference" : definition.expression;
  if (!definition.expression.empty()) {
    reference::Expression expression = reference::parse_expression(definition.expression);
    op.element = std::move(expression.element);
    op.fold = expression.fold;
    op.inputs = expression.inputs;
  } else if (definition.form != ASSAY_MAP) {
    op.fold = definition.form == ASSAY_ROWS ? Fold::softmax : Fold::by_host;
    op.rows = std::move(rows);
  } else {
    op.element = [rows = std::move(rows)](const reference::Arithmetic&,
                                          const reference::Arguments& x) {
      return rows({{{x[0]}, {x[1]}, {x[2]}}})[0];
    };
  }
  return op;
}

// Lifts what an older module says to today's structs.
AssayDefinition definition_in(const AssayClaim& claim, std::uint32_t version) {
  const AssayDefinition& given = *claim.definition;
  return {given.expression,
          given.form,
          given.input_count,
          given.reference,
          given.context,
          version >= 3 && given.reference == nullptr ? given.exact_reference : nullptr};
}

void check_name(std::string_view name) {
  require(!name.empty() &&
              name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos,
          "a name has only lower-case letters, digits and underscores");
}

Definition read_definition(std::string_view name, const AssayDefinition& given) {
  check_name(name);
  if (given.expression != nullptr && *given.expression != '\0')
    return {given.expression, ASSAY_MAP, reference::parse_expression(given.expression).inputs};
  require(given.reference != nullptr || given.exact_reference != nullptr,
          "it has neither an expression nor a reference");
  require(given.form >= ASSAY_MAP && given.form <= ASSAY_ROWS, "its form is unknown");
  require(given.input_count >= 1 && given.input_count <= max_inputs, "it must have 1 to 3 inputs");
  return {"", given.form, given.input_count};
}

AssayContract read_contract(AssayContract contract, std::uint32_t version) {
  require(
      contract.alignment == 0 || (contract.alignment <= 256 &&
                                  std::has_single_bit(static_cast<unsigned>(contract.alignment))),
      "its alignment is no power of two up to 256");
  require(contract.ulps >= 0 && contract.ulps_of_one >= 0 && contract.max_elements >= 0 &&
              contract.max_magnitude >= 0,
          "its contract has a negative limit");
  require(contract.nan >= 0 && contract.nan <= ASSAY_NAN_UNSUPPORTED && contract.empty >= 0 &&
              contract.empty <= ASSAY_EMPTY_UNSUPPORTED,
          "its nan or empty is unknown");
  if (version < 3) {
    contract.takes &= ASSAY_PLANS - 1;
    contract.allows &= ASSAY_ANY_TIE - 1;
  }
  if (contract.max_elements == 0) contract.max_elements = INT32_MAX;
  if (std::isinf(contract.max_magnitude)) contract.max_magnitude = 0;
  return contract;
}

// `definition` is null for a claim of a built-in operation.
void add_claim(const AssayClaim& given, const AssayDefinition* definition, std::uint32_t version,
               Declaration& declaration) {
  // Some built-in operations also take the 8-bit floats.
  const auto dtypes = definition == nullptr ? ASSAY_E5M2 + 1 : std::ssize(reference::basic_dtypes);
  require(given.dtype >= 0 && given.dtype < dtypes && given.output_dtype >= -1 &&
              given.output_dtype < dtypes,
          "a dtype is unknown, or is only for signatures");
  const auto dtype = static_cast<DType>(given.dtype);
  Claim claim{given.op, dtype, dtype, read_contract(given.contract, version)};
  if (definition != nullptr) claim.definition = read_definition(claim.op, *definition);
  const reference::SharedOperation op =
      definition != nullptr
          ? std::make_shared<Operation>(operation_of(claim.op, claim.definition, nullptr))
          : reference::Catalogue().find(claim.op);
  require(op != nullptr,
          "`assay list` has no such operation; give it an expression or a reference");
  claim.output =
      given.output_dtype < 0 ? op->default_output(dtype) : static_cast<DType>(given.output_dtype);
  require(declaration.find_claim(claim.op, dtype, claim.output) == nullptr,
          "it is claimed twice for one dtype");

  if (definition == nullptr) {
    if (!op->dtypes.has(dtype) || !op->allows_output(dtype, claim.output)) {
      throw std::invalid_argument(fmt::format("the operation does not go from {} to {}",
                                              name_of(dtype), name_of(claim.output)));
    }
  } else {
    if (!claim.definition.expression.empty() && given.definition != nullptr) {
      require(is_float(dtype) && is_float(claim.output),
              "an expression is for floats; give integers a reference");
    }
    declaration.catalogue.define(
        operation_of(claim.op, claim.definition, rows_by(*definition, dtype, claim.output)), dtype,
        claim.output);
  }
  declaration.claims.push_back(std::move(claim));
}

bool has_signature(const AssayClaim& claim, std::uint32_t version) {
  return version >= 3 && claim.definition != nullptr && claim.definition->signature != nullptr;
}

void add_signature_claim(const AssayClaim& given, std::uint32_t version, Declaration& declaration) {
  check_name(given.op);
  Claim claim = signature_claim(given, read_contract(given.contract, version));
  if (given.contract.max_elements == 0) claim.contract.max_elements = max_elements;
  require(std::ranges::none_of(declaration.claims,
                               [&](const Claim& other) {
                                 return other.op == claim.op && other.dtype == claim.dtype;
                               }),
          "it is claimed twice for one dtype; give each kernel a name of its own");
  declaration.catalogue.define(signature_operation(claim), claim.dtype, claim.output);
  declaration.claims.push_back(std::move(claim));
}

}  // namespace

std::string Claim::name() const { return claim_name(op, dtype, output); }

std::string claim_name(std::string_view op, DType dtype, DType output) {
  return fmt::format("{} {}{}", op, name_of(dtype),
                     output == dtype ? "" : fmt::format(">{}", name_of(output)));
}

const Claim* Declaration::find_claim(std::string_view op, DType dtype, DType output) const {
  const auto found = std::ranges::find_if(claims, [&](const Claim& claim) {
    return claim.dtype == dtype && claim.output == output && claim.op == op;
  });
  return found != claims.end() ? &*found : nullptr;
}

const Claim* Declaration::claim_for(const Case& test) const {
  return find_claim(test.op->name, test.dtype, test.output_dtype());
}

bool Declaration::any_claim_takes(unsigned ability) const {
  return std::ranges::any_of(claims, [&](const Claim& claim) { return claim.takes(ability); });
}

bool Declaration::every_claim_takes(unsigned ability) const {
  return std::ranges::all_of(claims, [&](const Claim& claim) { return claim.takes(ability); });
}

Declaration read_declaration(const AssaySubject& subject) {
  const std::string name = subject.name != nullptr ? subject.name : "";
  const bool states_claims = subject.version >= 2 && subject.claim != nullptr;
  Declaration declaration = states_claims ? Declaration{name, "", {}} : offers_to(name);
  if (subject.version >= 2 && subject.release != nullptr) declaration.release = subject.release;
  if (!states_claims) return declaration;

  // A name's first definition also serves the claims that give none, wherever they stand.
  std::map<std::string, AssayDefinition> first_definitions;
  for (std::int32_t index = 0; const AssayClaim* const given = subject.claim(index); ++index) {
    if (given->op != nullptr && given->definition != nullptr &&
        !has_signature(*given, subject.version))
      first_definitions.emplace(given->op, definition_in(*given, subject.version));
  }
  for (std::int32_t index = 0; const AssayClaim* const given = subject.claim(index); ++index) {
    try {
      require(given->op != nullptr, "it names no operation");
      const bool is_by_signature = has_signature(*given, subject.version);
      require(std::ranges::none_of(declaration.claims,
                                   [&](const Claim& other) {
                                     return other.op == given->op &&
                                            other.definition.signature.empty() == is_by_signature;
                                   }),
              "it is claimed both with a signature and without one");
      if (is_by_signature) {
        add_signature_claim(*given, subject.version, declaration);
        continue;
      }
      const auto first = first_definitions.find(given->op);
      if (first == first_definitions.end()) {
        add_claim(*given, nullptr, subject.version, declaration);
        continue;
      }
      const AssayDefinition definition =
          given->definition != nullptr ? definition_in(*given, subject.version) : first->second;
      add_claim(*given, &definition, subject.version, declaration);
    } catch (const std::invalid_argument& error) {
      throw BadInput(fmt::format("subject '{}', operation '{}': {}", name,
                                 given->op != nullptr ? given->op : "", error.what()));
    }
  }
  if (declaration.claims.empty())
    throw BadInput(fmt::format("subject '{}' claims no operation", name));
  return declaration;
}

reference::Catalogue catalogue_for(const std::vector<Claim>& claims) {
  reference::Catalogue catalogue;
  for (const Claim& claim : claims) {
    if (!claim.definition.signature.empty())
      catalogue.define(signature_operation(claim), claim.dtype, claim.output);
    if (claim.definition.inputs > 0)
      catalogue.define(operation_of(claim.op, claim.definition, nullptr), claim.dtype,
                       claim.output);
  }
  return catalogue;
}

}  // namespace assay::properties
