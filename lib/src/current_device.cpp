// For <assay/dlpack.hpp>, which the library cannot include: it builds without DLPack's header.
#include <cuda_runtime.h>

namespace assay::detail {

int current_device() {
  int device = 0;
  return cudaGetDevice(&device) == cudaSuccess ? device : 0;
}

}  // namespace assay::detail
