#include <gtest/gtest.h>

#include "plan/tiling.hpp"
#include "requests.hpp"

namespace assay::detail {
namespace {

Plan softmax_plan(const Dims& shape, Index axis, bool has_clusters = false,
                  const DeviceLimits& limits = {.compute_capability = 90}) {
  const Tensor input = dense(0, shape);
  ReduceRequest request{{"softmax", dense(1, shape), {&input, 1}, 4}, Axes{axis}};
  request.has_clusters = has_clusters;
  request.has_short_rowwise = true;
  RowwisePlan plan;
  EXPECT_TRUE(plan_rowwise(request, limits, {}, plan).ok());
  return plan.summary;
}

TEST(Planner, LongPermutedRowsAreReducedAndThenMapped) {
  const Tensor input = tensor_at(std::uintptr_t{1} << 56, 4, {2001, 50001}, {1, 2001});
  ReduceRequest request{{"softmax", dense(1, input.shape), {&input, 1}, 4}, Axes{1}};
  request.column_width = 4;
  request.accumulator_size = 8;
  const auto plan_with = [&](const Tuning& tuning, ErrorCode wanted) {
    RowwisePlan plan;
    EXPECT_EQ(plan_rowwise(request, {}, tuning, plan).code(), wanted);
    EXPECT_LE(plan.summary.workspace_bytes, tuning.max_workspace_bytes);
    return kernels_of(plan.summary);
  };
  EXPECT_EQ(plan_with({}, ErrorCode::ok),
            "reduce_columns finish_partials map_turned of many steps");
  EXPECT_EQ(plan_with({.max_workspace_bytes = std::size_t{2001} * 16}, ErrorCode::ok),
            "reduce_columns finish_partials map_turned of many steps");
  EXPECT_EQ(plan_with({.max_workspace_bytes = std::size_t{2001} * 16 - 1}, ErrorCode::ok),
            "rowwise_columns");
  request.workspace = request.output.data;
  plan_with({}, ErrorCode::overlap);
}

TEST(Planner, ScatteredRowsAreCopiedFirstOnlyIfTheyCanThenBeReplacedInPlace) {
  const auto kernels_for = [](const Dims& shape, const Dims& strides, Index axis) {
    const Tensor input = tensor_at(std::uintptr_t{1} << 56, 4, shape, strides);
    ReduceRequest request{{"softmax", dense(1, shape), {&input, 1}, 4}, Axes{axis}};
    request.column_width = 4;
    request.accumulator_size = 8;
    request.has_short_rowwise = true;
    RowwisePlan plan;
    EXPECT_TRUE(plan_rowwise(request, {}, {}, plan).ok());
    EXPECT_EQ(plan.copy.has_value(), kernels_of(plan.summary).starts_with("map"));
    return kernels_of(plan.summary);
  };
  EXPECT_EQ(kernels_for({1158, 265, 7}, {1, 8106, 1158}, 2), "map_turned rowwise_short");
  EXPECT_EQ(kernels_for({300, 4000}, {1, 300}, 1), "map_squares rowwise_packs, 4");
  // Neighbouring rows would share a pack.
  EXPECT_EQ(kernels_for({50, 30001}, {1, 50}, 1),
            "reduce_spread finish_partials map_turned of many steps");
}

TEST(Planner, OnlyTheShortestSharedRunsAreCopiedFirst) {
  const auto is_copied = [](Index run) {
    const Dims shape{1792, 48, 1536, run};
    const Tensor input =
        tensor_at(std::uintptr_t{1} << 56, 2, shape, {run, 1792 * run, 86016 * run, 1});
    const Tensor output =
        tensor_at(std::uintptr_t{2} << 56, 2, shape, {73728 * run, 1536 * run, run, 1});
    const ReduceRequest request{{"softmax", output, {&input, 1}, 8}, Axes{2}};
    RowwisePlan plan;
    EXPECT_TRUE(plan_rowwise(request, {}, {}, plan).ok());
    return plan.copy.has_value();
  };
  EXPECT_TRUE(is_copied(2));
  EXPECT_FALSE(is_copied(7));
}

TEST(Planner, EachShapeGetsItsRowwiseKernel) {
  EXPECT_EQ(kernels_of(softmax_plan({9999, 2}, 1)), "rowwise_own");
  EXPECT_EQ(kernels_of(softmax_plan({999999, 3}, 1)), "rowwise_short");
  EXPECT_EQ(kernels_of(softmax_plan({999, 768}, 1)), "rowwise_packs, 3");
  EXPECT_EQ(kernels_of(softmax_plan({200, 16384}, 1)), "rowwise_held");
  EXPECT_EQ(kernels_of(softmax_plan({999, 127}, 1)), "rowwise_packs, 4 elements");
  EXPECT_EQ(kernels_of(softmax_plan({999999, 127}, 1)), "rowwise_staged");
  EXPECT_EQ(kernels_of(softmax_plan({9999, 20001}, 1)), "rowwise_long");
  EXPECT_EQ(kernels_of(softmax_plan({9999, 50257}, 1)), "rowwise_long partly reread");
  EXPECT_EQ(kernels_of(softmax_plan({3, 50257}, 1)), "reduce_rows rowwise_strided of split rows");
  EXPECT_EQ(kernels_of(softmax_plan({640, 19, 4096}, 1)), "rowwise_own padded");
  EXPECT_EQ(kernels_of(softmax_plan({4, 59, 1024}, 1)), "rowwise_spread");
  EXPECT_EQ(kernels_of(softmax_plan({16, 59, 4096}, 1)), "rowwise_spread of many elements");
  EXPECT_EQ(kernels_of(softmax_plan({640, 59, 4096}, 1)), "rowwise_strips");
  EXPECT_EQ(kernels_of(softmax_plan({99999, 1001}, 0)),
            "reduce_columns finish_partials rowwise_strips");
  EXPECT_EQ(kernels_of(softmax_plan({4030, 79}, 0)), "reduce_spread finish_partials map_strided");
  EXPECT_EQ(kernels_of(softmax_plan({9999, 65536}, 1, true)), "rowwise_long partly held");
  EXPECT_EQ(kernels_of(softmax_plan({999999, 3}, 0)),
            "rowwise_columns finish_partials rowwise_columns");
}

TEST(Planner, StripsHoldTheirColumnsWithinAClusterAndSharedMemory) {
  int held = 0;
  int given = 0;
  for (const Index rows : {33, 127, 741, 2560, 6145, 27910, 1000003}) {
    for (const Index columns : {2, 7, 96, 333, 4096, 9927}) {
      for (const bool has_clusters : {false, true}) {
        const DeviceLimits limits{.compute_capability = 90};
        const Tensor input = dense(0, {divide_up(Index{1} << 27, rows * columns), rows, columns});
        ReduceRequest request{{"softmax", dense(1, input.shape), {&input, 1}, 4}, Axes{1}};
        request.accumulator_size = 8;
        request.has_clusters = has_clusters;
        RowwisePlan plan;
        ASSERT_TRUE(plan_rowwise(request, limits, {}, plan).ok());
        const int last = plan.summary.launch_count - 1;
        const auto* const strips = std::get_if<StripsRowwiseGeometry>(&plan.launches.at(last));
        if (strips == nullptr) continue;
        SCOPED_TRACE(testing::Message() << rows << "x" << columns);
        const PlannedLaunch& launch = plan.summary.launches.at(last);
        const Index pieces = strips->pieces.divisor;
        EXPECT_GE(pieces * strips->steps * strips->step_rows.divisor, rows);
        EXPECT_GE(strips->strips.divisor * strips->strip_columns, columns);
        // Or a thread's columns would change from one step to the next.
        EXPECT_EQ(strips->step_rows.divisor * columns % strips->alignment, 0);
        EXPECT_LE(launch.threads, most_strip_threads);
        EXPECT_LE(launch.shared_bytes, limits.max_shared_bytes / 2);
        ++(strips->is_given_functors ? given : held);
        if (strips->is_given_functors) continue;
        EXPECT_LE(pieces, has_clusters ? most_cluster_blocks : 1);
        EXPECT_EQ(launch.blocks % pieces, 0);
      }
    }
  }
  EXPECT_GT(held, 20);
  EXPECT_GT(given, 20);
}

TEST(Planner, StripsAreNotForAFewColumnsOfRowsFarApart) {
  const auto kernels_for = [](const Dims& strides) {
    const Tensor input = tensor_at(std::uintptr_t{1} << 56, 4, {1792, 48, 1536, 2}, strides);
    const ReduceRequest request{{"softmax", dense(1, input.shape), {&input, 1}, 4}, Axes{2}};
    RowwisePlan plan;
    EXPECT_TRUE(plan_rowwise(request, {}, {}, plan).ok());
    return kernels_of(plan.summary);
  };
  EXPECT_EQ(kernels_for({147456, 3072, 2, 1}), "rowwise_strips");
  EXPECT_EQ(kernels_for({2, 3584, 172032, 1}), "rowwise_columns finish_partials rowwise_columns");
}

TEST(Planner, OnlyALanesLastPackMayLiePastItsRow) {
  int planned = 0;
  for (const Index rows : {3, 3000, 300000}) {
    for (Index length = 1; length <= 8200; ++length) {
      const Tensor input = dense(0, {rows, length});
      ReduceRequest request{{"softmax", dense(1, input.shape), {&input, 1}, 4}, Axes{1}};
      request.takes_weights = length % 8 == 0;
      RowwisePlan plan;
      ASSERT_TRUE(plan_rowwise(request, {}, {}, plan).ok());
      const auto* const lanes = std::get_if<PacksRowwiseGeometry>(plan.launches.data());
      if (lanes == nullptr) continue;
      ++planned;
      const PacksForm& form = lanes->form;
      ASSERT_TRUE(form.exists(request.takes_weights)) << length;
      ASSERT_LE(lanes->longer_lanes, lanes->lanes);
      ASSERT_EQ(
          ((form.lane_packs - 1) * lanes->lanes + lanes->longer_lanes) * (form.packed ? 4 : 1),
          length);
    }
  }
  EXPECT_GT(planned, 9000);
}

TEST(Planner, ARowwiseKernelWithoutALoopIsNotGivenMoreTilesThanBlocks) {
  EXPECT_EQ(kernels_of(softmax_plan({999, 768}, 1, false, {.max_blocks = 100})), "rowwise_held");
}

TEST(Planner, PatchesLeaveANarrowKernelItsNarrowStrides) {
  const Dims shape{3, 2, 16};
  const Tensor input = tensor_at(std::uintptr_t{1} << 56, 4, shape, {96, 16, Index{1} << 29});
  RowwisePlan plan;
  ASSERT_TRUE(
      plan_rowwise({{"softmax", dense(1, shape), {&input, 1}, 4}, Axes{0}}, {}, {}, plan).ok());
  ASSERT_EQ(kernels_of(plan.summary), "rowwise_spread");
  EXPECT_TRUE(plan.geometry.extents.narrow);
}

TEST(Planner, ALongRowTakesWholeClustersThatTheDeviceCanRun) {
  const auto pieces_of = [](const Plan& plan) { return plan.launches[0].tilings[1].tiles; };
  const Dims shape{9999, 250000};
  EXPECT_EQ(pieces_of(softmax_plan(shape, 1, true)), 16);
  EXPECT_EQ(pieces_of(softmax_plan(shape, 1, true, {.compute_capability = 100})), 8);
  EXPECT_EQ(
      pieces_of(softmax_plan(shape, 1, true, {.multiprocessors = 16, .compute_capability = 90})),
      8);
  EXPECT_EQ(softmax_plan(shape, 1, true, {.max_blocks = 100, .compute_capability = 90})
                .launches[0]
                .blocks,
            96);
  EXPECT_EQ(pieces_of(softmax_plan({9999, 20000}, 1, true)), 1);
}

}  // namespace
}  // namespace assay::detail
