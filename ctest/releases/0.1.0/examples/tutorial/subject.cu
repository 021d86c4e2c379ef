#include <assay/subject.hpp>

void half_sum(const __half* in, float* out, int n, cudaStream_t stream);

ASSAY_SUBJECT("half_sum", subject) {
  // It adds by atomics, and reads pairs.
  const AssayContract contract{.allows = ASSAY_VARYING_BITS, .alignment = 4};
  subject.add<__half, float>("sum", contract, [](const auto& call) {
    half_sum(call.a, call.out, static_cast<int>(call.count), call.stream);
  });
}
