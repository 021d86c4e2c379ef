// The worker's side: judges the cases that arrive on `worker_channel`.
#pragma once

#include <functional>

#include "properties/worker/protocol.hpp"

namespace assay::properties {

// Throws BadInput or CannotRun.
using SubjectLoader = std::function<fixtures::LoadedSubject(
    const std::string& subject, fixtures::Backend backend, const fixtures::EmulatorOptions& options,
    const fixtures::EmulatorListener& listener)>;

// For a subject that has several ways to run a call, such as the configurations of an autotuned
// kernel. It chooses one and gives true, or has no more. `name` tells of the one that last ran.
struct Variants {
  std::function<bool(std::uint64_t schedule, int variant)> select{};
  std::function<std::string()> name{};
};

// Returns the exit status.
int serve_as_worker(const SubjectLoader& open = fixtures::load_subject,
                    const Variants& variants = {});

}  // namespace assay::properties
