#include "dispatch.cuh"

namespace assay {

ASSAY_TOTAL_REDUCTIONS(ASSAY_DEFINE_REDUCTION)

}  // namespace assay
