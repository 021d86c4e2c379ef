// Every hardware-only path, each beside the portable twin that old GPUs and the emulator take.
#pragma once

#include "assay/kernels/common/vocabulary.cuh"

namespace assay::detail {

// What every multiprocessor of the architecture holds; __launch_bounds__ may not ask for more.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
inline constexpr int sure_resident_threads = 1024;
#else
inline constexpr int sure_resident_threads = 1536;
#endif

ASSAY_DEVICE unsigned char* dynamic_shared_memory() {
#ifdef __CUDACC__
  extern __shared__ __align__(line_bytes) unsigned char assay_dynamic_shared[];
  return assay_dynamic_shared;
#else
  return emulator::dynamic_shared_memory();
#endif
}

// Lets the next launch start, up to its own wait.
ASSAY_DEVICE void admit_next_launch() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Every thread calls this before it touches memory; a second call costs next to nothing. From
// compute capability 9 on, a launch may start while the one before it still runs, which hides the
// gap between them.
template <bool AdmitsNext = true>
ASSAY_DEVICE void await_previous_launch() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#elif !defined(__CUDACC__)
  cudaGridDependencySynchronize();
#endif
  if constexpr (AdmitsNext) admit_next_launch();
}

// These two are for a kernel whose plan says when.
ASSAY_DEVICE void begin_launch(Admission admission) {
  if (admission == Admission::at_start) admit_next_launch();
}

ASSAY_DEVICE void await_previous_launch(Admission admission) {
  await_previous_launch<false>();
  if (admission == Admission::after_wait) admit_next_launch();
}

// One instruction. nvcc makes four of C++ when a factor was cut from 64 bits, and three of
// mad.wide.
ASSAY_DEVICE Index wide_multiply_add(int a, int b, Index sum) {
#ifdef __CUDA_ARCH__
  Index product;
  asm("mul.wide.s32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return sum + product;
#else
  return sum + Index{a} * b;
#endif
}

// For inside a loop over tiles, which mostly runs once. nvcc would otherwise work out all that
// follows from the value ahead of the loop, for every branch, and keep it in registers.
ASSAY_DEVICE int kept_in_loop(int value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

// nvcc would otherwise widen a 16-bit element again for each pass over it.
template <class Real>
ASSAY_DEVICE Real kept_widened(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) asm("" : "+f"(value));
#endif
  return value;
}

// Of global memory. nvcc would otherwise work it out anew behind each branch, after the wait.
template <class T>
ASSAY_DEVICE T* settled_address(T* address) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

// Ones from bit `first` up, and none if that is past the word's end.
ASSAY_DEVICE std::uint32_t high_bits_from(int first) {
#ifdef __CUDA_ARCH__
  return __funnelshift_lc(0, ~0U, first);
#else
  return first < 32 ? ~0U << first : 0;
#endif
}

// Starts a line on its way from memory without tying up a register.
ASSAY_DEVICE void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// The same for a range of whole, aligned packs, where the hardware has one instruction for it.
ASSAY_DEVICE void prefetch_range([[maybe_unused]] std::uintptr_t address,
                                 [[maybe_unused]] int bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(address), "r"(bytes));
#endif
}

// nvcc splits a plain store of a vector into four when it loses track of the alignment.
ASSAY_DEVICE void store_to_global(uint4* address, const uint4& vector) {
#ifdef __CUDA_ARCH__
  asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(address)),
               "r"(vector.x), "r"(vector.y), "r"(vector.z), "r"(vector.w)
               : "memory");
#else
  *address = vector;
#endif
}

// As store_to_global. Four stores of a word each would also conflict in the banks.
ASSAY_DEVICE void store_vector_to_shared(void* address, const uint4& vector) {
#ifdef __CUDA_ARCH__
  const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(address));
  asm volatile("st.shared.v4.u32 [%4], {%0, %1, %2, %3};" ::"r"(vector.x), "r"(vector.y),
               "r"(vector.z), "r"(vector.w), "r"(shared)
               : "memory");
#else
  *static_cast<uint4*>(address) = vector;
#endif
}

// A word that other blocks of the launch read or write meanwhile. It orders no other memory.
template <class Bits>
ASSAY_DEVICE Bits load_from_device(const Bits* address) {
#ifdef __CUDA_ARCH__
  Bits bits;
  const auto global = __cvta_generic_to_global(address);
  if constexpr (sizeof(Bits) == 4) {
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(bits) : "l"(global) : "memory");
  } else {
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(bits) : "l"(global) : "memory");
  }
  return bits;
#else
  return *static_cast<const volatile Bits*>(address);
#endif
}

template <class Bits>
ASSAY_DEVICE void store_for_device(Bits* address, Bits bits) {
#ifdef __CUDA_ARCH__
  const auto global = __cvta_generic_to_global(address);
  if constexpr (sizeof(Bits) == 4) {
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(global), "r"(bits) : "memory");
  } else {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(global), "l"(bits) : "memory");
  }
#else
  atomicExch(address, bits);
#endif
}

ASSAY_DEVICE void pause_polling([[maybe_unused]] int nanoseconds) {
#ifdef __CUDA_ARCH__
  __nanosleep(nanoseconds);
#endif
}

// Copies 16 aligned bytes to shared memory without passing through registers. They may be read only
// after await_copies() and a barrier.
ASSAY_DEVICE void start_copy_to_shared(void* to, const void* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(from) : "memory");
#else
  *static_cast<uint4*>(to) = *static_cast<const uint4*>(from);
#endif
}

ASSAY_DEVICE void await_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// Ends a batch of copies.
ASSAY_DEVICE void close_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Ends a batch of copies, and waits for the batches before it.
ASSAY_DEVICE void await_older_copies() {
  close_copies();
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group 1;" ::: "memory");
#endif
}

// One thread writes whole, aligned packs from shared memory. Plain stores that wait for memory hold
// up every load of their multiprocessor, those from shared memory too, and these do not. There is
// no twin: elsewhere, the block stores them.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
inline constexpr bool has_bulk_stores = true;
#else
inline constexpr bool has_bulk_stores = false;
#endif

// A barrier after which the block's writes to shared memory may be stored in bulk.
ASSAY_DEVICE void meet_for_bulk_store() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
  __syncthreads();
}

// Returns once `from` may be written again.
ASSAY_DEVICE void store_in_bulk([[maybe_unused]] void* to, [[maybe_unused]] const void* from,
                                [[maybe_unused]] int bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(from));
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(
                   __cvta_generic_to_global(to)),
               "r"(shared), "r"(bytes)
               : "memory");
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
#endif
}

// The blocks of a cluster read each other's shared memory between the first two of these calls,
// and make the third before they end or write it again. There is no twin: without the hardware, no
// plan has clusters.
ASSAY_DEVICE void meet_cluster() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 13
  // A full release would also wait for the stores to global memory.
  asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
  __cluster_barrier_wait();
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
#elif defined(__CUDA_ARCH__)
  __trap();
#endif
}

// Only a later write needs the fence that orders this thread's reads before it.
ASSAY_DEVICE void finish_reading_cluster([[maybe_unused]] bool is_written_again) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if (is_written_again) {
    __cluster_barrier_arrive();
  } else {
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
  }
#endif
}

ASSAY_DEVICE void await_cluster_readers() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  __cluster_barrier_wait();
#endif
}

template <class T>
ASSAY_DEVICE const T* in_cluster_block(const T* shared, [[maybe_unused]] int block) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  return static_cast<const T*>(__cluster_map_shared_rank(shared, block));
#else
  return shared;
#endif
}

// NaN wins, and -0 is below +0.
template <class Float>
ASSAY_DEVICE Float float_maximum(Float a, Float b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Float, float>) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  } else {
    return isnan(a) | isnan(b) ? a + b : fmax(a, b);
  }
#endif
  return a > b || isnan(a) || (a == b && signbit(b)) ? a : b;
}

template <class Float>
ASSAY_DEVICE Float float_minimum(Float a, Float b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Float, float>) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  } else {
    return isnan(a) | isnan(b) ? a + b : fmin(a, b);
  }
#endif
  return a < b || isnan(a) || (a == b && signbit(a)) ? a : b;
}

// Of each half of two words that hold pairs of 16-bit floats. NaN wins; of two zeros, either.
template <class Half, bool Largest>
ASSAY_DEVICE std::uint32_t pair_extreme(std::uint32_t a, std::uint32_t b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  using Pair = std::conditional_t<std::is_same_v<Half, __half>, __half2, __nv_bfloat162>;
  const auto left = reinterpret_bits<Pair>(a);
  const auto right = reinterpret_bits<Pair>(b);
  return reinterpret_bits<std::uint32_t>(Largest ? __hmax2_nan(left, right)
                                                 : __hmin2_nan(left, right));
#else
  const auto extreme_at = [&](int shift) {
    const float left = reinterpret_bits<Half>(static_cast<std::uint16_t>(a >> shift));
    const float right = reinterpret_bits<Half>(static_cast<std::uint16_t>(b >> shift));
    return (isnan(left) || (Largest ? left > right : left < right) ? a : b) & 0xffffU << shift;
  };
  return extreme_at(0) | extreme_at(16);
#endif
}

// Their sums or products. There is no twin: elsewhere, each half goes through float.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
inline constexpr bool has_pair_arithmetic = true;
#else
inline constexpr bool has_pair_arithmetic = false;
#endif

template <class Half, bool Multiplies>
ASSAY_DEVICE std::uint32_t pair_arithmetic(std::uint32_t a, [[maybe_unused]] std::uint32_t b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  using Pair = std::conditional_t<std::is_same_v<Half, __half>, __half2, __nv_bfloat162>;
  const auto left = reinterpret_bits<Pair>(a);
  const auto right = reinterpret_bits<Pair>(b);
  a = reinterpret_bits<std::uint32_t>(Multiplies ? __hmul2_rn(left, right)
                                                 : __hadd2_rn(left, right));
#endif
  return a;
}

// Division without its branch for extreme operands, which keeps nvcc from interleaving several. The
// divisor and its reciprocal are normal numbers. A quotient that is not finite may come out as NaN.
template <class Real>
ASSAY_DEVICE Real divide_by_count(Real dividend, Real count) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    float rough = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(count));
    const float reciprocal = __fmaf_rn(__fmaf_rn(-count, rough, 1), rough, rough);
    const float quotient = __fmul_rn(dividend, reciprocal);
    return __fmaf_rn(__fmaf_rn(-count, quotient, dividend), reciprocal, quotient);
  } else {
    double rough = 0;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(count));
    const double error = __fma_rn(-count, rough, 1);
    const double closer = __fma_rn(__fma_rn(error, error, error), rough, rough);
    const double reciprocal = __fma_rn(__fma_rn(-count, closer, 1), closer, closer);
    const double quotient = __dmul_rn(dividend, reciprocal);
    return __fma_rn(__fma_rn(-count, quotient, dividend), reciprocal, quotient);
  }
#else
  return dividend / count;
#endif
}

// With one rounding.
ASSAY_DEVICE __nv_bfloat16 integer_to_bfloat16(std::int64_t value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __ll2bfloat16_rn(value);
#else
  // The bits that a double would round away are kept as one, which still decides every tie.
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  constexpr std::int64_t step = 2048;
  if ((value > exact || value < -exact) && value % step != 0) value = (value & -step) | step;
  return __double2bfloat16(static_cast<double>(value));
#endif
}

// __expf times 2 to the `Raised`, without its three instructions for subnormal results, which come
// out as zero.
template <int Raised = 0>
ASSAY_DEVICE float flushing_fast_exp(float x) {
#ifdef __CUDA_ARCH__
  constexpr float log2_e = 1.44269504088896340736F;
  float result = Raised == 0 ? __fmul_rn(x, log2_e) : __fmaf_rn(x, log2_e, Raised);
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(result));
  return result;
#else
  const float result = __expf(x) * (1 << Raised);
  return result < 0x1p-126F ? 0.0F : result;
#endif
}

}  // namespace assay::detail
