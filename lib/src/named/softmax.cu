#include "assay/kernels/functors/log_softmax.cuh"
#include "dispatch.cuh"

namespace assay {

Status softmax(Context& context, const AnyView& out, const AnyConstView& in, std::int64_t axis) {
  return softmax(context, out, in, axis, RowBits::fastest);
}

Status softmax(Context& context, const AnyView& out, const AnyConstView& in, std::int64_t axis,
               RowBits bits) {
  return detail::rowwise_named<detail::Softmax, detail::floats>(context, "softmax", out, in, axis,
                                                                bits);
}

Status log_softmax(Context& context, const AnyView& out, const AnyConstView& in, std::int64_t axis,
                   RowBits bits) {
  return detail::rowwise_named<detail::LogSoftmax, detail::floats>(context, "log_softmax", out, in,
                                                                   axis, bits);
}

}  // namespace assay
