#include "assay/context.hpp"

#include <cuda_runtime.h>

#include <bit>

#include "assay/kernels/common/arguments.hpp"

namespace assay {
namespace {

Status from_cuda(cudaError_t error, const char* doing) {
  if (error == cudaSuccess) return {};
  return {ErrorCode::cuda, std::string("context: ") + doing + ": " + cudaGetErrorString(error)};
}

Status query_limits(DeviceLimits& limits) {
  int device = 0;
  int max_blocks = 0;
  cudaError_t error = cudaGetDevice(&device);
  if (error == cudaSuccess) {
    error = cudaDeviceGetAttribute(&limits.multiprocessors, cudaDevAttrMultiProcessorCount, device);
  }
  if (error == cudaSuccess)
    error = cudaDeviceGetAttribute(&max_blocks, cudaDevAttrMaxGridDimX, device);
  if (error == cudaSuccess) {
    error = cudaDeviceGetAttribute(&limits.max_shared_bytes,
                                   cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  }
  int major = 0;
  int minor = 0;
  if (error == cudaSuccess)
    error = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  if (error == cudaSuccess)
    error = cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
  limits.compute_capability = 10 * major + minor;
  limits.max_blocks = max_blocks;
  return from_cuda(error, "reading the device's limits");
}

Status check_settings(const DeviceLimits& limits, const Tuning& tuning) {
  const int threads = tuning.block_threads;
  if (threads < detail::warp_lanes || threads > detail::max_block_threads ||
      !std::has_single_bit(static_cast<unsigned>(threads))) {
    return {ErrorCode::option,
            "context: block_threads is " + std::to_string(threads) + ", not 32, 64, 128 or 256"};
  }
  if (tuning.blocks_per_multiprocessor < 1 || tuning.min_split_bytes < 1) {
    return {ErrorCode::option,
            "context: blocks_per_multiprocessor and min_split_bytes must be at least 1"};
  }
  if (limits.multiprocessors < 1 || limits.max_blocks < 1 ||
      limits.max_blocks > DeviceLimits{}.max_blocks) {
    return {ErrorCode::option,
            "context: multiprocessors must be at least 1, and max_blocks from 1 to 2147483647"};
  }
  if (limits.max_shared_bytes < detail::default_shared_bytes) {
    return {ErrorCode::option, "context: max_shared_bytes must be at least 49152"};
  }
  return {};
}

}  // namespace

Context::Context(const ContextOptions& options)
    : stream_(options.stream), tuning_(options.tuning), dry_run_(options.dry_run) {
  status_ = acquire(options);
}

Status Context::acquire(const ContextOptions& options) {
  Status status;
  if (options.limits) {
    limits_ = *options.limits;
  } else {
    status = query_limits(limits_);
  }
  if (status.ok()) status = check_settings(limits_, tuning_);
  if (!status.ok() || dry_run_) return status;
  if (options.workspace) {
    workspace_ = *options.workspace;
    return {};
  }
  void* memory = nullptr;
  status = from_cuda(cudaMalloc(&memory, tuning_.max_workspace_bytes), "allocating the workspace");
  owned_workspace_.reset(memory);
  workspace_ = {memory, tuning_.max_workspace_bytes};
  return status;
}

void Context::FreeOnDevice::operator()(void* memory) const {
  static_cast<void>(cudaFree(memory));  // a destructor has nobody to tell
}

Status detail::adopt_plan(Context& context, const char* operation, const Plan& plan) {
  context.last_plan_ = plan;
  if (context.is_dry_run() || plan.workspace_bytes == 0) return {};
  const Workspace& workspace = context.workspace();
  const auto refuse = [&](const std::string& cause) {
    return Status(ErrorCode::workspace, std::string(operation) + ": the workspace " + cause);
  };
  if (workspace.bytes < plan.workspace_bytes) {
    return refuse("has " + std::to_string(workspace.bytes) + " bytes, and the call needs " +
                  std::to_string(plan.workspace_bytes));
  }
  if (workspace.data == nullptr) return refuse("is null");
  if (reinterpret_cast<std::uintptr_t>(workspace.data) % widest_load_bytes != 0) {
    return refuse("is not on a 16-byte boundary");
  }
  return {};
}

}  // namespace assay
