#include "properties/judge/allowance.hpp"

namespace assay::properties {
namespace {

using reference::Interval;

Real moved(DType dtype, Real value, int steps_up) {
  return step_outwards(dtype, value, std::signbit(value) ? -steps_up : steps_up);
}

void pass_over_nan(const Case& test, reference::Arguments& x) {
  const reference::Operation& op = *test.op;
  if (op.is_built_in("relu") && std::isnan(x[0])) x[0] = 0;
  if (!op.is_built_in("minimum") && !op.is_built_in("maximum")) return;
  if (std::isnan(x[0])) x[0] = x[1];
  if (std::isnan(x[1])) x[1] = x[0];
}

bool is_outside(DType integer, Real value) {
  return !(std::trunc(value) >= least(integer) && std::trunc(value) <= largest(integer));
}

}  // namespace

reference::ReductionSetting setting_under(const AssayContract& contract, const Case& test,
                                          const Problem& problem, Index depth) {
  return {.dtype = test.dtype,
          .output = problem.output_dtype,
          .count = problem.reduced_count,
          .depth = depth > 0 ? std::min(depth, problem.reduced_count) : problem.reduced_count,
          .correction = test.correction,
          .is_atomic = test.atomic || allows(contract, ASSAY_VARYING_BITS),
          .is_narrow = allows(contract, ASSAY_NARROW_ACCUMULATOR),
          .flushes = allows(contract, ASSAY_FLUSHED_SUBNORMALS),
          .errs_by_mean = allows(contract, ASSAY_ERROR_BY_MEAN),
          .has_whole_range = (contract.takes & ASSAY_WHOLE_RANGE) != 0};
}

Interval mapped_under(const AssayContract& contract, const Case& test, DType output,
                      reference::Arguments x) {
  if (contract.nan == ASSAY_NAN_IGNORED) pass_over_nan(test, x);
  const auto result = [&](const reference::Arguments& arguments) {
    return test.op->elementwise_result(test.dtype, output, arguments,
                                       allows(contract, ASSAY_NARROW_ACCUMULATOR));
  };
  Interval allowed = result(x);
  if (test.op->is_users && contract.ulps > 0 && is_float(output) && std::isinf(allowed.ideal)) {
    // A value that only just overflows is within a few ulps of the largest.
    const Real unrounded = test.op->term(test.dtype, x).ideal;
    const Real excess = std::fabs(unrounded) - largest(output);
    if (excess <= contract.ulps * ulp_at(output, largest(output)))
      allowed.include(Interval::exactly(std::copysign(largest(output), unrounded)));
  }
  if (allows(contract, ASSAY_UNSATURATED_CASTS) && test.op->gives == reference::Gives::any_dtype &&
      is_float(test.dtype) && !is_float(output) && output != DType::boolean &&
      is_outside(output, x[0])) {
    return {allowed.ideal, least(output), largest(output), false};
  }
  if (!allows(contract, ASSAY_FLUSHED_SUBNORMALS) || !is_flushed(test.dtype)) return allowed;
  for (unsigned flushed = 1; flushed < 1U << test.op->inputs; ++flushed) {
    reference::Arguments seen = x;
    for (int input = 0; input < test.op->inputs; ++input) {
      if ((flushed >> input & 1U) != 0 && std::fabs(x[input]) < smallest_normal(test.dtype))
        seen[input] *= 0;
    }
    if (seen != x) allowed.include(result(seen));
  }
  return allowed;
}

bool may_signal(const AssayContract& contract, const Case& test, reference::Bits input) {
  return (contract.takes & ASSAY_SIGNALLING_NANS) == 0 && is_signalling_nan(test.dtype, input) &&
         !test.op->is_built_in("where");
}

Interval widened_by(const AssayContract& contract, DType input, DType output, Interval allowed) {
  if (!is_float(output) || !allowed.has_numbers()) return allowed;
  // An infinity that is exact stays so.
  if (std::isfinite(allowed.low) || allowed.low != allowed.high) {
    if (contract.ulps > 0) {
      allowed.low = moved(output, allowed.low, -contract.ulps);
      allowed.high = moved(output, allowed.high, contract.ulps);
    }
    if (contract.ulps_of_one > 0) {
      const Real error = contract.ulps_of_one * ulp_at(output, 1);
      allowed.include(
          Interval::between(0, allowed.low - error, allowed.high + error).rounded_to(output));
    }
  }
  const bool flushes =
      allows(contract, ASSAY_FLUSHED_SUBNORMALS) && (is_flushed(input) || is_flushed(output));
  const Real tiny = flushes ? smallest_normal(DType::f32) : 0;
  const bool is_zero = allowed.low == 0 && allowed.high == 0;
  if (allowed.low <= tiny && allowed.high >= -tiny &&
      (allows(contract, ASSAY_EITHER_ZERO) || (flushes && !is_zero))) {
    allowed.include(Interval::between(0, 0, 0));
  }
  return allowed;
}

}  // namespace assay::properties
