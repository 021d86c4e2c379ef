/* The boundary between the harness and the kernels that it checks. A subject is a shared module
 * that exports assay_subject. Fields are only ever added at the end of a struct. */
#ifndef ASSAY_SUBJECT_H
#define ASSAY_SUBJECT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { ASSAY_SUBJECT_VERSION = 2, ASSAY_MAX_RANK = 9, ASSAY_MAX_LAUNCHES = 4 };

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
  ASSAY_CUDA_ERROR,
  /* Any other error, such as an exception. */
  ASSAY_FAILED,
  /* The case is skipped. */
  ASSAY_OUT_OF_MEMORY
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
  /* The shared memory of one block to plan for; 0 leaves the device's. */
  int64_t max_shared_bytes;
  /* The output has the reduced axes too, at extent 1. */
  int32_t keeps_axes;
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

/* Calls that an operation takes, besides those on dense tensors that reduce every axis (or, for an
 * operation on rows, work along the last). */
enum AssayTakes {
  ASSAY_LAST_AXIS = 1 << 0,
  ASSAY_ONE_AXIS = 1 << 1,
  ASSAY_MANY_AXES = 1 << 2,
  ASSAY_NO_AXES = 1 << 3,
  ASSAY_STRIDED_INPUTS = 1 << 4,
  ASSAY_STRIDED_OUTPUT = 1 << 5,
  ASSAY_NEGATIVE_STRIDES = 1 << 6,
  ASSAY_BROADCASTING = 1 << 7,
  ASSAY_IN_PLACE = 1 << 8,
  ASSAY_CORRECTION = 1 << 9,
  ASSAY_ATOMIC_COMBINE = 1 << 10,
  /* It works only on call->stream, and can be captured in a graph. */
  ASSAY_GRAPHS = 1 << 11,
  /* It refuses invalid calls with the results above. */
  ASSAY_INVALID_CALLS = 1 << 12,
  /* It compiles a kernel for each new kind of call, so a run returns to the calls that it has made.
   */
  ASSAY_COMPILES_ON_DEMAND = 1 << 13
};

/* Where its results may differ from those of docs/library.md. */
enum AssayAllows {
  /* 16-bit floats are accumulated in their own type, not in f32. */
  ASSAY_NARROW_ACCUMULATOR = 1 << 0,
  /* Two runs may differ within the bound, as they do with atomics. */
  ASSAY_VARYING_BITS = 1 << 1,
  ASSAY_EITHER_ZERO = 1 << 2,
  /* In f32 and bf16. */
  ASSAY_FLUSHED_SUBNORMALS = 1 << 3,
  /* A float outside an integer's range may be cast to anything. */
  ASSAY_UNSATURATED_CASTS = 1 << 4,
  /* The error of a variance may grow with the mean, as in Welford's and the two-pass method. */
  ASSAY_ERROR_BY_MEAN = 1 << 5
};

/* IGNORED is fmax's way, and bears on min, max, minimum, maximum and relu. */
enum AssayNan { ASSAY_NAN_PROPAGATES, ASSAY_NAN_IGNORED, ASSAY_NAN_UNSUPPORTED };
enum AssayEmpty { ASSAY_EMPTY_GIVES_IDENTITY, ASSAY_EMPTY_UNSUPPORTED };

/* Lets C++ name only some fields without a warning. */
#ifdef __cplusplus
#define ASSAY_OR_ZERO = {}
#else
#define ASSAY_OR_ZERO
#endif

struct AssayContract {
  uint32_t takes ASSAY_OR_ZERO;
  uint32_t allows ASSAY_OR_ZERO;
  int32_t nan ASSAY_OR_ZERO;
  int32_t empty ASSAY_OR_ZERO;
  /* In bytes, a power of two up to 256; 0 for that of an element. */
  int32_t alignment ASSAY_OR_ZERO;
  /* Further error of a float result: in its own ulps, and in the ulps of 1. */
  int32_t ulps ASSAY_OR_ZERO;
  int32_t ulps_of_one ASSAY_OR_ZERO;
  /* Of a count or a span; 0 for 2^31 - 1. */
  int64_t max_elements ASSAY_OR_ZERO;
  /* Of an input value; 0 for any, infinities too. */
  double max_magnitude ASSAY_OR_ZERO;
};

/* A map gives one output for each element, a reduction one for a row, and a row operation a row. */
enum AssayForm { ASSAY_MAP, ASSAY_REDUCTION, ASSAY_ROWS };

/* An operation that the harness lacks: an expression, or else a form with a host reference. */
struct AssayDefinition {
  /* Such as "sum(abs(a - b))". */
  const char* expression;
  int32_t form;
  int32_t input_count;
  /* Gets `count` elements of each input: one for a map, else a row. It writes each output's value,
   * and may raise its allowed absolute `error` from 0. */
  void (*reference)(const void* context, const double* const* inputs, int64_t count, double* want,
                    double* error);
  const void* context;
};

struct AssayClaim {
  const char* op;
  int32_t dtype;
  int32_t output_dtype;                     /* -1 for the operation's usual one */
  const struct AssayDefinition* definition; /* null for one of the harness's operations */
  struct AssayContract contract;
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

  /* From version 2 on; both may be null. */
  /* The version of what is being checked, for failure records. */
  const char* release ASSAY_OR_ZERO;
  /* What it does, by index from 0; null past the last. Without this function it is offered every
   * call, and held to all of docs/library.md. */
  const struct AssayClaim* (*claim)(int32_t index)ASSAY_OR_ZERO;
};
#undef ASSAY_OR_ZERO

__attribute__((visibility("default"))) const struct AssaySubject* assay_subject(void);

#ifdef __cplusplus
}
#endif

#endif
