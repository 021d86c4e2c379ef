// Tensors that have addresses but no memory, for the tests of plans.
#pragma once

#include "assay/detail/planner.hpp"

namespace assay::detail {

inline Tensor tensor_at(std::uintptr_t address, int size, const Dims& shape, const Dims& strides) {
  return {reinterpret_cast<const void*>(address), size, 1, shape, strides};
}

inline Tensor dense(int place, const Dims& shape) {
  return tensor_at(std::uintptr_t{1} << (56 + place), 4, shape, row_major_strides(shape));
}

inline std::string kernels_of(const Plan& plan) {
  std::string names;
  for (const PlannedLaunch& launch : std::span(plan.launches).first(plan.launch_count))
    names += (names.empty() ? "" : " ") + std::string(launch.kernel);
  return names;
}

}  // namespace assay::detail
