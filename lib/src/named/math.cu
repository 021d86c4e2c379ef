#include "dispatch.cuh"

namespace assay {

ASSAY_MATH_OPERATIONS(ASSAY_DEFINE_UNARY)

}  // namespace assay
