#include <gtest/gtest.h>

#include "plan/tiling.hpp"
#include "requests.hpp"

namespace assay::detail {
namespace {

ReducePlan whole_sum_plan(const Dims& shape, const Axes& axes) {
  const Tensor input = dense(0, shape);
  Dims output = shape;
  for (const Index axis : axes.list()) output[static_cast<int>(axis)] = 1;
  ReduceRequest request{{"sum", dense(1, output), {&input, 1}, 4}, axes};
  request.column_width = 4;
  ReducePlan plan;
  EXPECT_TRUE(plan_reduce(request, {}, {}, plan).ok());
  return plan;
}

Plan sum_plan(const Dims& shape, const Axes& axes) { return whole_sum_plan(shape, axes).summary; }

TEST(Planner, OnlyOneCrowdedWaveOfLongBlocksStartsLate) {
  EXPECT_FALSE(whole_sum_plan({768, 13000}, {1}).gains_by_early_start);
  EXPECT_TRUE(whole_sum_plan({768, 6000}, {1}).gains_by_early_start);
  EXPECT_TRUE(whole_sum_plan({7680, 13000}, {1}).gains_by_early_start);
  EXPECT_TRUE(whole_sum_plan({200, 40000}, {1}).gains_by_early_start);
  EXPECT_TRUE(whole_sum_plan({768, 13000}, {0, 1}).gains_by_early_start);
}

TEST(Planner, EachShapeGetsItsReduction) {
  EXPECT_EQ(kernels_of(sum_plan({99999, 49}, {1})), "reduce_short_rows");
  EXPECT_EQ(kernels_of(sum_plan({9999, 4096}, {1})), "reduce_rows");
  EXPECT_EQ(kernels_of(sum_plan({99999, 3, 5}, {1})), "reduce_elements");
  EXPECT_EQ(kernels_of(sum_plan({999999, 3}, {1})), "reduce_elements");
  EXPECT_EQ(kernels_of(sum_plan({99999, 1023}, {0})), "reduce_columns finish_partials");
  EXPECT_EQ(kernels_of(sum_plan({256, 64, 9}, {0, 2})), "reduce_spread");
  EXPECT_EQ(kernels_of(sum_plan({99, 777}, {0})), "reduce_spread");
  EXPECT_EQ(kernels_of(sum_plan({640, 999, 200}, {0, 2})), "reduce_spread finish_partials");
  EXPECT_EQ(kernels_of(sum_plan({25600, 64, 9}, {0, 2})), "reduce_columns finish_partials");
}

TEST(Planner, AFewTilesOfColumnsAreSharedOutEvenly) {
  const Index multiprocessors = DeviceLimits{}.multiprocessors;
  for (Index width = 68000; width < 130000; width += 1000) {
    const Plan plan = sum_plan({96, width}, {0});
    ASSERT_EQ(kernels_of(plan), "reduce_columns");
    const Index blocks = plan.launches[0].blocks;
    EXPECT_GE(10 * blocks, 9 * round_up(blocks, multiprocessors)) << width;
  }
}

TEST(Planner, NarrowMatricesAreFoldedWhereverTheyStart) {
  for (const Index rows : {2236, 2237, 2238, 2239}) {
    const ReducePlan plan = whole_sum_plan({29150, rows, 3}, {1});
    const auto* const columns = std::get_if<ColumnsGeometry>(plan.launches.data());
    ASSERT_NE(columns, nullptr) << rows;
    EXPECT_EQ(columns->fold, 4) << rows;
    EXPECT_EQ(columns->has_loose_rows, rows % 4 != 0) << rows;
  }
}

TEST(Planner, OutputsInAnotherOrderAreTurnedOver) {
  const Tensor input = tensor_at(std::uintptr_t{1} << 56, 4, {3000, 500, 3}, {1, 3000, 1500000});
  ReduceRequest request{{"sum", dense(1, {3000, 500}), {&input, 1}, 4}, Axes{2}};
  ReducePlan plan;
  EXPECT_TRUE(plan_reduce(request, {}, {}, plan).ok());
  EXPECT_EQ(kernels_of(plan.summary), "reduce_elements turned");
}

TEST(Planner, HeldRowsGiveEachItemToOneLane) {
  int planned = 0;
  for (const Index rows : {5, 3000, 300000}) {
    for (Index length = 1; length <= 8200; ++length) {
      for (const int axis : {0, 1}) {
        const Tensor input = dense(0, axis == 0 ? Dims{length, rows} : Dims{rows, length});
        ReduceRequest request{{"sum", dense(1, {rows}), {&input, 1}, 4}, Axes{axis}};
        request.has_held_rows = true;
        ReducePlan plan;
        ASSERT_TRUE(plan_reduce(request, {}, {}, plan).ok());
        const auto* const held = std::get_if<HeldRowsGeometry>(plan.launches.data());
        if (held == nullptr) continue;
        ++planned;
        ASSERT_LE(held->most_items, held->form.items) << length;
        ASSERT_EQ(((held->most_items - 1) * held->lanes + held->longer_lanes) *
                      (held->form.packed ? 4 : 1),
                  length);
        ASSERT_EQ(plan.summary.launches[0].threads, held->tile * held->lanes);
        ASSERT_TRUE(!held->is_interleaved || held->lanes <= most_interleaved_lanes) << length;
      }
    }
  }
  EXPECT_GT(planned, 9000);
}

TEST(Planner, PackedColumnsTakeOnlyWhatFillsTheDeviceUnsplit) {
  const auto kernels_for = [](const Dims& shape) {
    const Tensor input = dense(0, shape);
    ReduceRequest request{{"sum", dense(1, {shape[0], 1, shape[2]}), {&input, 1}, 4}, Axes{1}};
    request.column_width = 4;
    request.has_packed_columns = true;
    ReducePlan plan;
    EXPECT_TRUE(plan_reduce(request, {}, {}, plan).ok());
    return kernels_of(plan.summary);
  };
  EXPECT_EQ(kernels_for({24, 100, 2560}), "reduce_packed_columns");
  EXPECT_EQ(kernels_for({24, 100, 2561}), "reduce_columns");
  EXPECT_EQ(kernels_for({1, 24000, 256}), "reduce_columns finish_partials");
}

TEST(Planner, PackedColumnsTakeNarrowRowsOnlyWithoutGaps) {
  const auto kernels_for = [](Index pitch) {
    const Tensor input =
        tensor_at(std::uintptr_t{1} << 56, 4, {224, 3584, 8}, {3584 * pitch, pitch, 1});
    ReduceRequest request{{"sum", dense(1, {224, 1, 8}), {&input, 1}, 4}, Axes{1}};
    request.column_width = 4;
    request.has_packed_columns = true;
    ReducePlan plan;
    EXPECT_TRUE(plan_reduce(request, {}, {}, plan).ok());
    return kernels_of(plan.summary);
  };
  EXPECT_EQ(kernels_for(8), "reduce_packed_columns");
  EXPECT_NE(kernels_for(12), "reduce_packed_columns");
}

TEST(Planner, ASmallSumTakesOneRoundOfLoadsInEachBlock) {
  EXPECT_EQ(sum_plan({16384}, {0}).launch_count, 1);
  for (Index count = 30000; count <= 1 << 20; count += count / 7) {
    const PlannedLaunch launch = sum_plan({count}, {0}).launches[0];
    EXPECT_LE(launch.tilings[1].tile,
              launch.threads *
                  (launch.elements_per_item > 1 ? reduce_packs_per_step : spread_elements_per_step))
        << count;
    EXPECT_STREQ(launch.kernel, "reduce_spread");
  }
}

TEST(Planner, ASumThatFitsTheCacheTakesOneWaveOfBlocks) {
  const Index multiprocessors = DeviceLimits{}.multiprocessors;
  for (Index count = 1 << 20; count <= 1 << 23; count += count / 7) {
    const PlannedLaunch launch = sum_plan({count}, {0}).launches[0];
    EXPECT_GE(launch.blocks, multiprocessors) << count;
    EXPECT_LE(launch.blocks * launch.threads, 1024 * multiprocessors) << count;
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
