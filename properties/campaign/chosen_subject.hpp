// Choosing where a subject runs.
#pragma once

#include "properties/cli/commands.hpp"

namespace assay::properties {

struct ChosenSubject {
  WorkerSettings settings;
  fixtures::DeviceFacts device;
  Declaration declaration;
  // Why `auto` did not take a GPU.
  std::string reason{};

  [[nodiscard]] bool is_emulated() const { return settings.backend == fixtures::Backend::emulator; }
  [[nodiscard]] std::string description() const;
};

// Loads the subject in a worker to find out, and adopts the operations that it defines. Throws
// BadInput or CannotRun.
ChosenSubject choose_subject(const CommonOptions& options, const std::string& subject);
inline ChosenSubject choose_subject(const CommonOptions& options) {
  return choose_subject(options, options.subject.value_or("assay"));
}

// The cores that this process may use.
int usable_cores();

}  // namespace assay::properties
