// The one place that launches a kernel.
#pragma once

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

// Runs a plan's launches in order and keeps the first error.
class Launcher {
 public:
  Launcher(const Context& context, const char* operation)
      : context_(context), operation_(operation) {}

  template <auto Kernel, class... Arguments>
  void launch(const Arguments&... arguments) {
    const PlannedLaunch& planned = context_.last_plan().launches[launched_++];
    if (!status_.ok()) return;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(planned.blocks));
    config.blockDim = dim3(static_cast<unsigned>(planned.threads));
    config.dynamicSmemBytes = static_cast<std::size_t>(planned.shared_bytes);
    config.stream = context_.stream();
    cudaLaunchAttribute early_start{};
    early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early_start.val.programmaticStreamSerializationAllowed = 1;
    config.attrs = &early_start;
    config.numAttrs = awaits_previous_launch<Kernel>() ? 1 : 0;
#ifndef __CUDACC__
    emulator::count_launch<Kernel>();
#endif
    cudaError_t error = cudaSuccess;
    if (planned.shared_bytes > default_shared_bytes - static_shared_reserve) {
      // Always to the same value, so that host threads cannot undo each other's setting.
      error = cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   context_.limits().max_shared_bytes - static_shared_reserve);
    }
    if (error == cudaSuccess) error = cudaLaunchKernelEx(&config, Kernel, arguments...);
    if (error != cudaSuccess) status_ = failure(planned, error);
  }

  [[nodiscard]] bool has_more() const { return launched_ < context_.last_plan().launch_count; }
  Status status() const { return status_; }

 private:
  Status failure(const PlannedLaunch& planned, cudaError_t error) const {
    return {ErrorCode::cuda, std::string(operation_) + ": launching " + planned.kernel + ": " +
                                 cudaGetErrorString(error)};
  }

  const Context& context_;
  const char* operation_;
  int launched_ = 0;
  Status status_;
};

}  // namespace assay::detail
