/* A module carries the emulator that it was linked with, so that interface is promised too. */
#include <stddef.h>

#include "assay/emulator_probe.h"
#include "operations.h"

enum { MOST_REGIONS = 16 };
static struct AssayRegion watched[MOST_REGIONS];
static int32_t watched_count;
static const char* finding;

static void watch(const struct AssayRegion* regions, int32_t count, uint64_t schedule,
                  int32_t multiprocessors) {
  finding = NULL;
  watched_count = count < MOST_REGIONS ? count : MOST_REGIONS;
  for (int32_t each = 0; each < watched_count; ++each) watched[each] = regions[each];
}

void check_writable(const void* output) {
  for (int32_t each = 0; each < watched_count; ++each) {
    const uint64_t offset = (uintptr_t)output - (uintptr_t)watched[each].begin;
    if (offset < watched[each].bytes && watched[each].access != ASSAY_READ_ONLY) return;
  }
  if (watched_count >= 0) finding = "bounds";
}

void report_race(void) { finding = "race"; }

static const char* finding_kind(void) { return finding; }
static const char* finding_detail(void) { return finding != NULL ? "the probe's own words" : NULL; }
static int64_t idle_blocks(void) { return 0; }
static const char* kernel(int32_t index, int64_t* launches) { return NULL; }
static void limit_shared_bytes(int64_t bytes) {}

const struct AssayEmulatorProbe* assay_emulator_probe(void) {
  /* Whoever reads a field that this version lacks calls a wild pointer. */
  static const struct {
    struct AssayEmulatorProbe probe;
    uintptr_t beyond[4];
  } padded = {{watch, finding_kind, finding_detail, idle_blocks, kernel,
#if VERSION == 2
               limit_shared_bytes
#endif
              },
              {1, 1, 1, 1}};
  return &padded.probe;
}
