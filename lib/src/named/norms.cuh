// From a norm's options to its request and its kernels' parameters.
#pragma once

#include "assay/kernels/functors/norms.cuh"
#include "dispatch.cuh"

namespace assay::detail {

template <template <class> class FunctionOf, DTypeSet Allowed>
Status norm_named(Context& context, const char* operation, const AnyView& out,
                  const AnyConstView& in, const NormOptions& options) {
  return with_type<Allowed>(operation, "input 0", in.dtype, [&]<class T>(std::type_identity<T>) {
    using Real = Computed<T>;
    const auto bad_option = [&](const char* cause) {
      return Status(ErrorCode::option, std::string(operation) + ": " + cause);
    };
    if (!(options.epsilon >= 0)) return bad_option("epsilon is negative or NaN");
    if (options.mean && std::is_same_v<FunctionOf<T>, RmsNorm<T>>)
      return bad_option("it has no mean to save");
    if (out.dtype != in.dtype)
      return wrong_dtype(operation, "the output", out.dtype, only(in.dtype));

    std::array<Companion, 4> companions;
    std::size_t count = 0;
    Status status;
    const auto add = [&](const char* name, CompanionPlace place, const auto& view, DType wanted) {
      if (!view) return;
      if (view->dtype != wanted) status = wrong_dtype(operation, name, view->dtype, only(wanted));
      companions[count++] = {name, place, erased(*view)};
    };
    add("the weight", weight_place, options.weight, in.dtype);
    add("the bias", bias_place, options.bias, in.dtype);
    add("the mean", mean_place, options.mean, dtype_of<Real>);
    add("rstd", rstd_place, options.rstd, dtype_of<Real>);
    if (!status.ok()) return status;

    const Tensor input = erased(in);
    ReduceRequest request{{operation, erased(out), {&input, 1}}, Axes{options.axis}};
    request.companions = {companions.data(), count};
    request.is_batch_invariant = options.bits == RowBits::batch_invariant;
    return run_rowwise<FunctionOf<T>>(context, request, [&](const Operands& operands) {
      return NormParameters<T>{operands[weight_place],
                               operands[bias_place],
                               {operands[mean_place], operands[rstd_place]},
                               static_cast<Real>(options.epsilon)};
    });
  });
}

}  // namespace assay::detail
