// The worker's side: judges the cases that arrive on `worker_channel`.
#pragma once

#include <functional>

#include "properties/worker/protocol.hpp"

namespace assay::properties {

// Throws BadInput or CannotRun.
using SubjectLoader = std::function<fixtures::LoadedSubject(
    const std::string& subject, fixtures::Backend backend, const fixtures::EmulatorOptions& options,
    const fixtures::EmulatorListener& listener)>;

// Returns the exit status.
int serve_as_worker(const SubjectLoader& open = fixtures::load_subject);

}  // namespace assay::properties
