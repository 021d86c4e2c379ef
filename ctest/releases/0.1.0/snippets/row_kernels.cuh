// The emulator supplies each of these headers too.
#pragma once

#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <cuda_runtime_api.h>
#include <device_launch_parameters.h>

#include <cstdint>

__global__ void row_sums(const __half* in, float* out, std::int64_t length) {
  __shared__ float partial[ROW_THREADS];
  float total = 0;
  for (std::int64_t each = threadIdx.x; each < length; each += blockDim.x)
    total += __half2float(in[blockIdx.x * length + each]);
  partial[threadIdx.x] = total;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int thread = 1; thread < ROW_THREADS; ++thread) total += partial[thread];
  out[blockIdx.x] = total;
}

__global__ void l1(const float* a, const float* b, float* out, float* total, std::int64_t count) {
  *total = 0;
  for (std::int64_t each = 0; each < count; ++each) *total += fabsf(a[each] - b[each]);
  *out = *total;
}

__global__ void hypotenuses(const float* a, const float* b, float* out, std::int64_t count) {
  for (std::int64_t each = 0; each < count; ++each) out[each] = hypotf(a[each], b[each]);
}

__global__ void running_maxima(const int* in, int* out, std::int64_t count, std::int64_t length) {
  for (std::int64_t each = 0; each < count; ++each)
    out[each] = each % length == 0 ? in[each] : max(in[each], out[each - 1]);
}

__global__ void fill_with(int value, int* out, std::int64_t count) {
  for (std::int64_t each = 0; each < count; ++each) out[each] = value;
}
