/* The boundary between the harness and the kernels that it checks. A subject is a shared module
 * that exports assay_subject. Fields are only ever added at the end of a struct. */
#ifndef ASSAY_SUBJECT_H
#define ASSAY_SUBJECT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { ASSAY_SUBJECT_VERSION = 1, ASSAY_MAX_RANK = 9, ASSAY_MAX_LAUNCHES = 4 };

enum AssayDType {
  ASSAY_F16,
  ASSAY_BF16,
  ASSAY_F32,
  ASSAY_F64,
  ASSAY_I8,
  ASSAY_U8,
  ASSAY_I32,
  ASSAY_I64,
  ASSAY_BOOL
};

enum AssayResult {
  ASSAY_OK,
  /* The subject does not claim this call. It is counted apart and never passes. */
  ASSAY_UNSUPPORTED,
  ASSAY_BAD_SHAPE,
  ASSAY_BAD_AXIS,
  ASSAY_BAD_DTYPE,
  ASSAY_OVERLAP,
  ASSAY_NULL_POINTER,
  ASSAY_MISALIGNED_POINTER,
  ASSAY_SIZE_OVERFLOW,
  ASSAY_BAD_WORKSPACE,
  ASSAY_BAD_OPTION,
  ASSAY_CUDA_ERROR
};

/* Strides are in elements. Rank 9 occurs only in calls that must be refused. */
struct AssayTensor {
  void* data;
  int32_t dtype;
  int32_t rank;
  int64_t shape[ASSAY_MAX_RANK];
  int64_t strides[ASSAY_MAX_RANK];
};

/* What to plan for; 0 leaves the subject's own choice. Small values bring the paths of large
 * inputs within reach of small ones. */
struct AssayLimits {
  int64_t multiprocessors;
  int64_t max_blocks;
  int64_t block_threads;
  int64_t blocks_per_multiprocessor;
  int64_t min_split_bytes;
};

struct AssayCall {
  const char* op;
  int32_t dtype;
  int32_t input_count;
  struct AssayTensor inputs[3];
  struct AssayTensor output;
  int32_t axis_count; /* -1 for all */
  int64_t axes[ASSAY_MAX_RANK];
  int32_t atomic;
  double correction;
  /* The value of fill: the first for a float dtype, the second for the others. */
  double real_value;
  int64_t integer_value;
  struct AssayLimits limits;
  void* workspace;
  uint64_t workspace_bytes;
  void* stream;
};

/* `extent` items in `tiles` runs of `tile`. */
struct AssayTiling {
  int64_t extent;
  int64_t tile;
  int64_t tiles;
};

/* Blocks share out the product of the tilings. A launch that reads the input covers the product of
 * the extents times `elements_per_item`, plus `loose_elements`; for others both are 0. */
struct AssayLaunch {
  const char* kernel;
  int64_t blocks;
  int32_t threads;
  int32_t shared_bytes;
  struct AssayTiling tilings[3];
  int64_t elements_per_item;
  int64_t loose_elements;
};

/* Arrives zeroed, with launch_count -1. A subject fills in what it knows. */
struct AssayPlan {
  uint64_t workspace_bytes;
  /* The most roundings between an element and its result; 0 allows one for every element. */
  int64_t depth;
  int64_t blocks_per_output;
  /* Describing the launches brings them under the plan laws. */
  int32_t launch_count;
  struct AssayLaunch launches[ASSAY_MAX_LAUNCHES];
};

struct AssayMessage {
  char text[512];
};

/* Both functions return an AssayResult, and explain any other than ASSAY_OK in `message`. */
struct AssaySubject {
  uint32_t version;
  const char* name;
  /* Must not touch memory: the pointers have the right alignment and nothing behind them. */
  int32_t (*plan)(const struct AssayCall* call, struct AssayPlan* plan,
                  struct AssayMessage* message);
  /* Launches on call->stream and need not wait. */
  int32_t (*run)(const struct AssayCall* call, struct AssayMessage* message);
};

__attribute__((visibility("default"))) const struct AssaySubject* assay_subject(void);

#ifdef __cplusplus
}
#endif

#endif
