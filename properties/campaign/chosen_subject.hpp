// Choosing the back end that a subject runs on.
#pragma once

#include "properties/worker/protocol.hpp"

namespace assay::properties {

struct SubjectOptions {
  std::string backend = "auto";
  std::optional<std::string> subject{};
  unsigned timeout = WorkerSettings{}.judging.timeout_seconds;
  bool for_sanitizer = false;
  fixtures::EmulatorOptions emulation{};
  // For a CUDA source.
  std::vector<std::string> include_directories{};
  std::vector<std::string> definitions{};
};

struct ChosenSubject {
  WorkerSettings settings;
  fixtures::DeviceFacts device;
  Declaration declaration;
  // Why `auto` did not take a GPU.
  std::string reason{};
  // What a replay must repeat, such as --arch and -D.
  std::vector<std::string> options{};

  [[nodiscard]] bool is_emulated() const { return settings.backend == fixtures::Backend::emulator; }
  [[nodiscard]] const reference::Catalogue& catalogue() const { return declaration.catalogue; }
  [[nodiscard]] std::string description() const;
};

// Loads the subject in a worker to find out. Throws BadInput or CannotRun.
ChosenSubject choose_subject(const SubjectOptions& options);
// The same, but bad arguments are named even where nothing can run: `read_arguments` then gets the
// built-in operations, unless the subject is a file, which may have its own.
ChosenSubject choose_subject(
    const SubjectOptions& options,
    const std::function<void(const reference::Catalogue&)>& read_arguments);

}  // namespace assay::properties
