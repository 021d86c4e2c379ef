#include <stdio.h>
#include <string.h>

#include "operations.h"

enum { WORKSPACE_BYTES = 48, RACY_EXTENT = 12345 };

static int32_t plan(const struct AssayCall* call, struct AssayPlan* plan,
                    struct AssayMessage* message) {
  if (operation_for(call) == NULL) {
    snprintf(message->text, sizeof(message->text), "not in this module");
    return ASSAY_UNSUPPORTED;
  }
  plan->workspace_bytes = WORKSPACE_BYTES;
  return plan->launch_count == -1 ? ASSAY_OK : ASSAY_BAD_OPTION;
}

static int32_t run(const struct AssayCall* call, struct AssayMessage* message) {
  if (call->workspace_bytes < WORKSPACE_BYTES) return ASSAY_BAD_WORKSPACE;
  memset(call->workspace, 0, WORKSPACE_BYTES);
  compute(operation_for(call), call);
  if (MISTAKE && call->output.rank == 1 && call->output.shape[0] == RACY_EXTENT) report_race();
  return ASSAY_OK;
}

#ifdef CLAIMS
#define REFERENCE(name)                                                                           \
  static void name(const void* context, const double* const* inputs, int64_t count, double* want, \
                   double* error)

REFERENCE(divide) { *want = (double)(int64_t)(inputs[0][0] / *(const int*)context); }

REFERENCE(positives) {
  *want = 0;
  while (count-- > 0) *want += inputs[0][count] > 0;
}

REFERENCE(reverse) {
  for (int64_t each = 0; each < count; ++each) want[each] = inputs[0][count - 1 - each];
}

enum {
  LAYOUTS = ASSAY_STRIDED_INPUTS | ASSAY_STRIDED_OUTPUT | ASSAY_NEGATIVE_STRIDES,
  AXES = ASSAY_LAST_AXIS | ASSAY_ONE_AXIS | ASSAY_MANY_AXES | ASSAY_NO_AXES
};

static const int divisor = 2;
static const struct AssayDefinition definitions[] = {{"sum(abs(a - b))"},
                                                     {NULL, ASSAY_MAP, 1, divide, &divisor},
                                                     {NULL, ASSAY_REDUCTION, 1, positives},
                                                     {NULL, ASSAY_ROWS, 1, reverse}};

static const struct AssayClaim claims[] = {
    {"add", ASSAY_I32, -1, NULL, {LAYOUTS | ASSAY_BROADCASTING | ASSAY_IN_PLACE}},
    {"sum", ASSAY_I32, ASSAY_I64, NULL, {.takes = LAYOUTS | AXES, .max_elements = 5000}},
    {"dot", ASSAY_I32, -1, NULL, {AXES}},
    {"swiglu", ASSAY_F32, -1, NULL, {.nan = ASSAY_NAN_UNSUPPORTED, .max_magnitude = 50}},
    {"l1", ASSAY_F32, -1, &definitions[0], {.empty = ASSAY_EMPTY_UNSUPPORTED, .alignment = 8}},
    {"halve", ASSAY_I32, -1, &definitions[1], {LAYOUTS}},
    {"positives", ASSAY_I32, ASSAY_I32, &definitions[2], {ASSAY_LAST_AXIS}},
    {"reverse", ASSAY_I32, -1, &definitions[3], {ASSAY_ONE_AXIS}}};

static const struct AssayClaim* claim(int32_t index) {
  return (size_t)index < sizeof(claims) / sizeof(*claims) ? &claims[index] : NULL;
}
#endif

const struct AssaySubject* assay_subject(void) {
  /* Whoever reads a field that this version lacks follows a wild pointer. */
  static const struct {
    struct AssaySubject subject;
    uintptr_t beyond[4];
  } padded = {{ASSAY_SUBJECT_VERSION, "pinned", plan, run,
#ifdef CLAIMS
               "3.4", claim
#endif
              },
              {1, 1, 1, 1}};
  return &padded.subject;
}
