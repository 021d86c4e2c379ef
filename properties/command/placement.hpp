// Choosing where a subject runs.
#pragma once

#include "properties/command/commands.hpp"

namespace assay::properties {

struct Placement {
  WorkerSettings settings;
  std::string device;
  int multiprocessors = 0;
  // Why `auto` did not take a GPU.
  std::string reason{};

  [[nodiscard]] bool is_emulated() const { return settings.backend == fixtures::Backend::emulator; }
  [[nodiscard]] std::string description() const;
};

// Loads the subject in a worker to find out. Throws BadInput or CannotRun.
Placement place(const CommonOptions& options);

// The cores that this process may use.
int usable_cores();

}  // namespace assay::properties
