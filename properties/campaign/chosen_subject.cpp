#include "properties/campaign/chosen_subject.hpp"

#include <sched.h>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/text.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {
namespace {

ChosenSubject place_on(const CommonOptions& options, const std::string& subject,
                       fixtures::Backend backend) {
  const WorkerSettings settings{subject, backend, options.for_sanitizer, {false, options.timeout}};
  const Greeting greeting = Worker(settings).greeting();
  adopt_definitions(greeting.declaration);
  return {settings, greeting.device, greeting.declaration};
}

}  // namespace

std::string ChosenSubject::description() const {
  if (settings.backend == fixtures::Backend::gpu) return "the GPU (" + device.name + ")";
  return printable("the " + device.name + (reason.empty() ? "" : " (" + reason + ")"));
}

ChosenSubject choose_subject(const CommonOptions& options, const std::string& subject) {
  using fixtures::Backend;
  for (const Backend backend : {Backend::gpu, Backend::emulator, Backend::host}) {
    if (options.backend == name_of(backend)) return place_on(options, subject, backend);
  }
  std::string reason;
  try {
    return place_on(options, subject, Backend::gpu);
  } catch (const fixtures::CannotRun& error) {
    reason = error.what();
  }
  try {
    ChosenSubject chosen = place_on(
        options, subject, fixtures::is_python(subject) ? Backend::host : Backend::emulator);
    chosen.reason = reason;
    return chosen;
  } catch (const fixtures::CannotRun& error) {
    throw fixtures::CannotRun(reason == error.what() ? reason : reason + "; " + error.what());
  }
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace assay::properties
