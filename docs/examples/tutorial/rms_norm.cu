// RMS norm with a weight. It also saves each row's 1 / rms for the backward pass, and has one bug.
#include <cuda_fp16.h>

#include <assay/signature.hpp>

__global__ void rms_norm(const __half* x, const __half* weight, float eps, __half* y, float* rstd,
                         int width) {
  x += std::int64_t{blockIdx.x} * width;
  y += std::int64_t{blockIdx.x} * width;
  float squares = 0;
  for (int n = threadIdx.x; n < width; n += 32) squares += __half2float(x[n]) * __half2float(x[n]);
  for (int gap = 16; gap > 0; gap /= 2) squares += __shfl_xor_sync(~0U, squares, gap);
  const float scale = rsqrtf(squares / width + eps);
  if (threadIdx.x == 0) rstd[blockIdx.x] = rsqrtf(squares / width);
  for (int n = threadIdx.x; n < width; n += 32)
    y[n] = __float2half(__half2float(x[n]) * scale * __half2float(weight[n]));
}

ASSAY_SUBJECT("mine", subject) {
  subject
      .operation<__half>(
          "norm", "x: T[M,N], weight: T[N], eps: f32 in 1e-6..1e-3 -> y: T[M,N], rstd: f32[M]",
          [](const auto& call) {
            rms_norm<<<call.dim("M"), 32, 0, call.stream>>>(call["x"], call["weight"], call["eps"],
                                                            call["y"], call["rstd"], call.dim("N"));
          })
      .where("M >= 1, 1 <= N <= 65536")
      .reference([](const assay::Arrays& a) {
        const auto x = a["x"], weight = a["weight"], y = a["y"], rstd = a["rstd"];
        const auto width = a.dim("N");
        for (int m = 0; m < a.dim("M"); ++m) {
          const auto squares = assay::sum_of(width, [&](int n) { return x(m, n) * x(m, n); });
          rstd(m) = rsqrt(squares / width + a["eps"]());
          for (int n = 0; n < width; ++n) y(m, n) = x(m, n) * rstd(m) * weight(n);
        }
      });
}
