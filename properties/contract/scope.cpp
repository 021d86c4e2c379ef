#include "properties/contract/scope.hpp"

#include <fmt/core.h>

#include "properties/case/traits.hpp"
#include "properties/contract/signature_claim.hpp"

namespace assay::properties {
namespace {

// A case under one claim. Its values are looked at only if the contract asks about them.
class Call {
 public:
  Call(const Claim& claimed, const Case& given, const Problem& resolved)
      : claim(claimed), test(given), problem(resolved), layout(layout_traits(given, resolved)) {}

  [[nodiscard]] const Traits& values() const {
    if (!values_) values_ = traits_of(test, problem);
    return *values_;
  }
  template <class Test>
  [[nodiscard]] bool any_operand(Test holds) const {
    return holds(problem.output) || std::ranges::any_of(problem.inputs, [&](const Input& input) {
             return holds(input.layout);
           });
  }

  const Claim& claim;
  const Case& test;
  const Problem& problem;
  const Traits layout;

 private:
  mutable std::optional<Traits> values_;
};

// One thing that a contract can leave out: how to see it in a case, and how to take it away.
struct Clause {
  const char* text;
  unsigned unless_it_takes;
  bool (*is_in)(const Call& call);
  void (*remove)(const Claim& claim, Case& test) = nullptr;
};

template <Trait Unusual>
bool has(const Call& call) {
  return call.layout.has(Unusual);
}

template <class Edit>
void edit_strides(Case& test, Edit edit) {
  for (TensorSpec& spec : test.inputs) edit(spec.strides);
  edit(test.out.strides);
}

void remove_broadcasting(const Claim& /*claim*/, Case& test) {
  for (TensorSpec& spec : test.inputs) {
    if (spec.shape) spec = {.offset = spec.offset, .values = spec.values};
  }
  edit_strides(test, [](std::optional<Shape>& strides) {
    if (strides && std::ranges::count(*strides, 0) > 0) strides.reset();
  });
}

void remove_signs(const Claim& /*claim*/, Case& test) {
  edit_strides(test, [](std::optional<Shape>& strides) {
    for (std::size_t axis = 0; strides && axis < strides->size(); ++axis)
      (*strides)[axis] = std::abs((*strides)[axis]);
  });
}

bool has_other_axes(const Call& call) {
  const std::size_t rank = call.problem.shape.size();
  const std::size_t reduced = call.problem.reduced.count();
  if (call.test.op->is_elementwise() || reduced == rank) return false;
  if (reduced != 1) return !call.claim.takes(reduced == 0 ? ASSAY_NO_AXES : ASSAY_MANY_AXES);
  const bool takes_last = call.claim.takes(ASSAY_LAST_AXIS) || !call.test.op->removes_axes();
  return !call.claim.takes(ASSAY_ONE_AXIS | ASSAY_MANY_AXES) &&
         !(call.problem.reduced[rank - 1] && takes_last);
}

bool shows(bool (*is_in)(const Call&), const Claim& claim, const Case& test) {
  return is_valid(test) && is_in(Call(claim, test, resolve(test)));
}

// The last axis if it can, and otherwise all.
void remove_other_axes(const Claim& claim, Case& test) {
  if (!shows(has_other_axes, claim, test)) return;
  test.axes = Shape{std::ssize(test.shape) - 1};
  test.out.strides.reset();
  if (shows(has_other_axes, claim, test)) test.axes.reset();
}

bool is_too_large(const Call& call) {
  return call.any_operand([&](const fixtures::Layout& layout) {
    return std::max({call.problem.count, layout.count(), layout.span()}) >
           call.claim.contract.max_elements;
  });
}

bool is_misaligned(const Call& call) {
  const int alignment = call.claim.contract.alignment;
  return alignment != 0 && call.any_operand([&](const fixtures::Layout& layout) {
    return layout.offset % 256 * layout.element_size % alignment != 0;
  });
}

void align(const Claim& claim, Case& test) {
  const auto unit = [&](DType dtype) {
    return std::max(claim.contract.alignment / size_of(dtype), 1);
  };
  for (int input = 0; input < test.op->inputs; ++input)
    test.inputs[input].offset *= unit(test.op->input_dtype(test.dtype, input));
  test.out.offset *= unit(claim.output);
}

bool has_unwanted_nan(const Call& call) {
  return call.claim.contract.nan == ASSAY_NAN_UNSUPPORTED && call.values().has(Trait::nan);
}

bool has_large_values(const Call& call) {
  const double most = call.claim.contract.max_magnitude;
  return most != 0 && call.values().largest_magnitude > most;
}

// Whether each term of a reduction was flushed cannot be told from its result.
bool has_terms_that_flush(const Call& call) {
  return (call.claim.contract.allows & ASSAY_FLUSHED_SUBNORMALS) != 0 &&
         !call.test.op->is_elementwise() && is_flushed(call.test.dtype) &&
         call.values().has(Trait::subnormal);
}

template <bool (*IsIn)(const Call&)>
void remove_values(const Claim& claim, Case& test) {
  if (shows(IsIn, claim, test)) test = with_default_values(test);
}

using C = const Claim&;

// clang-format off
constexpr Clause clauses[] = {
    {"invalid calls", ASSAY_INVALID_CALLS, has<Trait::misuse>, [](C, Case& test) { test.misuse = Misuse::none; }},
    {"combine=atomic", ASSAY_ATOMIC_COMBINE, has<Trait::atomic>, [](C, Case& test) { test.atomic = false; }},
    {"broadcasting", ASSAY_BROADCASTING, has<Trait::broadcast>, remove_broadcasting},
    {"negative strides", ASSAY_NEGATIVE_STRIDES, has<Trait::negative_stride>, remove_signs},
    {"strided inputs", ASSAY_STRIDED_INPUTS, has<Trait::strided_input>,
     [](C, Case& test) { for (TensorSpec& spec : test.inputs) spec.strides.reset(); }},
    {"a strided output", ASSAY_STRIDED_OUTPUT, has<Trait::strided_output>, [](C, Case& test) { test.out.strides.reset(); }},
    {"an output that is an input", ASSAY_IN_PLACE, has<Trait::in_place>, [](C, Case& test) { test.out_alias.reset(); }},
    // Most libraries refuse it even when there is no output to write.
    {"a choice among no elements", ASSAY_INVALID_CALLS,
     [](const Call& call) { return call.test.op->needs_an_element() && call.problem.reduced_count == 0; }},
    {"these axes", 0, has_other_axes, remove_other_axes},
    {"a correction", ASSAY_CORRECTION, [](const Call& call) { return call.test.correction != 0; },
     [](C, Case& test) { test.correction = 0; }},
    {"empty tensors", 0,
     [](const Call& call) { return call.problem.count == 0 && call.claim.contract.empty == ASSAY_EMPTY_UNSUPPORTED; }},
    {"so large a count or span", 0, is_too_large},
    {"a row of over 2^24 elements, since it has a host reference", 0,
     [](const Call& call) { return call.test.op->has_host_reference && call.problem.reduced_count > most_host_reference_elements; }},
    {"this alignment", 0, is_misaligned, align},
    {"NaN", 0, has_unwanted_nan, remove_values<has_unwanted_nan>},
    {"such large values", 0, has_large_values, remove_values<has_large_values>},
    {"subnormal terms", 0, has_terms_that_flush, remove_values<has_terms_that_flush>},
};
// clang-format on

}  // namespace

std::optional<std::string> objection_to(const Case& test, const Problem& problem,
                                        const Declaration& declaration) {
  const Claim* const claim = declaration.claim_for(test);
  if (claim == nullptr) {
    return fmt::format("it does not claim {} from {} to {}", test.op->name, name_of(test.dtype),
                       name_of(problem.output_dtype));
  }
  if (test.op->signature) return signature_objection(test, problem, *claim);
  const Call call(*claim, test, problem);
  for (const Clause& clause : clauses) {
    if (!claim->takes(clause.unless_it_takes) && clause.is_in(call))
      return fmt::format("it does not claim {}", clause.text);
  }
  return std::nullopt;
}

Case fitted_to(const Claim& claim, Case test) {
  test.out_dtype = claim.output;
  if (claim.output == test.op->default_output(test.dtype)) test.out_dtype.reset();
  if (!claim.takes(ASSAY_LIMITS)) test.limits = {.sms = test.limits.sms};
  for (const Clause& clause : clauses) {
    if (!claim.takes(clause.unless_it_takes) && clause.remove != nullptr)
      clause.remove(claim, test);
  }
  return test;
}

}  // namespace assay::properties
