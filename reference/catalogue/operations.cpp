#include "reference/catalogue/operations.hpp"

namespace assay::reference {

using enum DType;

DType Operation::input_dtype(DType dtype, int input) const {
  return input == 0 && is_built_in("where") ? boolean : dtype;
}

DType Operation::default_output(DType dtype) const {
  if (signature) return signature->operands[signature->outputs[0]].dtype.value_or(dtype);
  if (gives == Gives::boolean || fold == Fold::any || fold == Fold::all) return boolean;
  if (fold == Fold::argmin || fold == Fold::argmax || fold == Fold::last_positive) return i64;
  return (fold == Fold::sum || fold == Fold::prod || is_scan()) && !is_float(dtype) ? i64 : dtype;
}

bool Operation::usually_writes(DType dtype, DType output) const {
  return gives == Gives::any_dtype || output == default_output(dtype) ||
         (removes_axes() && is_half(default_output(dtype)) && output == f32);
}

bool Operation::allows_output(DType dtype, DType output) const {
  return is_users || usually_writes(dtype, output) ||
         (removes_axes() && default_output(dtype) == i64 && output == i32);
}

Interval Operation::term(DType dtype, const Arguments& x, bool narrow) const {
  return element(Arithmetic(is_fused() && !narrow ? working_type(dtype) : dtype), x);
}

Interval Operation::elementwise_result(DType dtype, DType output, const Arguments& x,
                                       bool narrow) const {
  if (gives == Gives::any_dtype) return Interval::exactly(cast(dtype, output, x[0]));
  return is_fused() ? term(dtype, x, narrow).rounded_to(output) : term(dtype, x);
}

}  // namespace assay::reference
