#include "dispatch.cuh"

namespace assay {

ASSAY_STATISTIC_REDUCTIONS(ASSAY_DEFINE_REDUCTION)

}  // namespace assay
