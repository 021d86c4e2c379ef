#include "assay/kernels/functors/log_softmax.cuh"
#include "dispatch.cuh"

namespace assay {

Status log_softmax(Context& context, const AnyView& out, const AnyConstView& in,
                   std::int64_t axis) {
  return detail::rowwise_named<detail::LogSoftmax, detail::floats>(context, "log_softmax", out, in,
                                                                   axis);
}

}  // namespace assay
