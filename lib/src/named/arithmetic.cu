#include "dispatch.cuh"

namespace assay {

ASSAY_ARITHMETIC_OPERATIONS(ASSAY_DEFINE_BINARY)

Status fma(Context& context, const AnyView& out, const AnyConstView& a, const AnyConstView& b,
           const AnyConstView& c) {
  return detail::map_named<detail::operations::Fma, detail::floats>(context, "fma", out, a, b, c);
}

}  // namespace assay
