// The one place that launches a kernel.
#pragma once

#include <string>

#include "assay/context.hpp"
#include "assay/kernels/vocabulary.cuh"

namespace assay::detail {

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
#ifndef __CUDACC__
    emulator::count_launch<Kernel>();
#endif
    const cudaError_t error = cudaLaunchKernelEx(&config, Kernel, arguments...);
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
