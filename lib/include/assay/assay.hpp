// The named operations. They are precompiled, so any C++20 file can call them.
//
// Each is asynchronous on the context's stream. Inputs broadcast to the output's shape, and an
// elementwise output may be exactly one of its inputs. docs/library.md has the whole contract.
#pragma once

#include "assay/context.hpp"
#include "assay/detail/operation_list.hpp"
#include "assay/options.hpp"
#include "assay/rowwise.hpp"
#include "assay/scan.hpp"
#include "assay/view.hpp"

namespace assay {

Status copy(Context& context, const AnyView& out, const AnyConstView& in);
// To the output's dtype.
Status cast(Context& context, const AnyView& out, const AnyConstView& in);
Status fill(Context& context, const AnyView& out, Scalar value);

// The unary operations of operation_list.hpp, such as abs, exp and gelu.
#define ASSAY_DECLARE(name, Functor, dtypes) \
  Status name(Context& context, const AnyView& out, const AnyConstView& in);
ASSAY_UNARY_OPERATIONS(ASSAY_DECLARE)
#undef ASSAY_DECLARE

// add sub mul div pow minimum maximum, and eq lt le, which write bool
#define ASSAY_DECLARE(name, Functor, dtypes) \
  Status name(Context& context, const AnyView& out, const AnyConstView& a, const AnyConstView& b);
ASSAY_BINARY_OPERATIONS(ASSAY_DECLARE)
#undef ASSAY_DECLARE

Status where(Context& context, const AnyView& out, const AnyConstView& condition,
             const AnyConstView& if_true, const AnyConstView& if_false);
// a * b + c, rounded once.
Status fma(Context& context, const AnyView& out, const AnyConstView& a, const AnyConstView& b,
           const AnyConstView& c);

// sum prod any all min max argmin argmax mean var norm2 logsumexp
// The output has the input's shape with the reduced axes dropped, or with them at extent 1.
#define ASSAY_DECLARE(name, Reducer, dtypes)                                \
  Status name(Context& context, const AnyView& out, const AnyConstView& in, \
              const Axes& axes = Axes::all(), const ReduceOptions& options = {});
ASSAY_REDUCTIONS(ASSAY_DECLARE)
#undef ASSAY_DECLARE

}  // namespace assay
