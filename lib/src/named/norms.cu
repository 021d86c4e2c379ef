#include "norms.cuh"

namespace assay {

Status layer_norm(Context& context, const AnyView& out, const AnyConstView& in,
                  const NormOptions& options) {
  return detail::norm_named<detail::LayerNorm, detail::floats>(context, "layer_norm", out, in,
                                                               options);
}

Status rms_norm(Context& context, const AnyView& out, const AnyConstView& in,
                const NormOptions& options) {
  return detail::norm_named<detail::RmsNorm, detail::floats>(context, "rms_norm", out, in, options);
}

}  // namespace assay
