#include "scan.cuh"

namespace assay {

Status cumsum(Context& context, const AnyView& out, const AnyConstView& in, std::int64_t axis,
              Scan kind) {
  return detail::cumsum_named<detail::every_dtype>(context, out, in, axis, kind);
}

}  // namespace assay
