#include <gtest/gtest.h>

#include "plan/tiling.hpp"
#include "requests.hpp"

namespace assay::detail {
namespace {

TEST(Planner, EachLayoutGetsItsMap) {
  const auto kernel_for = [](const Dims& shape, const Tensor& second) {
    const Tensor inputs[] = {dense(0, shape), second};
    MapPlan plan;
    EXPECT_TRUE(plan_map({"add", dense(2, shape), inputs, 4}, {}, {}, plan).ok());
    return std::string(plan.summary.launches[0].kernel);
  };
  constexpr std::uintptr_t address = std::uintptr_t{1} << 57;
  constexpr Index many = 1000000;
  EXPECT_EQ(kernel_for({100, 64}, dense(1, {100, 64})), "map_dense");
  EXPECT_EQ(kernel_for({100, 64}, dense(1, {100, 1})), "map_dense");
  EXPECT_EQ(kernel_for({many, 62}, dense(1, {62})), "map_dense of half packs");
  EXPECT_EQ(kernel_for({many, 63}, dense(1, {63})), "map_gathered");
  EXPECT_EQ(kernel_for({many, 64}, tensor_at(address + 4, 4, {many, 64}, {64, 1})), "map_gathered");
  EXPECT_EQ(kernel_for({many, 63}, dense(1, {many, 1})), "map_gathered");
  EXPECT_EQ(kernel_for({many, 6, 3}, dense(1, {many, 1, 3})), "map_gathered");
  EXPECT_EQ(kernel_for({100, 63}, dense(1, {63})), "map_strided");
  EXPECT_EQ(kernel_for({100, 63}, dense(1, {100, 1})), "map_strided");
  const auto turned = [&](Index rows, Index columns) {
    return kernel_for({rows, columns}, tensor_at(address, 4, {rows, columns}, {1, rows}));
  };
  EXPECT_EQ(turned(1000, 640), "map_turned");
  EXPECT_EQ(turned(10000, 6400), "map_squares");
  EXPECT_EQ(turned(101, 63), "map_strided");
  EXPECT_EQ(turned(1001, 639), "map_turned");
  EXPECT_EQ(turned(2001, 1639), "map_turned of many steps");
  EXPECT_EQ(turned(10001, 6399), "map_tiled");
  EXPECT_EQ(turned(many, 3), "map_strided");
  EXPECT_EQ(turned(1 << 17, 1 << 17), "map_squares");
  EXPECT_EQ(turned(8192, 8196), "map_tiled");
  EXPECT_EQ(kernel_for({2000, 3000, 9}, tensor_at(address, 4, {2000, 3000, 9}, {9, 18000, 1})),
            "map_tiled");

  const auto cast_of_halves = [&](const Dims& shape, const Dims& strides) -> std::string {
    const Tensor input = tensor_at(address, 2, shape, strides);
    MapPlan plan;
    EXPECT_TRUE(plan_map({"cast", dense(2, shape), {&input, 1}, 4}, {}, {}, plan).ok());
    return plan.summary.launches[0].kernel;
  };
  EXPECT_EQ(cast_of_halves({4 * many, 3}, {1, 4 * many}), "map_lines interleaved");
  EXPECT_EQ(cast_of_halves({9703, 2767}, {1, 9703}), "map_lines");
  EXPECT_EQ(cast_of_halves({1001, 639}, {1, 1001}), "map_turned");
  EXPECT_EQ(cast_of_halves({3001, 2999}, {1, 3001}), "map_tiled");
  EXPECT_EQ(cast_of_halves({512, 64, 2, 64, 2}, {16384, 64, 8192, 1, 4096}),
            "map_dense of zipped packs");
  EXPECT_EQ(cast_of_halves({4 * many, 4}, {1, 4 * many}), "map_dense of zipped packs");
  EXPECT_EQ(cast_of_halves({512, 63, 2, 63, 2}, {15876, 63, 7938, 1, 3969}), "map_strided");

  const Tensor padded = tensor_at(address, 4, {many, 63}, {65, 1});
  MapPlan plan;
  EXPECT_TRUE(plan_map({"copy", dense(2, {many, 63}), {&padded, 1}, 4}, {}, {}, plan).ok());
  EXPECT_STREQ(plan.summary.launches[0].kernel, "map_ragged");
}

TEST(Planner, TheReciprocalOfAShortRunDividesEveryPlaceInTwoPacks) {
  constexpr int width = widest_load_bytes;
  for (int run = 2; run < width; ++run) {
    const Dims shape{10000000, run};
    const auto bytes = [&](int place, const Dims& strides) {
      return tensor_at(std::uintptr_t{1} << (56 + place), 1, shape, strides);
    };
    const Tensor bias = bytes(0, {0, 1});
    Tensor output = bytes(1, {run, 1});
    // Or runs of 2 and of 8 would make halves of packs.
    output.data = static_cast<const char*>(output.data) + 1;
    MapPlan plan;
    ASSERT_TRUE(plan_map({"copy", output, {&bias, 1}, width}, {}, {}, plan).ok());
    const int reciprocal = std::get<GatheredGeometry>(plan.launch).run_reciprocal;
    for (int place = 0; place < 2 * width; ++place)
      EXPECT_EQ(place * reciprocal >> run_reciprocal_bits, place / run) << run;
  }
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
    const auto* const gathered = std::get_if<GatheredGeometry>(&plan.launch);
    return (gathered != nullptr ? gathered->range : std::get<DenseGeometry>(plan.launch).range)
        .head;
  };
  EXPECT_EQ(head_for(9999, 0, 0), 0);
  EXPECT_EQ(head_for(9999, 1, 1), 31);
  EXPECT_EQ(head_for(9999999, 1, 0), 32);
  EXPECT_EQ(head_for(9999999, 1, 30), 34);
  EXPECT_EQ(head_for(99, 1, 1), 3);
}

TEST(Planner, ALoneWaveLeavesNoMultiprocessorRoomForMoreThanItsShare) {
  constexpr DeviceLimits hopper{.compute_capability = 90};
  const auto launch_for = [](Index blocks, const DeviceLimits& limits, bool may_start_early) {
    const Tensor input = dense(0, {blocks * 1024});
    Request request{"copy", dense(1, input.shape), {&input, 1}, 4};
    request.may_start_early = may_start_early;
    MapPlan plan;
    EXPECT_TRUE(plan_map(request, limits, {}, plan).ok());
    EXPECT_EQ(plan.summary.launches[0].blocks, blocks);
    return plan.summary.launches[0];
  };
  for (const Index share : {1, 2, 3, 4, 5, 6}) {
    const int bytes = launch_for(share * hopper.multiprocessors - 7, hopper, true).shared_bytes;
    EXPECT_EQ(228 * 1024 / (bytes + 1024), share);
    EXPECT_EQ(228 * 1024 / (bytes + 1024 + static_shared_reserve), share);
  }
  EXPECT_EQ(launch_for(1500, hopper, true).shared_bytes, 0);
  EXPECT_EQ(launch_for(50000, hopper, true).shared_bytes, 0);
  EXPECT_EQ(launch_for(500, hopper, false).shared_bytes, 0);
  EXPECT_EQ(launch_for(500, {.compute_capability = 80}, true).shared_bytes, 0);
}

TEST(Planner, ALargeBroadcastInputRepeatsWhileItIsInCache) {
  const auto packs_before_a_repeat = [](Index plane) {
    const std::array inputs{dense(0, {6, plane}), dense(1, {plane})};
    MapPlan plan;
    EXPECT_TRUE(plan_map({"add", dense(2, {6, plane}), inputs, 4}, {}, {}, plan).ok());
    EXPECT_EQ(plan.operands[1].stride[1], 0);
    return std::get<DenseGeometry>(plan.launch).extents.axis[0].divisor;
  };
  EXPECT_EQ(packs_before_a_repeat(1 << 24), 4096);
  EXPECT_EQ(packs_before_a_repeat(1 << 18), 1 << 16);
}

TEST(Planner, AnAlignedInputWithABiasLeavesNoElementsAtItsEnds) {
  const auto plan_for = [](std::uintptr_t skipped_bytes) {
    const Dims shape{256, 256, 169};
    const std::array inputs{
        tensor_at((std::uintptr_t{1} << 56) + skipped_bytes, 4, shape, row_major_strides(shape)),
        dense(2, {256, 1})};
    MapPlan plan;
    EXPECT_TRUE(plan_map({"add", dense(1, shape), inputs, 4}, {}, {}, plan).ok());
    return plan;
  };
  EXPECT_TRUE(std::get<GatheredGeometry>(plan_for(0).launch).lone.exists);
  EXPECT_EQ(plan_for(0).summary.launches[0].loose_elements, 0);
  // A shifted input's windows would leave its span.
  EXPECT_FALSE(std::get<GatheredGeometry>(plan_for(4).launch).lone.exists);
  EXPECT_GE(plan_for(4).summary.launches[0].loose_elements, 8);
}

}  // namespace
}  // namespace assay::detail
