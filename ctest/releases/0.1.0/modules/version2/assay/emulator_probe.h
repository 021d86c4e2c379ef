/* How the harness talks to the emulator inside a subject's module. Every module that links the
 * emulator exports assay_emulator_probe. */
#ifndef ASSAY_EMULATOR_PROBE_H
#define ASSAY_EMULATOR_PROBE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum AssayAccess {
  ASSAY_READ_ONLY,
  ASSAY_READ_WRITE,
  ASSAY_WRITE_FIRST /* a byte must be written before it is read */
};

struct AssayRegion {
  const char* name;
  const void* begin;
  uint64_t bytes;
  int32_t access;
};

struct AssayEmulatorProbe {
  /* Forgets earlier findings. Until the next call, kernels may touch only these regions and what
   * cudaMalloc returned; with a count of -1, anything. The names must outlive the launches. */
  void (*watch)(const struct AssayRegion* regions, int32_t count, uint64_t schedule,
                int32_t multiprocessors);
  /* The first fault since watch(), or null. A place in the code reads {module+0xOFFSET}. */
  const char* (*finding_kind)(void);
  const char* (*finding_detail)(void);
  /* Blocks since watch() that touched no global memory. */
  int64_t (*idle_blocks)(void);
  /* The module's counted kernels, by index from 0; null past the last. */
  const char* (*kernel)(int32_t index, int64_t* launches);
  /* In subjects from version 2 on. The most shared memory of a block; 0 for the default. */
  void (*limit_shared_bytes)(int64_t bytes);
};

__attribute__((visibility("default"))) const struct AssayEmulatorProbe* assay_emulator_probe(void);

#ifdef __cplusplus
}
#endif

#endif
