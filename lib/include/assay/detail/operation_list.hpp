// The named operations: X(name, functor or reducer, the dtypes that it takes).
// Each list is compiled as one file, so the lists also spread the build over cores.
#pragma once

#define ASSAY_SIGN_OPERATIONS(X) \
  X(neg, Neg, numbers)           \
  X(abs, Abs, every_dtype)       \
  X(relu, Relu, every_dtype)

#define ASSAY_MATH_OPERATIONS(X) \
  X(sqrt, Sqrt, floats)          \
  X(rsqrt, Rsqrt, floats)        \
  X(exp, Exp, floats)            \
  X(log, Log, floats)            \
  X(sin, Sin, floats)            \
  X(cos, Cos, floats)            \
  X(tanh, Tanh, floats)          \
  X(sigmoid, Sigmoid, floats)    \
  X(erf, Erf, floats)            \
  X(gelu, Gelu, floats)

#define ASSAY_ARITHMETIC_OPERATIONS(X) \
  X(add, Add, every_dtype)             \
  X(sub, Sub, numbers)                 \
  X(mul, Mul, every_dtype)             \
  X(div, Div, floats)                  \
  X(pow, Pow, floats)

#define ASSAY_COMPARING_OPERATIONS(X) \
  X(minimum, Minimum, every_dtype)    \
  X(maximum, Maximum, every_dtype)    \
  X(eq, Eq, every_dtype)              \
  X(lt, Lt, every_dtype)              \
  X(le, Le, every_dtype)

#define ASSAY_TOTAL_REDUCTIONS(X) \
  X(sum, Sum, every_dtype)        \
  X(prod, Prod, every_dtype)      \
  X(any, Any, every_dtype)        \
  X(all, All, every_dtype)

#define ASSAY_EXTREME_REDUCTIONS(X) \
  X(min, Min, every_dtype)          \
  X(max, Max, every_dtype)          \
  X(argmin, ArgMin, every_dtype)    \
  X(argmax, ArgMax, every_dtype)

#define ASSAY_STATISTIC_REDUCTIONS(X) \
  X(mean, Mean, floats)               \
  X(var, Var, floats)                 \
  X(norm2, Norm2, floats)             \
  X(logsumexp, LogSumExp, floats)

#define ASSAY_UNARY_OPERATIONS(X) ASSAY_SIGN_OPERATIONS(X) ASSAY_MATH_OPERATIONS(X)
#define ASSAY_BINARY_OPERATIONS(X) ASSAY_ARITHMETIC_OPERATIONS(X) ASSAY_COMPARING_OPERATIONS(X)
#define ASSAY_REDUCTIONS(X) \
  ASSAY_TOTAL_REDUCTIONS(X) ASSAY_EXTREME_REDUCTIONS(X) ASSAY_STATISTIC_REDUCTIONS(X)
