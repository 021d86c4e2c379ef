#include "reference/catalogue/catalogue.hpp"

#include <gtest/gtest.h>

namespace assay::reference {
namespace {

Interval result(const char* name, DType dtype, const Arguments& arguments) {
  const Operation& op = *Catalogue().find(name);
  return op.elementwise_result(dtype, op.default_output(dtype), arguments);
}

TEST(Operations, CorrectlyRoundedOnesAllowOneValue) {
  const Interval sum = result("add", DType::f16, {2048, 1});
  EXPECT_TRUE(sum.contains(2048));
  EXPECT_FALSE(sum.contains(2050));
  // Rounded to 64 bits first, this sum would tie and go down.
  EXPECT_EQ(result("add", DType::f64, {1, 0x1p-53L + 0x1p-105L}).ideal, 1 + 0x1p-52L);
}

TEST(Operations, FmaRoundsOnceEvenWhenTheAddendIsFarBelowTheProduct) {
  // 261 lies midway between two bf16 values.
  EXPECT_EQ(result("fma", DType::bf16, {1.5L, 174, 0}).ideal, 260);
  EXPECT_EQ(result("fma", DType::bf16, {1.5L, 174, 0x1p-100L}).ideal, 262);
}

TEST(Operations, SignedZerosAndNanFollowTheContract) {
  EXPECT_TRUE(is_same_value(result("minimum", DType::f32, {0, -0.0L}).ideal, -0.0L));
  EXPECT_FALSE(result("maximum", DType::f32, {-0.0L, 0}).contains(-0.0L));
  EXPECT_FALSE(result("maximum", DType::f32, {1, not_a_number}).has_numbers());
  EXPECT_FALSE(result("relu", DType::f32, {not_a_number}).contains(0));
}

TEST(Operations, IntegersWrap) {
  EXPECT_EQ(result("add", DType::i8, {127, 1}).ideal, -128);
  EXPECT_EQ(result("abs", DType::i64, {-0x1p63L}).ideal, -0x1p63L);
  EXPECT_EQ(result("neg", DType::u8, {1}).ideal, 255);
  EXPECT_EQ(result("add", DType::boolean, {1, 1}).ideal, 1);
}

TEST(Operations, FunctionsAllowExactlyTheirUlps) {
  const Interval single = result("exp", DType::f32, {1});
  for (const int sign : {-1, 1}) {
    EXPECT_TRUE(single.contains(step_outwards(DType::f32, single.ideal, 2 * sign)));
    EXPECT_FALSE(single.contains(step_outwards(DType::f32, single.ideal, 3 * sign)));
  }
  const Interval half = result("exp", DType::f16, {1});
  EXPECT_EQ(half.low, 2.716796875L);
  EXPECT_EQ(half.high, 2.71875L);
  EXPECT_FALSE(result("exp", DType::f32, {1000}).contains(largest(DType::f32)));
}

TEST(Operations, PowHandlesExponentsAtThe64BitLimit) {
  EXPECT_EQ(result("pow", DType::f64, {1 + 0x1p-52L, -0x1p63L}).ideal, 0);
  EXPECT_EQ(result("pow", DType::f64, {-infinity, -0x1p63L}).ideal, 0);
  EXPECT_EQ(result("pow", DType::f64, {-0.5L, -0x1p63L}).ideal, infinity);
}

TEST(Operations, AFusedDifferenceInheritsTheErrorOfItsTerms) {
  const Interval gap = result("exp_gap", DType::f64, {1, 1});
  EXPECT_EQ(gap.high, 2 * ulp_at(DType::f64, 2.7L));
  EXPECT_EQ(gap.low, -gap.high);
}

}  // namespace
}  // namespace assay::reference
