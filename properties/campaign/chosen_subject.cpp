#include "properties/campaign/chosen_subject.hpp"

#include "fixtures/loader/compiled_source.hpp"
#include "fixtures/system/errors.hpp"
#include "fixtures/system/text.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {
namespace {

constexpr const char* usual_architecture = "sm_90";

std::vector<std::string> compiler_flags(const SubjectOptions& options) {
  std::vector<std::string> flags;
  flags.reserve(options.include_directories.size() + options.definitions.size());
  for (const std::string& directory : options.include_directories)
    flags.push_back("-I" + directory);
  for (const std::string& definition : options.definitions) flags.push_back("-D" + definition);
  return flags;
}

std::string architecture_to_compile_for(WorkerSettings settings) {
  std::string device = usual_architecture;
  if (settings.backend == fixtures::Backend::gpu) {
    settings.loads_no_subject = true;
    device = Worker(settings).greeting().device.architecture;
  }
  return settings.emulation.architecture.empty() ? device : settings.emulation.architecture;
}

ChosenSubject load_on(const SubjectOptions& options, const std::string& subject,
                      fixtures::Backend backend) {
  WorkerSettings settings{
      subject, backend, options.for_sanitizer, {false, options.timeout}, options.emulation};
  std::vector<std::string> repeated = compiler_flags(options);
  if (fixtures::is_cuda_source(subject)) {
    settings.module =
        fixtures::compiled_module(subject, architecture_to_compile_for(settings), repeated);
  } else if (!repeated.empty()) {
    throw fixtures::BadInput("-I and -D are for a subject that is a .cu file");
  }
  if (!options.emulation.architecture.empty())
    repeated.push_back("--arch=" + options.emulation.architecture);
  if (options.emulation.is_strict) repeated.emplace_back("--strict");
  try {
    const Greeting greeting = Worker(settings).greeting();
    return {settings, greeting.device, greeting.declaration, "", repeated};
  } catch (const fixtures::BadInput& error) {
    if (settings.module.empty()) throw;
    throw fixtures::BadInput(subject + ", compiled: " + error.what());
  }
}

// A Python file that has no kernels to emulate runs on the host.
ChosenSubject load_without_a_gpu(const SubjectOptions& options, const std::string& subject) {
  try {
    return load_on(options, subject, fixtures::Backend::emulator);
  } catch (const fixtures::CannotRun&) {
    if (!fixtures::is_python(subject)) throw;
  }
  return load_on(options, subject, fixtures::Backend::host);
}

}  // namespace

std::string ChosenSubject::description() const {
  if (settings.backend == fixtures::Backend::gpu) return "the GPU (" + device.name + ")";
  const std::string kind = device.emulator == "ptx" ? ", as " + device.architecture : "";
  return printable("the " + device.name + kind + (reason.empty() ? "" : " (" + reason + ")"));
}

ChosenSubject choose_subject(const SubjectOptions& options) {
  const std::string subject = options.subject.value_or("assay");
  using fixtures::Backend;
  for (const Backend backend : {Backend::gpu, Backend::emulator, Backend::host}) {
    if (options.backend == name_of(backend)) return load_on(options, subject, backend);
  }
  // Only the emulator can be another device, or warn.
  if (options.emulation.is_strict || !options.emulation.architecture.empty())
    return load_on(options, subject, Backend::emulator);
  std::string reason;
  try {
    return load_on(options, subject, Backend::gpu);
  } catch (const fixtures::CannotRun& error) {
    reason = error.what();
  }
  try {
    ChosenSubject chosen = load_without_a_gpu(options, subject);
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
