// The worker as a module for Python to load. It is the interpreter that loads the harness, not the
// other way round, so any Python serves and the core needs none.
#include <cstdio>

#include "fixtures/loader/emulators.hpp"
#include "fixtures/system/deadline.hpp"
#include "fixtures/system/errors.hpp"
#include "properties/worker/serve.hpp"

namespace {

using namespace assay::fixtures;

// `load` returns null on failure, with the cause in `message`, and sets `cannot_run` if that is the
// machine's lack and not the file's fault. `device` is the emulator's module, or null.
struct Interpreter {
  const AssaySubject* (*load)(const char* path, const char* backend, void* device,
                              AssayMessage* message, int* cannot_run);
  bool (*select_variant)(std::uint64_t schedule, int variant);
  void (*name_variant)(AssayMessage* name);
};

LoadedSubject load_by(const Interpreter& python, const std::string& subject, Backend backend,
                      EmulatorOptions options, const EmulatorListener& listener) {
  LoadedSubject loaded;
  void* device = nullptr;
  if (backend == Backend::gpu) {
    loaded.gpu = &open_gpu();
    loaded.device = loaded.gpu->facts();
  } else if (backend == Backend::emulator) {
    if (options.architecture.empty()) options.architecture = "sm_90";
    device = load_module(stand_in_directory() / "libassay_python_device.so");
    loaded.emulator = find_function<decltype(assay_open_emulator)>(device, "assay_device_open")(
        options, listener);
    loaded.device = loaded.emulator->facts();
  }
  AssayMessage message{};
  int cannot_run = 0;
  loaded.subject = python.load(subject_path(subject, backend).c_str(), name_of(backend), device,
                               &message, &cannot_run);
  if (loaded.subject != nullptr) return loaded;
  if (cannot_run != 0) throw CannotRun(message.text);
  throw BadInput(message.text);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void assay_hold_deadline(bool is_held) {
  Deadline::hold(is_held);
}

extern "C" __attribute__((visibility("default"))) int assay_serve_python(
    const Interpreter* python) {
  const auto name_variant = [&] {
    AssayMessage name{};
    python->name_variant(&name);
    return std::string(name.text);
  };
  try {
    return assay::properties::serve_as_worker(std::bind_front(load_by, *python),
                                              {python->select_variant, name_variant});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "assay: %s\n", error.what());
    return 2;
  }
}
