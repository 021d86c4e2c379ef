#include "properties/command/placement.hpp"

#include <sched.h>

#include "fixtures/core/errors.hpp"
#include "properties/run/worker.hpp"

namespace assay::properties {
namespace {

Placement place_on(const CommonOptions& options, fixtures::Backend backend) {
  const WorkerSettings settings{
      options.subject, backend, options.for_sanitizer, {false, options.timeout}};
  Worker worker(settings);
  return {settings, worker.greeting().text, worker.greeting().multiprocessors};
}

}  // namespace

std::string Placement::description() const {
  if (!is_emulated()) return "the GPU (" + device + ")";
  return reason.empty() ? "the emulator" : "the emulator (" + reason + ")";
}

Placement place(const CommonOptions& options) {
  using fixtures::Backend;
  if (options.backend != "auto")
    return place_on(options, options.backend == "gpu" ? Backend::gpu : Backend::emulator);
  std::string reason;
  try {
    return place_on(options, Backend::gpu);
  } catch (const fixtures::CannotRun& error) {
    reason = error.what();
  }
  try {
    Placement placement = place_on(options, Backend::emulator);
    placement.reason = reason;
    return placement;
  } catch (const fixtures::CannotRun& error) {
    throw fixtures::CannotRun(reason + "; " + error.what());
  }
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace assay::properties
