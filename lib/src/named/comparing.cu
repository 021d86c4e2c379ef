#include "dispatch.cuh"

namespace assay {

ASSAY_COMPARING_OPERATIONS(ASSAY_DEFINE_BINARY)

}  // namespace assay
