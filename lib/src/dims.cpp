#include "assay/dims.hpp"

namespace assay {

Dims row_major_strides(const Dims& shape) {
  Dims strides = shape;
  // Unsigned, so a shape that is too large wraps here and is refused by the call that gets it.
  std::uint64_t stride = 1;
  for (int axis = std::min(shape.size(), max_rank) - 1; axis >= 0; --axis) {
    strides[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(std::max<std::int64_t>(shape[axis], 1));
  }
  return strides;
}

}  // namespace assay
