// Shows CUB's finding with no harness: nvcc -arch=sm_90 cub.cu && ./a.out
#include <cstdio>
#include <cub/device/device_reduce.cuh>

int main() {
  float* values = nullptr;
  void* scratch = nullptr;
  std::size_t bytes = 1 << 20;
  cudaMallocManaged(&values, 11 * sizeof(float));
  cudaMalloc(&scratch, bytes);
  std::fill_n(values, 10, INFINITY);
  cub::DeviceReduce::Min(scratch, bytes, values, values + 10, 10);
  cudaDeviceSynchronize();
  std::printf("min of ten +inf: %g\n", values[10]);
  std::fill_n(values, 10, -INFINITY);
  cub::DeviceReduce::Max(scratch, bytes, values, values + 10, 10);
  cudaDeviceSynchronize();
  std::printf("max of ten -inf: %g\n", values[10]);
}
