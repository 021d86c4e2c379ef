#include "properties/contract/declaration.hpp"

#include <fmt/core.h>

#include <bit>

#include "fixtures/system/errors.hpp"
#include "reference/catalogue/expression.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;
using reference::Fold;
using reference::Interval;
using reference::Operation;

// The whole of a row passes through the user's function, in double.
constexpr Index most_host_reference_elements = Index{1} << 24;

void require(bool holds, const char* cause) {
  if (!holds) throw std::invalid_argument(cause);
}

reference::RowReference rows_by(const AssayDefinition& given) {
  return [given](const reference::Rows& rows) {
    const std::array inputs{rows[0].data(), rows[1].data(), rows[2].data()};
    std::vector<double> want(given.form == ASSAY_ROWS ? rows[0].size() : 1, NAN);
    std::vector<double> error(want.size());
    given.reference(given.context, inputs.data(), std::ssize(rows[0]), want.data(), error.data());
    std::vector<Interval> allowed;
    allowed.reserve(want.size());
    for (std::size_t each = 0; each < want.size(); ++each) {
      allowed.push_back(std::isfinite(want[each]) && error[each] > 0
                            ? Interval::around(want[each], error[each])
                            : Interval::exactly(want[each]));
    }
    return allowed;
  };
}

void define(const Definition& definition, const AssayDefinition* given) {
  Operation op{definition.op, definition.inputs, reference::DTypeSet::every(), nullptr};
  op.formula =
      definition.expression.empty() ? "a host reference" : std::string_view(definition.expression);
  if (!definition.expression.empty()) {
    reference::Expression expression = reference::parse_expression(definition.expression);
    op.element = std::move(expression.element);
    op.fold = expression.fold;
    op.inputs = expression.inputs;
  } else if (definition.form != ASSAY_MAP) {
    op.fold = definition.form == ASSAY_ROWS ? Fold::softmax : Fold::by_host;
    if (given != nullptr) op.rows = rows_by(*given);
  } else if (given != nullptr) {
    op.element = [rows = rows_by(*given)](const reference::Arithmetic&,
                                          const reference::Arguments& x) {
      const auto row = [&](int input) { return std::vector{static_cast<double>(x[input])}; };
      return rows({row(0), row(1), row(2)})[0];
    };
  }
  reference::define_operation(std::move(op));
}

void read_definition(const AssayClaim& claim, Declaration& declaration) {
  const AssayDefinition& given = *claim.definition;
  const Definition definition{claim.op, given.expression != nullptr ? given.expression : "",
                              given.form, given.input_count};
  if (definition.expression.empty()) {
    require(given.reference != nullptr, "it has neither an expression nor a reference");
    require(given.form >= ASSAY_MAP && given.form <= ASSAY_ROWS, "its form is unknown");
    require(given.input_count >= 1 && given.input_count <= max_inputs,
            "it must have 1 to 3 inputs");
  }
  for (const Definition& earlier : declaration.definitions) {
    if (earlier.op != definition.op) continue;
    require(earlier.expression == definition.expression && earlier.form == definition.form,
            "it is defined in two ways");
    return;
  }
  require(!definition.op.empty() &&
              definition.op.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
                  std::string::npos,
          "a name has only lower-case letters, digits and underscores");
  define(definition, &given);
  declaration.definitions.push_back(definition);
}

Claim read_claim(const AssayClaim& given) {
  const Operation* const op = reference::find_operation(given.op);
  require(op != nullptr,
          "`assay list` has no such operation; give it an expression or a reference");
  require(given.dtype >= 0 && given.dtype <= ASSAY_BOOL && given.output_dtype >= -1 &&
              given.output_dtype <= ASSAY_BOOL,
          "a dtype is unknown");
  const auto dtype = static_cast<DType>(given.dtype);
  Claim claim{
      given.op, dtype,
      given.output_dtype < 0 ? op->default_output(dtype) : static_cast<DType>(given.output_dtype),
      given.contract};
  if (!op->dtypes.has(dtype) || !op->allows_output(dtype, claim.output)) {
    throw std::invalid_argument(fmt::format("the operation does not go from {} to {}",
                                            name_of(dtype), name_of(claim.output)));
  }
  AssayContract& contract = claim.contract;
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
  if (given.definition != nullptr && given.definition->expression != nullptr) {
    require(is_float(dtype) && is_float(claim.output),
            "an expression is for floats; give integers a reference");
  }
  contract.allows |= signalling_nan_may_win;
  if (contract.max_elements == 0) contract.max_elements = INT32_MAX;
  if (given.definition != nullptr && given.definition->expression == nullptr) {
    contract.max_elements = std::min(contract.max_elements, most_host_reference_elements);
  }
  if (std::isinf(contract.max_magnitude)) contract.max_magnitude = 0;
  return claim;
}

}  // namespace

Declaration read_declaration(const AssaySubject& subject) {
  Declaration declaration{subject.name != nullptr ? subject.name : "", "", {}, {}};
  if (subject.version < 2) return declaration;
  if (subject.release != nullptr) declaration.release = subject.release;
  if (subject.claim == nullptr) return declaration;
  for (std::int32_t index = 0; const AssayClaim* const given = subject.claim(index); ++index) {
    try {
      require(given->op != nullptr, "it names no operation");
      if (given->definition != nullptr) read_definition(*given, declaration);
      const Claim claim = read_claim(*given);
      require(find_claim(declaration.claims, claim.op, claim.dtype, claim.output) == nullptr,
              "it is claimed twice for one dtype");
      declaration.claims.push_back(claim);
    } catch (const std::invalid_argument& error) {
      throw BadInput(fmt::format("subject '{}', operation '{}': {}", declaration.name,
                                 given->op != nullptr ? given->op : "", error.what()));
    }
  }
  if (declaration.claims.empty())
    throw BadInput(fmt::format("subject '{}' claims no operation", declaration.name));
  return declaration;
}

void adopt_definitions(const Declaration& declaration) {
  for (const Definition& definition : declaration.definitions) define(definition, nullptr);
}

bool compiles_on_demand(const std::vector<Claim>& claims) {
  return std::any_of(claims.begin(), claims.end(), [](const Claim& claim) {
    return (claim.contract.takes & ASSAY_COMPILES_ON_DEMAND) != 0;
  });
}

const Claim* find_claim(const std::vector<Claim>& claims, std::string_view op, DType dtype,
                        DType output) {
  const auto found = std::find_if(claims.begin(), claims.end(), [&](const Claim& claim) {
    return claim.dtype == dtype && claim.output == output && claim.op == op;
  });
  return found != claims.end() ? &*found : nullptr;
}

}  // namespace assay::properties
