#include "assay/kernels/functors/softmax.cuh"
#include "dispatch.cuh"

namespace assay {

ASSAY_STATISTIC_REDUCTIONS(ASSAY_DEFINE_REDUCTION)

Status softmax(Context& context, const AnyView& out, const AnyConstView& in, std::int64_t axis) {
  return detail::rowwise_named<detail::Softmax, detail::floats>(context, "softmax", out, in, axis);
}

}  // namespace assay
