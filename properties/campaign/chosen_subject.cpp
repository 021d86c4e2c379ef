#include "properties/campaign/chosen_subject.hpp"

#include "fixtures/system/errors.hpp"
#include "fixtures/system/text.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {
namespace {

ChosenSubject load_on(const SubjectOptions& options, const std::string& subject,
                      fixtures::Backend backend) {
  const WorkerSettings settings{subject, backend, options.for_sanitizer, {false, options.timeout}};
  const Greeting greeting = Worker(settings).greeting();
  return {settings, greeting.device, greeting.declaration};
}

}  // namespace

std::string ChosenSubject::description() const {
  if (settings.backend == fixtures::Backend::gpu) return "the GPU (" + device.name + ")";
  return printable("the " + device.name + (reason.empty() ? "" : " (" + reason + ")"));
}

ChosenSubject choose_subject(const SubjectOptions& options) {
  const std::string subject = options.subject.value_or("assay");
  using fixtures::Backend;
  for (const Backend backend : {Backend::gpu, Backend::emulator, Backend::host}) {
    if (options.backend == name_of(backend)) return load_on(options, subject, backend);
  }
  std::string reason;
  try {
    return load_on(options, subject, Backend::gpu);
  } catch (const fixtures::CannotRun& error) {
    reason = error.what();
  }
  try {
    ChosenSubject chosen =
        load_on(options, subject, fixtures::is_python(subject) ? Backend::host : Backend::emulator);
    chosen.reason = reason;
    return chosen;
  } catch (const fixtures::CannotRun& error) {
    throw fixtures::CannotRun(reason == error.what() ? reason : reason + "; " + error.what());
  }
}

ChosenSubject choose_subject(
    const SubjectOptions& options,
    const std::function<void(const reference::Catalogue&)>& read_arguments) {
  try {
    return choose_subject(options);
  } catch (const fixtures::CannotRun&) {
    if (fixtures::is_a_name(options.subject.value_or("assay"))) read_arguments({});
    throw;
  }
}

}  // namespace assay::properties
