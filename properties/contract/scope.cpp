#include "properties/contract/scope.hpp"

#include <fmt/core.h>

#include "properties/case/traits.hpp"

namespace assay::properties {
namespace {

DType output_of(const Case& test) {
  return test.out_dtype.value_or(test.op->default_output(test.dtype));
}

bool takes(const AssayContract& contract, unsigned any_of) {
  return (contract.takes & any_of) != 0;
}

bool takes_axes(const AssayContract& contract, const Case& test, const Problem& problem) {
  const std::size_t rank = problem.shape.size();
  const std::size_t reduced = problem.reduced.count();
  if (test.op->is_elementwise() || reduced == rank) return true;
  if (reduced != 1) return takes(contract, reduced == 0 ? ASSAY_NO_AXES : ASSAY_MANY_AXES);
  const bool is_last = problem.reduced[rank - 1];
  return takes(contract, ASSAY_ONE_AXIS | ASSAY_MANY_AXES) ||
         (is_last && (takes(contract, ASSAY_LAST_AXIS) || !test.op->removes_axes()));
}

const char* objection_to_call(const AssayContract& contract, const Case& test) {
  const Problem problem = resolve(test);
  const Traits traits = layout_traits(test, problem);
  constexpr std::tuple<Trait, unsigned, const char*> needs[] = {
      {Trait::misuse, ASSAY_INVALID_CALLS, "invalid calls"},
      {Trait::atomic, ASSAY_ATOMIC_COMBINE, "combine=atomic"},
      {Trait::broadcast, ASSAY_BROADCASTING, "broadcasting"},
      {Trait::negative_stride, ASSAY_NEGATIVE_STRIDES, "negative strides"},
      {Trait::strided_input, ASSAY_STRIDED_INPUTS, "strided inputs"},
      {Trait::strided_output, ASSAY_STRIDED_OUTPUT, "a strided output"},
      {Trait::in_place, ASSAY_IN_PLACE, "an output that is an input"}};
  for (const auto& [trait, flag, text] : needs) {
    if (traits.has(trait) && !takes(contract, flag)) return text;
  }
  // Most libraries refuse it even when there is no output to write.
  if (test.op->needs_an_element() && problem.reduced_count == 0 &&
      !takes(contract, ASSAY_INVALID_CALLS))
    return "a choice among no elements";
  if (!takes_axes(contract, test, problem)) return "these axes";
  if (test.correction != 0 && !takes(contract, ASSAY_CORRECTION)) return "a correction";
  if (traits.has(Trait::empty) && contract.empty == ASSAY_EMPTY_UNSUPPORTED) return "empty tensors";
  std::vector layouts{problem.output};
  for (const Input& input : problem.inputs) layouts.push_back(input.layout);
  for (const fixtures::Layout& layout : layouts) {
    if (std::max({problem.count, layout.count(), layout.span()}) > contract.max_elements)
      return "so large a count or span";
    if (contract.alignment != 0 &&
        layout.offset % 256 * layout.element_size % contract.alignment != 0)
      return "this alignment";
  }
  return nullptr;
}

const char* objection_to_values(const AssayContract& contract, const Case& test) {
  // Whether each term of a reduction was flushed cannot be told from its result.
  const bool lacks_subnormals = (contract.allows & ASSAY_FLUSHED_SUBNORMALS) != 0 &&
                                !test.op->is_elementwise() && is_flushed(test.dtype);
  if (contract.nan != ASSAY_NAN_UNSUPPORTED && contract.max_magnitude == 0 && !lacks_subnormals)
    return nullptr;
  const Traits traits = traits_of(test);
  if (contract.nan == ASSAY_NAN_UNSUPPORTED && traits.has(Trait::nan)) return "NaN";
  if (contract.max_magnitude != 0 && traits.largest_magnitude > contract.max_magnitude)
    return "such large values";
  return lacks_subnormals && traits.has(Trait::subnormal) ? "subnormal terms" : nullptr;
}

void fit_strides(const AssayContract& contract, unsigned needed, TensorSpec& spec) {
  if (!takes(contract, needed)) spec.strides.reset();
  if (!spec.strides) return;
  if (!takes(contract, ASSAY_NEGATIVE_STRIDES)) {
    for (Index& stride : *spec.strides) stride = std::abs(stride);
  }
  if (!takes(contract, ASSAY_BROADCASTING) &&
      std::count(spec.strides->begin(), spec.strides->end(), 0) > 0)
    spec.strides.reset();
}

void fit_layouts(const AssayContract& contract, Case& test) {
  const auto align = [&](TensorSpec& spec, DType dtype) {
    spec.offset *= std::max(contract.alignment / size_of(dtype), 1);
  };
  for (int input = 0; input < test.op->inputs; ++input) {
    TensorSpec& spec = test.inputs[input];
    if (spec.shape && !takes(contract, ASSAY_BROADCASTING))
      spec = {.offset = spec.offset, .values = spec.values};
    fit_strides(contract, ASSAY_STRIDED_INPUTS, spec);
    align(spec, test.op->input_dtype(test.dtype, input));
  }
  fit_strides(contract, ASSAY_STRIDED_OUTPUT, test.out);
  align(test.out, output_of(test));
  if (!takes(contract, ASSAY_IN_PLACE)) test.out_alias.reset();
}

}  // namespace

std::optional<std::string> objection_to(const Case& test, const std::vector<Claim>& claims) {
  const Claim* const claim = find_claim(claims, test.op->name, test.dtype, output_of(test));
  if (claim == nullptr) {
    if (claims.empty() && test.op->library_writes(test.dtype, output_of(test))) return std::nullopt;
    return fmt::format("it does not claim {} from {} to {}", test.op->name, name_of(test.dtype),
                       name_of(output_of(test)));
  }
  const char* objection = objection_to_call(claim->contract, test);
  if (objection == nullptr) objection = objection_to_values(claim->contract, test);
  if (objection == nullptr) return std::nullopt;
  return fmt::format("it does not claim {}", objection);
}

const AssayContract& contract_for(const Case& test, const std::vector<Claim>& claims) {
  const Claim* const claim = find_claim(claims, test.op->name, test.dtype, output_of(test));
  return claim != nullptr ? claim->contract : whole_contract;
}

Case fitted_to(const std::vector<Claim>& claims, Case test) {
  std::vector<const Claim*> choices;
  for (const Claim& claim : claims) {
    if (claim.dtype == test.dtype && claim.op == test.op->name) choices.push_back(&claim);
  }
  if (choices.empty()) return test;
  const Claim& claim = *choices[test.seed % choices.size()];
  const AssayContract& contract = claim.contract;
  test.out_dtype = claim.output;
  if (claim.output == test.op->default_output(test.dtype)) test.out_dtype.reset();
  test.limits = {.sms = test.limits.sms};
  if (!takes(contract, ASSAY_ATOMIC_COMBINE)) test.atomic = false;
  if (!takes(contract, ASSAY_CORRECTION)) test.correction = 0;
  if (!takes(contract, ASSAY_INVALID_CALLS)) test.misuse = Misuse::none;
  fit_layouts(contract, test);
  if (!is_valid(test)) return test;
  if (!takes_axes(contract, test, resolve(test))) {
    test.axes = Shape{std::ssize(test.shape) - 1};
    test.out.strides.reset();
    if (!takes_axes(contract, test, resolve(test))) test.axes.reset();
  }
  if (objection_to_values(contract, test) != nullptr) {
    for (TensorSpec& spec : test.inputs) {
      spec.values = {};
      spec.set.clear();
    }
  }
  return test;
}

}  // namespace assay::properties
