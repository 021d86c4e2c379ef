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

TEST(Planner, NarrowDividersAreExactUpToTheIntMaximum) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200000; ++trial) {
    const auto divisor = std::max<std::uint32_t>(random() >> (1 + random() % 31), 1);
    const Divider by = divider_for(divisor);
    const std::uint32_t any = random() >> 1;
    for (const std::uint32_t dividend :
         {any, any / divisor * divisor, divisor - 1, std::uint32_t{INT32_MAX}}) {
      const auto high =
          static_cast<std::uint32_t>(std::uint64_t{dividend} * by.narrow_multiplier >> 32);
      ASSERT_EQ((high + dividend) >> by.shift, dividend / divisor);
    }
  }
}

TEST(Planner, RoundingUpIsExactWhereFloatAndAdditionAreNot) {
  EXPECT_EQ(divide_up((Index{1} << 24) + 1, 256), 65537);
  EXPECT_EQ(divide_up(INT64_MAX, 2), Index{1} << 62);
  EXPECT_EQ(divide_up(0, 256), 0);
}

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

std::string kernels_of(const Plan& plan) {
  std::string names;
  for (const PlannedLaunch& launch : std::span(plan.launches).first(plan.launch_count))
    names += (names.empty() ? "" : " ") + std::string(launch.kernel);
  return names;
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

TEST(Planner, OutputsInAnotherOrderAreTurnedOver) {
  const Tensor input = tensor_at(std::uintptr_t{1} << 56, 4, {3000, 500, 3}, {1, 3000, 1500000});
  ReduceRequest request{{"sum", dense(1, {3000, 500}), {&input, 1}, 4}, Axes{2}};
  ReducePlan plan;
  EXPECT_TRUE(plan_reduce(request, {}, {}, plan).ok());
  EXPECT_EQ(kernels_of(plan.summary), "reduce_elements turned");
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
