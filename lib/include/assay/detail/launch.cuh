// The one place that launches a kernel.
#pragma once

#include <algorithm>
#include <string>

#include "assay/context.hpp"
#include "assay/kernels/common/vocabulary.cuh"

namespace assay::detail {

#ifdef __CUDACC__
// Whether the code that this device runs for the kernel has await_previous_launch() in it. Graphs
// can capture such a launch from CUDA 12.3 on.
template <auto Kernel>
bool awaits_previous_launch() {
  thread_local int known_device = -1;
  thread_local bool awaits = false;
  int device = 0;
  if (CUDART_VERSION < 12030 || cudaGetDevice(&device) != cudaSuccess) return false;
  if (device != known_device) {
    cudaFuncAttributes attributes{};
    awaits =
        cudaFuncGetAttributes(&attributes, Kernel) == cudaSuccess && attributes.ptxVersion >= 90;
    known_device = device;
  }
  return awaits;
}
#else
template <auto Kernel>
bool awaits_previous_launch() {
  return true;
}
#endif

// Whether a device of these limits runs code for `Function`'s kernels that can work in clusters.
template <class Function>
bool has_clusters([[maybe_unused]] const DeviceLimits& limits) {
#ifdef __CUDA_ARCH_LIST__
  for (const int architecture : {__CUDA_ARCH_LIST__}) {
    if (architecture >= 900 && architecture <= 10 * limits.compute_capability) return true;
  }
#endif
  return false;
}

// A user's functor may read memory of its own through the read-only cache, and nvcc may move such a
// load above await_previous_launch(). So a kernel that holds one never starts early.
template <class T>
inline constexpr bool holds_user_code = requires {
  requires T::holds_user_code;
};

// Runs a plan's launches in order and keeps the first error.
class Launcher {
 public:
  Launcher(const Context& context, const char* operation, bool may_start_early = true)
      : context_(context), operation_(operation), may_start_early_(may_start_early) {}

  template <auto Kernel, class... Arguments>
  void launch(const Arguments&... arguments) {
    launch_in_clusters<Kernel>(1, arguments...);
  }

  template <auto Kernel, class... Arguments>
  void launch_in_clusters([[maybe_unused]] int cluster_blocks, const Arguments&... arguments) {
    const PlannedLaunch& planned = context_.last_plan().launches[launched_++];
    if (!status_.ok()) return;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(planned.blocks));
    config.blockDim = dim3(static_cast<unsigned>(planned.threads));
    config.dynamicSmemBytes = static_cast<std::size_t>(planned.shared_bytes);
    config.stream = context_.stream();
    cudaLaunchAttribute attributes[2]{};
    config.attrs = attributes;
    if (may_start_early_ && awaits_previous_launch<Kernel>()) {
      cudaLaunchAttribute& early_start = attributes[config.numAttrs++];
      early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      early_start.val.programmaticStreamSerializationAllowed = 1;
    }
    cudaError_t error = cudaSuccess;
#ifdef __CUDACC__
    if (cluster_blocks > 1) {
      cudaLaunchAttribute& cluster = attributes[config.numAttrs++];
      cluster.id = cudaLaunchAttributeClusterDimension;
      cluster.val.clusterDim = {static_cast<unsigned>(cluster_blocks), 1, 1};
    }
    if (cluster_blocks > portable_cluster_blocks)
      error = cudaFuncSetAttribute(Kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
#else
    emulator::count_launch<Kernel>();
#endif
    if (error == cudaSuccess &&
        planned.shared_bytes > default_shared_bytes - static_shared_reserve) {
      // Always to the same value, so that host threads cannot undo each other's setting. A plan may
      // fill the default 48 KB even where the limits give no more.
      error =
          cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               std::max(context_.limits().max_shared_bytes - static_shared_reserve,
                                        default_shared_bytes));
    }
    if (error == cudaSuccess) error = cudaLaunchKernelEx(&config, Kernel, arguments...);
    if (error != cudaSuccess) status_ = failure(planned, error);
  }

  Status status() const { return status_; }

 private:
  Status failure(const PlannedLaunch& planned, cudaError_t error) const {
    return {ErrorCode::cuda, std::string(operation_) + ": launching " + planned.kernel + ": " +
                                 cudaGetErrorString(error)};
  }

  const Context& context_;
  const char* operation_;
  bool may_start_early_;
  int launched_ = 0;
  Status status_;
};

}  // namespace assay::detail
