#include "operations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFINE(name) static Value name(const Value* a, const Value* b, int64_t count, int64_t place)

static Value wrapped(Value value) { return (int32_t)(uint32_t)(int64_t)value; }

DEFINE(first) { return *a; }
DEFINE(add) { return wrapped(*a + *b); }
DEFINE(gap_or_triple) { return wrapped(*a > *b ? *a - *b : 3 * *b); }
DEFINE(halve) { return truncl(*a / 2); }
DEFINE(reverse) { return a[count - 1 - place]; }

DEFINE(swiglu) {
  const float e = expf(-fabsf((float)*a));
  const float sigmoid = (*a < 0 ? e : 1) / (1 + e);
  return (float)*a * sigmoid * (float)*b;
}

DEFINE(sum) {
  Value total = 0;
  while (count-- > 0) total += a[count];
  return total;
}

DEFINE(dot) {
  Value total = 0;
  while (count-- > 0) total += wrapped(a[count] * b[count]);
  return total;
}

DEFINE(l1) {
  Value total = 0;
  while (count-- > 0) total += fabsf((float)a[count] - (float)b[count]);
  return total;
}

DEFINE(positives) {
  Value total = 0;
  while (count-- > 0) total += a[count] > 0;
  return total;
}

DEFINE(last_positive) {
  while (count-- > 0 && a[count] <= 0) continue;
  return count;
}

static const struct Operation operations[] = {
    {"copy", ASSAY_I32, first, MAP},
    {"cast", ASSAY_I32, first, MAP},
    {"fill", ASSAY_I32, first, MAP},
    {"add", ASSAY_I32, add, MAP},
    {"sum", ASSAY_I32, sum, REDUCTION},
    /* Among the release's twelve fused operations. */
    {"swiglu", ASSAY_F32, swiglu, MAP},
    {"gap_or_triple", ASSAY_I32, gap_or_triple, MAP},
    {"dot", ASSAY_I32, dot, REDUCTION},
    {"last_positive", ASSAY_I32, last_positive, REDUCTION},
    /* Defined by the claims. */
    {"l1", ASSAY_F32, l1, REDUCTION},
    {"halve", ASSAY_I32, halve, MAP},
    {"positives", ASSAY_I32, positives, REDUCTION},
    {"reverse", ASSAY_I32, reverse, ROWS}};

const struct Operation* operation_for(const struct AssayCall* call) {
  if (call->output.dtype != call->dtype && call->output.dtype != ASSAY_I64) return NULL;
  for (size_t each = 0; each < sizeof(operations) / sizeof(*operations); ++each) {
    if (strcmp(operations[each].name, call->op) == 0 && operations[each].dtype == call->dtype)
      return &operations[each];
  }
  return NULL;
}

/* The inputs' common shape, as `rows` rows of `length` elements along the call's axes. */
struct Rows {
  int rank;
  int64_t shape[ASSAY_MAX_RANK];
  int is_along[ASSAY_MAX_RANK];
  int64_t rows;
  int64_t length;
};

static struct Rows rows_of(const struct Operation* operation, const struct AssayCall* call) {
  struct Rows all = {.rows = 1, .length = 1};
  const int is_map = operation->form == MAP;
  const struct AssayTensor* const tensors = is_map ? &call->output : call->inputs;
  const int count = is_map ? 1 : call->input_count;
  for (int each = 0; each < count; ++each) all.rank = (int)fmax(all.rank, tensors[each].rank);
  for (int axis = 0; axis < all.rank; ++axis) {
    all.shape[axis] = 1;
    for (int each = 0; each < count; ++each) {
      const int own = axis + tensors[each].rank - all.rank;
      if (own >= 0 && tensors[each].shape[own] != 1) all.shape[axis] = tensors[each].shape[own];
    }
    all.is_along[axis] = !is_map && call->axis_count < 0;
    for (int each = 0; !is_map && each < call->axis_count; ++each)
      all.is_along[axis] |= (call->axes[each] + all.rank) % all.rank == axis;
    *(all.is_along[axis] ? &all.length : &all.rows) *= all.shape[axis];
  }
  return all;
}

static int64_t offset_in(const struct AssayTensor* tensor, const struct Rows* all, int64_t row,
                         int64_t place, int lacks_axes) {
  int64_t offset = 0;
  for (int axis = all->rank - 1, own = tensor->rank - 1; own >= 0; --axis) {
    if (lacks_axes && all->is_along[axis]) continue;
    int64_t* const rest = all->is_along[axis] ? &place : &row;
    if (tensor->shape[own] != 1) offset += *rest % all->shape[axis] * tensor->strides[own];
    if (all->shape[axis] > 0) *rest /= all->shape[axis];
    --own;
  }
  return offset;
}

static Value load(const struct AssayTensor* tensor, int64_t offset) {
  if (tensor->dtype == ASSAY_F32) return ((const float*)tensor->data)[offset];
  return ((const int32_t*)tensor->data)[offset];
}

static void store(const struct AssayTensor* tensor, int64_t offset, Value value) {
  if (MISTAKE) value += 1;
  if (tensor->dtype == ASSAY_F32) ((float*)tensor->data)[offset] = (float)value;
  if (tensor->dtype == ASSAY_I32) ((int32_t*)tensor->data)[offset] = (int32_t)wrapped(value);
  if (tensor->dtype == ASSAY_I64) ((int64_t*)tensor->data)[offset] = (int64_t)value;
}

void compute(const struct Operation* operation, const struct AssayCall* call) {
  const struct Rows all = rows_of(operation, call);
  const int64_t outputs = operation->form == ROWS ? all.length : 1;
#if VERSION == 1
  const int lacks_axes = call->output.rank < all.rank;
#else
  const int lacks_axes = operation->form == REDUCTION && !call->keeps_axes;
#endif
  if (all.rows * outputs > 0) check_writable(call->output.data);
  Value* const values = calloc(2 * all.length + 1, sizeof(Value));
  values[0] = call->integer_value;
  for (int64_t row = 0; row < all.rows; ++row) {
    for (int input = 0; input < call->input_count; ++input) {
      const struct AssayTensor* const tensor = &call->inputs[input];
      for (int64_t place = 0; place < all.length; ++place)
        values[input * all.length + place] = load(tensor, offset_in(tensor, &all, row, place, 0));
    }
    for (int64_t place = 0; place < outputs; ++place) {
      store(&call->output, offset_in(&call->output, &all, row, place, lacks_axes),
            operation->result(values, values + all.length, all.length, place));
    }
  }
  free(values);
}
