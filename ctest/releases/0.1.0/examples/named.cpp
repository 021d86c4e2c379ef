// Named operations from a plain C++ file: no nvcc is needed.
#include <cuda_runtime.h>

#include <assay/assay.hpp>
#include <cstdio>

int main() {
  assay::Context context;  // the default stream, and a workspace of its own
  if (!context.status().ok()) {
    std::puts(context.status().message().c_str());
    return 77;
  }

  const float values[] = {1, 2, 3, 4, 5, 6, /* the bias */ 10, 20, 30};
  float* memory = nullptr;
  cudaMalloc(&memory, sizeof(values) + 2 * sizeof(float));
  cudaMemcpy(memory, values, sizeof(values), cudaMemcpyHostToDevice);
  const auto matrix = assay::view(memory, {2, 3});
  const auto bias = assay::view(memory + 6, {3});
  const auto totals = assay::view(memory + 9, {2});

  assay::Status status = assay::add(context, matrix, matrix, bias);  // in place, broadcast
  if (status.ok()) status = assay::sum(context, totals, matrix, {1});
  if (!status.ok()) std::puts(status.message().c_str());

  float results[2] = {};
  cudaMemcpy(results, totals.data, sizeof(results), cudaMemcpyDeviceToHost);
  cudaFree(memory);
  std::printf("row totals: %g %g\n", results[0], results[1]);
  return results[0] == 66 && results[1] == 75 ? 0 : 1;
}
