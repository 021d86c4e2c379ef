#include <cuda_fp8.h>

#include "dispatch.cuh"

namespace assay {

Status copy(Context& context, const AnyView& out, const AnyConstView& in) {
  return detail::copy_named<detail::every_dtype | detail::fp8>(context, out, in);
}

Status cast(Context& context, const AnyView& out, const AnyConstView& in) {
  return detail::cast_named<detail::every_dtype | detail::fp8>(context, out, in);
}

Status fill(Context& context, const AnyView& out, Scalar value) {
  return detail::fill_named<detail::every_dtype>(context, out, value);
}

Status where(Context& context, const AnyView& out, const AnyConstView& condition,
             const AnyConstView& if_true, const AnyConstView& if_false) {
  return detail::where_named<detail::every_dtype>(context, out, condition, if_true, if_false);
}

}  // namespace assay
