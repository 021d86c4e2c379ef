// The library's C++ interface, as docs/library.md describes it. Dry runs need no GPU.
#include <cuda_runtime.h>

#include <assay/assay.hpp>
#include <assay/context.hpp>
#include <assay/dims.hpp>
#include <assay/dlpack.hpp>
#include <assay/dtype.hpp>
#include <assay/options.hpp>
#include <assay/plan.hpp>
#include <assay/status.hpp>
#include <assay/view.hpp>
#include <cstdio>

namespace {

using namespace assay;

int failures = 0;

#define EXPECT(...) \
  if (!(__VA_ARGS__)) failures += std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__) > 0

alignas(16) float memory[4][8];
alignas(16) bool truths[8];
alignas(16) std::int64_t indices[8];
const View<float> out = view(memory[0], {2, 3});
const View<float> a = view(memory[1], {2, 3}, {1, 2});
const View<const float> b = view<const float>(memory[2], {3});
const View<float> totals = view(memory[3], {2});

void call_every_operation(Context& context) {
#define UNARY(name) EXPECT(assay::name(context, out, a).ok());
  UNARY(copy) UNARY(cast) UNARY(neg) UNARY(abs) UNARY(relu) UNARY(sqrt) UNARY(rsqrt) UNARY(exp);
  UNARY(log) UNARY(sin) UNARY(cos) UNARY(tanh) UNARY(sigmoid) UNARY(erf) UNARY(gelu) UNARY(softmax);
#define BINARY(name) EXPECT(assay::name(context, out, a, b).ok());
  BINARY(add) BINARY(sub) BINARY(mul) BINARY(div) BINARY(pow) BINARY(minimum) BINARY(maximum);
#define COMPARISON(name) EXPECT(assay::name(context, view(truths, {2, 3}), a, b).ok());
  COMPARISON(eq) COMPARISON(lt) COMPARISON(le);
#define REDUCTION(name, result) EXPECT(assay::name(context, view(result, {2}), a, {-1}).ok());
  REDUCTION(sum, memory[3]) REDUCTION(prod, memory[3]) REDUCTION(min, memory[3]);
  REDUCTION(max, memory[3]) REDUCTION(mean, memory[3]) REDUCTION(var, memory[3]);
  REDUCTION(norm2, memory[3]) REDUCTION(logsumexp, memory[3]) REDUCTION(any, truths);
  REDUCTION(all, truths) REDUCTION(argmin, indices) REDUCTION(argmax, indices);

  EXPECT(fill(context, out, 1.5).ok() && fill(context, view(indices, {8}), Scalar(7)).ok());
  EXPECT(where(context, out, view(truths, {3}), a, b).ok());
  EXPECT(fma(context, out, a, b, b).ok());
  EXPECT(softmax(context, out, a, 0).ok());
  EXPECT(sum(context, view(memory[3], {}), a).ok());
  EXPECT(sum(context, view(memory[3], {1, 1}), a, Axes::all(), {Combine::atomic}).ok());
  EXPECT(sum(context, out, a, Axes::none()).ok());
  EXPECT(var(context, totals, a, Axes(Dims{1}), ReduceOptions{Combine::ordered, 1}).ok());
  EXPECT(var(context, totals, a, {1}, {.correction = 1}).ok());
}

void meet_every_error(Context& context) {
  const Status status = add(context, totals, a, b);
  EXPECT(!status.ok() && status.code() == ErrorCode::shape && status.message().starts_with("add"));
  EXPECT(sum(context, totals, a, {2}).code() == ErrorCode::axis);
  EXPECT(exp(context, view(indices, {2}), view(indices + 2, {2})).code() == ErrorCode::dtype);
  EXPECT(copy(context, view(memory[0] + 1, {2, 3}), out).code() == ErrorCode::overlap);
  EXPECT(copy(context, view<float>(nullptr, {2, 3}), a).code() == ErrorCode::null_pointer);
  EXPECT(copy(context, out, AnyConstView(truths + 1, DType::f32, {})).code() ==
         ErrorCode::misaligned_pointer);
  EXPECT(fill(context, view(memory[0], {1LL << 40, 1LL << 40}, {1, 1}), 0).code() ==
         ErrorCode::size_overflow);
  EXPECT(mean(context, totals, a, {1}, {Combine::atomic}).code() == ErrorCode::option);
  EXPECT(Status().code() == ErrorCode::ok && Status(ErrorCode::cuda, "why").message() == "why");
  EXPECT(ErrorCode::workspace != ErrorCode::cuda);
}

void read_the_plan(Context& context) {
  EXPECT(sum(context, view(memory[0], {}), view(memory[1], {1 << 24}, {0})).ok());
  const Plan& plan = context.last_plan();
  EXPECT(plan.launch_count > 0 && plan.workspace_bytes > 0 && plan.blocks_per_output > 1);
  const PlannedLaunch& launch = plan.launches[0];
  const Tiling& tiling = launch.tilings[0];
  EXPECT(*launch.kernel != 0 && launch.blocks > 0 && launch.threads > 0 && plan.depth > 0);
  EXPECT(launch.shared_bytes + launch.elements_per_item + launch.loose_elements > 0);
  EXPECT(tiling.extent <= tiling.tile * tiling.tiles);
}

void make_views() {
  EXPECT(a.data == memory[1] && a.shape == Dims{2, 3} && a.strides[1] == 2 && max_rank >= 8);
  const AnyView any(memory[0], DType::f16, {2, 3});
  const AnyConstView constant = any;
  EXPECT(constant.dtype == dtype_of<__half> && constant.strides == row_major_strides(any.shape));
  EXPECT(size_of(DType::bf16) == 2 && name_of(DType::boolean) == "bool" && BuiltinElement<double>);
  EXPECT(size_of(DType::f64) + size_of(DType::i8) + size_of(DType::u8) + size_of(DType::i32) +
             size_of(DType::i64) ==
         22);

  std::int64_t shape[] = {2, 3};
  const DLTensor tensor{memory[0], {kDLCUDA, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 4};
  AnyView lent;
  EXPECT(from_dlpack(tensor, lent).ok() && lent.data == memory[0] + 1 && lent.shape == a.shape);
}

}  // namespace

int main() {
  Context context(ContextOptions{
      .stream = cudaStream_t{},
      .workspace = Workspace{.data = nullptr, .bytes = 0},
      .limits = DeviceLimits{.multiprocessors = 80, .max_blocks = 65535, .max_shared_bytes = 49152},
      .tuning = Tuning{.block_threads = 128,
                       .blocks_per_multiprocessor = 4,
                       .min_split_bytes = 4096,
                       .max_workspace_bytes = 1 << 20},
      .dry_run = true});
  EXPECT(context.status().ok() && context.is_dry_run() && context.stream() == Stream{});
  EXPECT(context.limits().multiprocessors == 80 && context.tuning().block_threads == 128);
  EXPECT(context.workspace().bytes == 0);
  call_every_operation(context);
  meet_every_error(context);
  read_the_plan(context);
  make_views();
  return failures == 0 ? 0 : 1;
}
