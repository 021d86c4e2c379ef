"""CUDA C++ launched from Python, on NumPy arrays."""

import os

import numpy as np

import assay

SOURCE = """
template <class T>
__global__ void reverse_and_scale(const T* x, T* y, long long n, float scale) {
  extern __shared__ float tile[];
  if (threadIdx.x < n) tile[threadIdx.x] = x[blockIdx.x * n + threadIdx.x];
#ifndef FAULTY
  __syncthreads();
#endif
  if (threadIdx.x < n) y[blockIdx.x * n + threadIdx.x] = scale * tile[n - 1 - threadIdx.x];
}
"""
kernel = assay.cuda_kernel(
    SOURCE, "reverse_and_scale<float>", flags=["-DFAULTY"] * ("FAULTY" in os.environ)
)


@assay.operation(
    "x: T[M,N], scale: f32 -> y: T[M,N]",
    "f32",
    where="N <= 128",
    reference=lambda x, scale: scale * x[:, ::-1],
)
def test_reverse(x, scale, M, N):
    y = np.empty_like(x)
    kernel[M, 128, 512](x, y, N, scale)
    return y
