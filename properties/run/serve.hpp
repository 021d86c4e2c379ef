// The worker's side: judges the cases that arrive on `worker_channel`.
#pragma once

#include <functional>

#include "properties/run/protocol.hpp"

namespace assay::properties {

// Throws BadInput or CannotRun.
using TestbedOpener =
    std::function<fixtures::Testbed(const std::string& subject, fixtures::Backend backend)>;

// Returns the exit status.
int serve_as_worker(const TestbedOpener& open = fixtures::open_testbed);

}  // namespace assay::properties
