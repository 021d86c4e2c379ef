/* The modules compute on the host, so that only the binary interface is under test. */
#pragma once

#include "assay/subject.h"

/* Holds every i64 and every f32 exactly. */
typedef long double Value;

struct Operation {
  const char* name;
  int32_t dtype;
  /* Gives output `place` of a row of `count` elements; the row of a map has one. */
  Value (*result)(const Value* a, const Value* b, int64_t count, int64_t place);
  enum { MAP, REDUCTION, ROWS } form;
};

/* Null for a call that the module does not take. */
const struct Operation* operation_for(const struct AssayCall* call);
void compute(const struct Operation* operation, const struct AssayCall* call);

/* Has the probe report a stray access unless the harness said that `output` may be written. */
void check_writable(const void* output);
void report_race(void);
