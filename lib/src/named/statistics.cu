#include "dispatch.cuh"

namespace assay {

ASSAY_STATISTIC_REDUCTIONS(ASSAY_DEFINE_REDUCTION)

Status softmax(Context& context, const AnyView& out, const AnyConstView& in, std::int64_t axis) {
  return detail::softmax_named<detail::floats>(context, out, in, axis);
}

}  // namespace assay
