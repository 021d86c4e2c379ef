#include "plan/tiling.hpp"

#include <gtest/gtest.h>

#include <random>

namespace assay::detail {
namespace {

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

TEST(Planner, TheNearestDivisorAgreesWithTryingEachCandidate) {
  const auto by_trying = [](Index extent, Index wanted, Index most) {
    for (Index divisor = wanted; divisor <= most; ++divisor) {
      if (extent % divisor == 0) return divisor;
    }
    while (extent % wanted != 0) --wanted;
    return wanted;
  };
  for (Index extent = 1; extent < 1500; ++extent) {
    for (Index wanted = 1; wanted < 50; ++wanted) {
      for (const Index most : {wanted / 2, wanted, wanted + 1, 16 * wanted}) {
        ASSERT_EQ(divisor_near(extent, wanted, most), by_trying(extent, wanted, most))
            << extent << " " << wanted << " " << most;
      }
    }
  }
  constexpr Index prime = (Index{1} << 31) - 1;
  EXPECT_EQ(divisor_near(prime * prime, 4096, 65536), 1);
  EXPECT_EQ(divisor_near(5003 * prime, 4096, 65536), 5003);
}

}  // namespace
}  // namespace assay::detail
