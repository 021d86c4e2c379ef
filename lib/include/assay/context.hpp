// A stream, a workspace and a device's limits: what a call needs besides its operands.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "assay/plan.hpp"
#include "assay/status.hpp"

struct CUstream_st;

namespace assay {

using Stream = CUstream_st*;  // cudaStream_t

// Device memory on a 16-byte boundary. Its contents never matter between calls.
struct Workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

struct ContextOptions {
  Stream stream = nullptr;
  // By default the context allocates `tuning.max_workspace_bytes`, which serves every call.
  std::optional<Workspace> workspace{};
  // By default those of the current device.
  std::optional<DeviceLimits> limits{};
  Tuning tuning{};
  // Calls are checked and planned but launch nothing: read `last_plan()`. Given `limits`, such a
  // context needs no GPU.
  bool dry_run = false;
};

class Context;

namespace detail {
// Records the plan and checks that the workspace serves it.
Status adopt_plan(Context& context, const char* operation, const Plan& plan);
}  // namespace detail

// For one host thread at a time, and for the device that was current when it was made. Only
// construction and destruction allocate or synchronise.
class Context {
 public:
  explicit Context(Stream stream = nullptr) : Context(ContextOptions{.stream = stream}) {}
  explicit Context(const ContextOptions& options);

  // Why construction failed, if it did. Every call then returns the same error.
  const Status& status() const { return status_; }
  [[nodiscard]] Stream stream() const { return stream_; }
  [[nodiscard]] const Workspace& workspace() const { return workspace_; }
  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }
  [[nodiscard]] const Tuning& tuning() const { return tuning_; }
  [[nodiscard]] bool is_dry_run() const { return dry_run_; }
  // The plan of the last call that passed its checks.
  [[nodiscard]] const Plan& last_plan() const { return last_plan_; }

 private:
  friend Status detail::adopt_plan(Context& context, const char* operation, const Plan& plan);
  struct FreeOnDevice {
    void operator()(void* memory) const;
  };

  Status acquire(const ContextOptions& options);

  Stream stream_;
  Tuning tuning_;
  bool dry_run_;
  DeviceLimits limits_;
  Workspace workspace_;
  std::unique_ptr<void, FreeOnDevice> owned_workspace_;
  Plan last_plan_;
  Status status_;
};

}  // namespace assay
