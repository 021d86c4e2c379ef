#include <gtest/gtest.h>

#include <random>
#include <set>

#include "plan/overlap.hpp"
#include "plan/tiling.hpp"

namespace assay::detail {
namespace {

Tensor tensor_at(std::uintptr_t address, int size, const Dims& shape, const Dims& strides) {
  return {reinterpret_cast<const void*>(address), size, 1, shape, strides};
}

Tensor dense(int place, const Dims& shape) {
  return tensor_at(std::uintptr_t{1} << (56 + place), 4, shape, row_major_strides(shape));
}

std::multiset<std::uintptr_t> bytes_of(const Tensor& tensor) {
  std::multiset<std::uintptr_t> bytes;
  for (Index row = 0; row < tensor.shape[0]; ++row) {
    for (Index column = 0; column < tensor.shape[1]; ++column) {
      const Index offset =
          (row * tensor.strides[0] + column * tensor.strides[1]) * tensor.element_size;
      for (int byte = 0; byte < tensor.element_size; ++byte) {
        bytes.insert(reinterpret_cast<std::uintptr_t>(tensor.data) + offset + byte);
      }
    }
  }
  return bytes;
}

TEST(Planner, OverlapAgreesWithListingEveryByte) {
  std::mt19937 random(1);
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  const auto any_tensor = [&] {
    return tensor_at(4096 + between(0, 40), 1 << between(0, 2), {between(1, 4), between(1, 4)},
                     {between(-9, 9), between(-9, 9)});
  };
  for (int trial = 0; trial < 20000; ++trial) {
    const Tensor a = any_tensor();
    const Tensor b = any_tensor();
    const auto a_bytes = bytes_of(a);
    const auto b_bytes = bytes_of(b);
    ASSERT_EQ(may_overlap(a, b), std::any_of(a_bytes.begin(), a_bytes.end(),
                                             [&](auto byte) { return b_bytes.contains(byte); }));
    ASSERT_EQ(may_overlap_itself(a),
              std::adjacent_find(a_bytes.begin(), a_bytes.end()) != a_bytes.end());
  }
}

TEST(Planner, HalvesOfAHugeMatrixDoNotOverlap) {
  constexpr Index side = Index{1} << 20;
  const Tensor left = tensor_at(4096, 4, {side, side / 2}, {side, 1});
  EXPECT_FALSE(may_overlap(left, tensor_at(4096 + 2 * side, 4, {side, side / 2}, {side, 1})));
  EXPECT_TRUE(may_overlap(left, tensor_at(4092 + 2 * side, 4, {side, side / 2}, {side, 1})));
}

TEST(Planner, DividersAreExactUpToTheIndexMaximum) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200000; ++trial) {
    const auto divisor = std::max<Index>(static_cast<Index>(random() >> (1 + random() % 63)), 1);
    const Divider by = divider_for(divisor);
    const auto any = static_cast<Index>(random() >> 1);
    for (const Index dividend : {any, any / divisor * divisor, divisor - 1, Index{INT64_MAX}}) {
      const auto bits = static_cast<std::uint64_t>(dividend);
      const auto high = static_cast<std::uint64_t>(__uint128_t{bits} * by.multiplier >> 64);
      ASSERT_EQ(static_cast<Index>((high + bits) >> by.shift), dividend / divisor);
    }
  }
}

TEST(Planner, RoundingUpIsExactWhereFloatAndAdditionAreNot) {
  EXPECT_EQ(divide_up((Index{1} << 24) + 1, 256), 65537);
  EXPECT_EQ(divide_up(INT64_MAX, 2), Index{1} << 62);
  EXPECT_EQ(divide_up(0, 256), 0);
}

TEST(Planner, EachLayoutGetsItsMap) {
  const auto kernel_for = [](const Tensor& second) {
    const Tensor inputs[] = {dense(0, {100, 64}), second};
    MapPlan plan;
    EXPECT_TRUE(plan_map({"add", dense(2, {100, 64}), inputs, 4}, {}, {}, plan).ok());
    return plan.kernel;
  };
  constexpr std::uintptr_t address = std::uintptr_t{1} << 57;
  EXPECT_EQ(kernel_for(dense(1, {100, 64})), MapKernel::dense);
  EXPECT_EQ(kernel_for(dense(1, {64})), MapKernel::cyclic);
  EXPECT_EQ(kernel_for(tensor_at(address + 4, 4, {100, 64}, {64, 1})), MapKernel::cyclic);
  EXPECT_EQ(kernel_for(tensor_at(address, 4, {100, 64}, {1, 100})), MapKernel::tiled);
  EXPECT_EQ(kernel_for(dense(1, {100, 1})), MapKernel::strided);
}

TEST(Planner, ALongMapStoresFromTheStartOfACacheLine) {
  const auto head_for = [](Index count, int input_offset, int output_offset) {
    const auto at = [&](int place, int offset) {
      return tensor_at((std::uintptr_t{1} << (56 + place)) + sizeof(float) * offset, 4, {count},
                       {1});
    };
    const Tensor input = at(0, input_offset);
    MapPlan plan;
    EXPECT_TRUE(plan_map({"copy", at(1, output_offset), {&input, 1}, 4}, {}, {}, plan).ok());
    return plan.kernel == MapKernel::dense ? plan.dense.head : plan.cyclic.range.head;
  };
  EXPECT_EQ(head_for(9999, 0, 0), 0);
  EXPECT_EQ(head_for(9999, 1, 1), 31);
  EXPECT_EQ(head_for(9999, 1, 0), 32);
  EXPECT_EQ(head_for(9999, 1, 30), 34);
  EXPECT_EQ(head_for(99, 1, 1), 3);
  EXPECT_EQ(head_for(99, 1, 0), 4);
}

ReducePlan plan_of_floats(const Dims& shape, Index axis, bool is_softmax) {
  const Tensor input = dense(0, shape);
  Dims output = shape;
  if (!is_softmax) output[static_cast<int>(axis)] = 1;
  ReduceRequest request{{"reduce", dense(1, output), {&input, 1}, 4}, Axes{axis}};
  request.column_width = 4;
  request.is_softmax = is_softmax;
  ReducePlan plan;
  EXPECT_TRUE(plan_reduce(request, {}, {}, plan).ok());
  return plan;
}

TEST(Planner, EachShapeGetsItsSoftmax) {
  EXPECT_EQ(plan_of_floats({9999, 2}, 1, true).kernel, ReduceKernel::short_softmax);
  EXPECT_EQ(plan_of_floats({9999, 127}, 1, true).kernel, ReduceKernel::staged_softmax);
  const ReducePlan vocabulary = plan_of_floats({9999, 50257}, 1, true);
  EXPECT_EQ(vocabulary.kernel, ReduceKernel::long_softmax);
  EXPECT_LT(vocabulary.long_softmax.staged, 50257);
  EXPECT_EQ(plan_of_floats({3, 50257}, 1, true).kernel, ReduceKernel::rows);

  const ReducePlan channels = plan_of_floats({64, 19, 4096}, 1, true);
  EXPECT_EQ(channels.kernel, ReduceKernel::softmax_columns);
  EXPECT_TRUE(channels.softmax_columns.packed);
  EXPECT_EQ(channels.summary.launch_count, 1);
  const ReducePlan tall = plan_of_floats({999999, 3}, 0, true);
  EXPECT_FALSE(tall.softmax_columns.packed);
  EXPECT_EQ(tall.summary.launch_count, 3);
}

TEST(Planner, ASmallSumTakesOneRoundOfLoadsInEachBlock) {
  EXPECT_EQ(plan_of_floats({16384}, 0, false).summary.launch_count, 1);
  for (Index count = 30000; count < 2000000; count += count / 7) {
    EXPECT_LE(plan_of_floats({count}, 0, false).rows.elements.tile, 4096) << count;
  }
}

TEST(Planner, NoPlanNeedsMoreThanTheDefaultWorkspace) {
  for (Index outputs = 1; outputs < Index{1} << 30; outputs *= 3) {
    for (const Index axis : {0, 1}) {
      const Index length = Index{1} << 22;
      const Tensor input = dense(0, axis == 0 ? Dims{length, outputs} : Dims{outputs, length});
      ReduceRequest request{{"var", dense(1, {outputs}), {&input, 1}, 4}, Axes{axis}};
      request.column_width = 4;
      request.accumulator_size = 16;
      ReducePlan plan;
      ASSERT_TRUE(plan_reduce(request, {}, {}, plan).ok());
      EXPECT_LE(plan.summary.workspace_bytes, Tuning{}.max_workspace_bytes);
    }
  }
}

}  // namespace
}  // namespace assay::detail
