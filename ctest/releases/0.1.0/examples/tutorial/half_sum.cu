// Sums n halves into one float, two at a time. It has two bugs, which docs/tutorial.md finds.
#include <cuda_fp16.h>

__global__ void half_sum_kernel(const __half* in, float* out, int n) {
  extern __shared__ float partial[];
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread == 0) *out = 0;

  const __half2* pairs = reinterpret_cast<const __half2*>(in);
  float total = 0;
  for (int i = thread; i < n / 2; i += gridDim.x * blockDim.x) {
    const float2 pair = __half22float2(pairs[i]);
    total += pair.x + pair.y;
  }

  partial[threadIdx.x] = total;
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
  }
  if (threadIdx.x == 0) atomicAdd(out, partial[0]);
}

void half_sum(const __half* in, float* out, int n, cudaStream_t stream) {
  const int threads = 64;
  const int blocks = min(n / (8 * threads) + 1, 1024);
  half_sum_kernel<<<blocks, threads, threads * sizeof(float), stream>>>(in, out, n);
}
