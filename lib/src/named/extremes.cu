#include "dispatch.cuh"

namespace assay {

ASSAY_EXTREME_REDUCTIONS(ASSAY_DEFINE_REDUCTION)

}  // namespace assay
