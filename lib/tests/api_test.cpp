// The public API from plain C++. The same file is built for the GPU and for the emulator.
#include <cuda_runtime.h>
#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "assay/assay.hpp"
#include "assay/dlpack.hpp"

namespace assay {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : count_(values.size()) {
    EXPECT_EQ(cudaMalloc(&data_, count_ * sizeof(T)), cudaSuccess);
    EXPECT_EQ(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice),
              cudaSuccess);
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  }
  ~DeviceArray() { cudaFree(data_); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::vector<T> read(cudaStream_t stream = nullptr) const {
    std::vector<T> values(count_);
    EXPECT_EQ(
        cudaMemcpyAsync(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost, stream),
        cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

MATCHER(IsOk, "") {
  *result_listener << arg.message();
  return arg.ok();
}

class Api : public testing::Test {
 protected:
  void SetUp() override {
    if (!context.status().ok()) GTEST_SKIP() << context.status().message();
  }

  Context context;
};

TEST_F(Api, InterleavedSlicesOfOneArrayAreNoOverlap) {
  const DeviceArray<float> pairs({1, 0, 2, 0, 3, 0});
  EXPECT_THAT(neg(context, view(pairs.data() + 1, {3}, {2}), view(pairs.data(), {3}, {2})), IsOk());
  EXPECT_THAT(pairs.read(), ElementsAre(1, -1, 2, -2, 3, -3));
}

TEST_F(Api, InputsBroadcastToALargerOutput) {
  const DeviceArray<int> row({1, 2});
  const DeviceArray<int> out({0, 0, 0, 0});
  EXPECT_THAT(copy(context, view(out.data(), {2, 2}), view(row.data(), {2})), IsOk());
  EXPECT_THAT(out.read(), ElementsAre(1, 2, 1, 2));
}

TEST_F(Api, FillConvertsAsCastDoes) {
  const DeviceArray<std::int64_t> out({0, 0, 0});
  EXPECT_THAT(fill(context, view(out.data(), {}), INT64_MAX - 1), IsOk());
  EXPECT_THAT(fill(context, view(out.data() + 1, {}), -2.9), IsOk());
  EXPECT_THAT(fill(context, view(out.data() + 2, {}), 1e30), IsOk());
  EXPECT_THAT(out.read(), ElementsAre(INT64_MAX - 1, -2, INT64_MAX));
}

TEST_F(Api, AnEmptyTensorMayBeNull) {
  const DeviceArray<float> total({7});
  EXPECT_THAT(sum(context, view(total.data(), {}), view<float>(nullptr, {0, 5})), IsOk());
  EXPECT_THAT(total.read(), ElementsAre(0));
  EXPECT_THAT(exp(context, view<float>(nullptr, {0}), view<float>(nullptr, {0})), IsOk());
  EXPECT_EQ(context.last_plan().launch_count, 0);
}

TEST_F(Api, RunningSumsOfIntegersAreWideAndMayLeaveOutTheirOwnElement) {
  const DeviceArray<int> counts({INT32_MAX, 1, 2});
  const DeviceArray<std::int64_t> sums({7, 7, 7});
  const View<int> in = view(counts.data(), {3});
  EXPECT_THAT(cumsum(context, view(sums.data(), {3}), in), IsOk());
  EXPECT_THAT(sums.read(), ElementsAre(2147483647, 2147483648, 2147483650));
  EXPECT_THAT(cumsum(context, view(sums.data(), {3}), in, 0, Scan::exclusive), IsOk());
  EXPECT_THAT(sums.read(), ElementsAre(0, 2147483647, 2147483648));
  EXPECT_EQ(cumsum(context, in, in).message(), "cumsum: the output is i32, not i64");
}

TEST_F(Api, NormsTakeWeightsAndSaveStatistics) {
  const DeviceArray<float> in({1, 5, 10, 2});
  const DeviceArray<float> weight({2, 3});
  const DeviceArray<float> out({0, 0, 0, 0});
  const DeviceArray<float> saved({0, 0, 0, 0});
  NormOptions options{.weight = view(weight.data(), {2}),
                      .bias = view(in.data(), {2}, {2}),
                      .epsilon = 0,
                      .mean = view(saved.data(), {2}, {2}),
                      .rstd = view(saved.data() + 1, {2, 1}, {2, 1})};
  const auto near = [](const std::vector<float>& want) {
    return testing::Pointwise(testing::FloatNear(1e-5F), want);
  };
  EXPECT_THAT(layer_norm(context, view(out.data(), {2, 2}), view(in.data(), {2, 2}), options),
              IsOk());
  EXPECT_THAT(out.read(), near({-1, 13, 3, 7}));
  EXPECT_THAT(saved.read(), near({3, 0.5, 6, 0.25}));

  // Both axes backwards, so that weights and statistics must follow their rows and columns.
  EXPECT_THAT(
      layer_norm(context, view(out.data(), {2, 2}), view(in.data() + 3, {2, 2}, {-2, -1}), options),
      IsOk());
  EXPECT_THAT(out.read(), near({-1, 13, 3, 7}));
  EXPECT_THAT(saved.read(), near({6, 0.25, 3, 0.5}));

  const DeviceArray<float> legs({1, 7, 7, -1});
  EXPECT_THAT(rms_norm(context, view(out.data(), {2, 2}), view(legs.data(), {2, 2}),
                       {.epsilon = 0, .axis = 0}),
              IsOk());
  EXPECT_THAT(out.read(), near({0.2F, 1.4F, 1.4F, -0.2F}));
}

TEST_F(Api, NormsRefuseBadOptionsByName) {
  const DeviceArray<float> memory(std::vector<float>(16));
  const View<float> in = view(memory.data(), {2, 3});
  const View<float> out = view(memory.data() + 6, {2, 3});
  const View<float> two = view(memory.data() + 12, {2});
  const auto refusal = [&](const NormOptions& options) {
    return layer_norm(context, out, in, options).message();
  };
  EXPECT_EQ(refusal({.weight = two}), "layer_norm: the weight has shape (2), not (3)");
  EXPECT_EQ(refusal({.bias = view<float>(nullptr, {3})}), "layer_norm: the bias is null");
  EXPECT_EQ(refusal({.bias = AnyView(memory.data(), DType::f16, {3})}),
            "layer_norm: the bias is f16, not f32");
  EXPECT_EQ(refusal({.weight = view(out.data, {3})}), "layer_norm: the weight overlaps the output");
  EXPECT_EQ(refusal({.epsilon = -1}), "layer_norm: epsilon is negative or NaN");
  EXPECT_EQ(refusal({.rstd = two, .axis = 0}), "layer_norm: rstd has shape (2), not (3) or (1, 3)");
  EXPECT_EQ(refusal({.mean = two, .rstd = two}), "layer_norm: the mean overlaps rstd");
  EXPECT_EQ(refusal({.rstd = view(in.data, {2})}), "layer_norm: rstd overlaps input 0");
  EXPECT_EQ(refusal({.rstd = view(two.data, {2}, {0})}), "layer_norm: rstd overlaps itself");
  EXPECT_EQ(refusal({.rstd = two, .axis = 2}), "layer_norm: axis 2 is outside an input of rank 2");
  EXPECT_EQ(rms_norm(context, out, in, {.mean = two}).message(),
            "rms_norm: it has no mean to save");

  const View<float> empty = view<float>(nullptr, {2, 0});
  EXPECT_THAT(rms_norm(context, empty, empty), IsOk());
  EXPECT_THAT(rms_norm(context, empty, empty, {.rstd = two}).message(),
              HasSubstr("an empty row has no statistics"));
}

// With little room a split has several pieces, and with none a block walks a whole column.
TEST_F(Api, RunningSumsAreRightWithAnyRoomForTheirSplits) {
  constexpr int count = 3 * 1401;  // more than a block holds in registers
  std::vector<float> values(count);
  for (int index = 0; index < count; ++index) values[index] = static_cast<float>(index % 7 - 2);
  const DeviceArray<float> in(values);
  for (const int width : {1, 3}) {
    std::vector<float> want = values;
    for (int index = width; index < count; ++index) want[index] += want[index - width];
    for (const std::size_t room : {0, 48, 160, 4096}) {
      Context small({.workspace = context.workspace(),
                     .tuning = {.min_split_bytes = 512, .max_workspace_bytes = room}});
      const DeviceArray<float> out(std::vector<float>(count, -1));
      const Dims shape{count / width, width};
      EXPECT_THAT(cumsum(small, view(out.data(), shape), view(in.data(), shape), 0), IsOk());
      EXPECT_EQ(out.read(), want) << width << " columns, " << room << " bytes";
      EXPECT_LE(small.last_plan().workspace_bytes, room);
      EXPECT_EQ(small.last_plan().blocks_per_output > 1, room > 0);
    }
  }
}

TEST_F(Api, EightBitFloatsAreOnlyCopiedAndCastToFloats) {
  const DeviceArray<float> floats({1, -1e9F});
  const DeviceArray<std::uint8_t> codes({7, 7});
  const AnyView narrow(codes.data(), DType::e4m3, {2});
  EXPECT_THAT(cast(context, narrow, view(floats.data(), {2})), IsOk());
  EXPECT_THAT(codes.read(), ElementsAre(0x38, 0xfe));
  EXPECT_EQ(cast(context, view(codes.data(), {2}), narrow).message(),
            "cast: the output is u8, not f16 or bf16 or f32 or f64 or e4m3");
  EXPECT_EQ(exp(context, narrow, narrow).message(),
            "exp: input 0 is e4m3, not f16 or bf16 or f32 or f64");
}

TEST_F(Api, ErrorsNameTheOperationTheOperandAndTheCause) {
  const DeviceArray<float> memory(std::vector<float>(12));
  const View<float> a = view(memory.data(), {2, 3});
  const View<float> out = view(memory.data() + 6, {2, 3});
  EXPECT_EQ(add(context, out, a, view(memory.data(), {4})).message(),
            "add: input 1 has shape (4), which does not broadcast to (2, 3)");
  EXPECT_EQ(sum(context, out, a, {2}).message(), "sum: axis 2 is outside an input of rank 2");
  EXPECT_EQ(sqrt(context, out, AnyView(memory.data(), DType::i32, {2, 3})).message(),
            "sqrt: input 0 is i32, not f16 or bf16 or f32 or f64");
  EXPECT_EQ(copy(context, view(memory.data() + 1, {2, 3}), a).message(),
            "copy: the output overlaps input 0");
  EXPECT_EQ(softmax(context, a, a).code(), ErrorCode::overlap);
  EXPECT_EQ(copy(context, out, AnyView(memory.data(), static_cast<DType>(99), {2, 3})).code(),
            ErrorCode::dtype);
}

TEST_F(Api, ADryRunGivesTheWorkspaceThatACallNeeds) {
  constexpr int count = 100000;
  const DeviceArray<float> ones(std::vector<float>(count, 1));
  const DeviceArray<float> total({0});
  const auto sum_in = [&](Context&& used) {
    return sum(used, view(total.data(), {}), view(ones.data(), {count}));
  };
  Context dry(ContextOptions{.dry_run = true});
  ASSERT_THAT(sum(dry, view(total.data(), {}), view(ones.data(), {count})), IsOk());
  const std::size_t bytes = dry.last_plan().workspace_bytes;
  const DeviceArray<char> workspace{std::vector<char>(bytes)};

  EXPECT_THAT(sum_in(Context(ContextOptions{.workspace = Workspace{workspace.data(), bytes - 1}}))
                  .message(),
              AllOf(HasSubstr("workspace"), HasSubstr(std::to_string(bytes))));
  EXPECT_EQ(sum_in(Context(ContextOptions{.workspace = Workspace{ones.data(), bytes}})).code(),
            ErrorCode::overlap);
  EXPECT_THAT(total.read(), ElementsAre(0));
  EXPECT_THAT(sum_in(Context(ContextOptions{.workspace = Workspace{workspace.data(), bytes}})),
              IsOk());
  EXPECT_THAT(total.read(), ElementsAre(count));
}

TEST_F(Api, BadSettingsComeBackFromEveryCall) {
  Context odd(ContextOptions{.tuning = {.block_threads = 100}});
  EXPECT_EQ(odd.status().code(), ErrorCode::option);
  EXPECT_THAT(fill(odd, view<float>(nullptr, {0}), 1).message(), HasSubstr("block_threads"));
}

TEST_F(Api, DlpackTensorsBecomeViews) {
  const DeviceArray<float> values({9, 1, 2, 3, 4});
  const DeviceArray<float> totals({0, 0});
  std::int64_t shape[] = {2, 2};
  DLTensor tensor{values.data(), {kDLCUDA, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, sizeof(float)};
  AnyView matrix;
  ASSERT_THAT(from_dlpack(tensor, matrix), IsOk());
  EXPECT_THAT(sum(context, view(totals.data(), {2}), matrix, {0}), IsOk());
  EXPECT_THAT(totals.read(), ElementsAre(4, 6));
  tensor.dtype.lanes = 4;
  EXPECT_EQ(from_dlpack(tensor, matrix).code(), ErrorCode::dtype);
  tensor.device.device_type = kDLCPU;
  EXPECT_THAT(from_dlpack(tensor, matrix).message(), HasSubstr("device type"));
}

// Each call reads what the one before it wrote, with no synchronisation between them.
TEST_F(Api, ThreadsWithAContextAndAStreamEachDoNotDisturbEachOther) {
  constexpr int count = 40001;
  constexpr int rounds = 20;
  std::vector<std::jthread> threads;
  for (int step = 1; step <= 6; ++step) {
    threads.emplace_back([step] {
      cudaStream_t stream = nullptr;
      ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
      Context own(stream);
      const DeviceArray<int> increment({step});
      const DeviceArray<int> values(std::vector<int>(count, 0));
      const DeviceArray<std::int64_t> totals{std::vector<std::int64_t>(rounds)};
      const View<int> all = view(values.data(), {count});
      std::vector<std::int64_t> want;
      for (int round = 0; round < rounds; ++round) {
        EXPECT_THAT(add(own, all, all, view(increment.data(), {})), IsOk());
        const Combine combine = round % 2 == 0 ? Combine::ordered : Combine::atomic;
        EXPECT_THAT(sum(own, view(totals.data() + round, {}), all, Axes::all(), {combine}), IsOk());
        want.push_back(std::int64_t{count} * step * (round + 1));
      }
      EXPECT_GT(own.last_plan().blocks_per_output, 1);
      EXPECT_EQ(totals.read(stream), want);
      EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
    });
  }
}

}  // namespace
}  // namespace assay
