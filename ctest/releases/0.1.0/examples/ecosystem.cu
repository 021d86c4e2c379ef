// Thrust vectors, an mdspan, your own stream, and a CUDA graph.
#include <thrust/device_vector.h>

#include <assay/assay.hpp>
#include <cstdio>
#include <cuda/std/mdspan>

int main() {
  cudaStream_t stream = nullptr;
  if (const cudaError_t error = cudaStreamCreate(&stream); error != cudaSuccess) {
    std::puts(cudaGetErrorString(error));
    return 77;
  }
  assay::Context context(stream);  // allocates now, so the calls below can be captured

  constexpr int rows = 100000;
  thrust::device_vector<float> samples(rows * 3, 2.0F);
  thrust::device_vector<float> means(3);
  const cuda::std::mdspan matrix(samples.data().get(), rows, 3);

  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  assay::Status status =
      assay::add(context, assay::view(samples), assay::view(samples), assay::view(samples));
  if (status.ok()) status = assay::mean(context, assay::view(means), assay::view(matrix), {0});
  cudaStreamEndCapture(stream, &graph);
  if (!status.ok()) std::puts(status.message().c_str());

  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph);
  for (int replay = 0; replay < 3; ++replay) cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);

  const float mean = means[2];
  std::printf("the mean after three doublings: %g\n", mean);
  return mean == 16 ? 0 : 1;
}
