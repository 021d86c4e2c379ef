#include "dispatch.cuh"

namespace assay {

ASSAY_SIGN_OPERATIONS(ASSAY_DEFINE_UNARY)

}  // namespace assay
