// The worker as a module for Python to load. It is the interpreter that loads the harness, not the
// other way round, so any Python serves and the core needs none.
#include <cstdio>

#include "fixtures/system/errors.hpp"
#include "properties/worker/serve.hpp"

// `load` returns null on failure, with the cause in `message`, and sets `cannot_run` if that is the
// machine's lack and not the file's fault.
using Loader = const AssaySubject* (*)(const char* path, const char* backend, AssayMessage* message,
                                       int* cannot_run);

extern "C" __attribute__((visibility("default"))) int assay_serve_python(Loader load) {
  using namespace assay::fixtures;
  const auto open = [&](const std::string& subject, Backend backend,
                        const EmulatorOptions& /*options*/, const EmulatorListener& /*listener*/) {
    LoadedSubject loaded;
    if (backend == Backend::gpu) {
      loaded.gpu = &open_gpu();
      loaded.device = loaded.gpu->facts();
    }
    AssayMessage message{};
    int cannot_run = 0;
    loaded.subject =
        load(subject_path(subject, backend).c_str(), name_of(backend), &message, &cannot_run);
    if (loaded.subject != nullptr) return loaded;
    if (cannot_run != 0) throw CannotRun(message.text);
    throw BadInput(message.text);
  };
  try {
    return assay::properties::serve_as_worker(open);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "assay: %s\n", error.what());
    return 2;
  }
}
