#include "reference/oracles/reduction.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace assay::reference {
namespace {

Interval reduce(Fold fold, DType dtype, const std::vector<Real>& values, std::int64_t depth = 0) {
  const auto count = static_cast<std::int64_t>(values.size());
  const auto oracle = make_oracle(fold, {dtype, dtype, count, depth > 0 ? depth : count});
  for (std::int64_t index = 0; index < count; ++index)
    oracle->add({values[index], 1, index, index});
  return oracle->result();
}

std::vector<Real> normal_floats(std::size_t count, float mean) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal(mean, 1);
  std::vector<Real> values(count);
  for (Real& value : values) value = normal(random);
  return values;
}

TEST(Reduction, SmallIntegersAllowNoErrorSoADroppedElementShows) {
  std::vector<Real> values(4097, 1);
  const Interval total = reduce(Fold::sum, DType::f32, values);
  EXPECT_TRUE(total.is_exact());
  EXPECT_FALSE(total.contains(4096));
}

TEST(Reduction, TheSumBoundHoldsForFloatSumsInAnyOrderAndFailsAHalfAccumulator) {
  std::vector<Real> values = normal_floats(1000, 3);
  const Interval allowed = reduce(Fold::sum, DType::f32, values);
  std::mt19937 random(2);
  for (int order = 0; order < 50; ++order) {
    std::shuffle(values.begin(), values.end(), random);
    float total = 0;
    for (const Real value : values) total += static_cast<float>(value);
    EXPECT_TRUE(allowed.contains(total));
  }
  Real narrow = 0;
  for (const Real value : values) narrow = round_to(DType::f16, narrow + value);
  EXPECT_FALSE(allowed.contains(narrow));
}

TEST(Reduction, AShallowerSumGetsATighterBound) {
  const std::vector<Real> values = normal_floats(4096, 0);
  const Interval deep = reduce(Fold::sum, DType::f32, values);
  const Interval shallow = reduce(Fold::sum, DType::f32, values, 12);
  EXPECT_LT(300 * (shallow.high - shallow.low), deep.high - deep.low);
}

TEST(Reduction, TheVarianceBoundRejectsTheTextbookFormulaOnALargeMean) {
  const std::vector<Real> values = normal_floats(500, 1e4F);
  float sum = 0;
  float squares = 0;
  for (const Real value : values) {
    sum += static_cast<float>(value);
    squares += static_cast<float>(value * value);
  }
  const Interval allowed = reduce(Fold::var, DType::f32, values, 20);
  EXPECT_NEAR(static_cast<double>(allowed.ideal), 1, 0.2);
  EXPECT_LT(allowed.high - allowed.low, 0.01L);
  EXPECT_FALSE(allowed.contains(squares / 500 - (sum / 500) * (sum / 500)));
}

TEST(Reduction, EmptyInputsGiveTheContractsIdentities) {
  EXPECT_EQ(reduce(Fold::sum, DType::f16, {}).ideal, 0);
  EXPECT_EQ(reduce(Fold::prod, DType::f16, {}).ideal, 1);
  EXPECT_EQ(reduce(Fold::all, DType::boolean, {}).ideal, 1);
  EXPECT_EQ(reduce(Fold::any, DType::boolean, {}).ideal, 0);
  EXPECT_EQ(reduce(Fold::norm2, DType::f32, {}).ideal, 0);
  EXPECT_EQ(reduce(Fold::logsumexp, DType::f32, {}).ideal, -infinity);
  EXPECT_FALSE(reduce(Fold::mean, DType::f32, {}).has_numbers());
  EXPECT_FALSE(reduce(Fold::var, DType::f32, {}).has_numbers());
}

TEST(Reduction, TiesAndNanGoToTheFirst) {
  EXPECT_EQ(reduce(Fold::argmax, DType::f32, {1, 4, 4}).ideal, 1);
  EXPECT_EQ(reduce(Fold::argmin, DType::f32, {0, -0.0L}).ideal, 0);
  EXPECT_EQ(reduce(Fold::argmin, DType::f32, {-infinity, not_a_number, not_a_number}).ideal, 1);
}

TEST(Reduction, AHalfSumMayNotOverflowOnTheWay) {
  EXPECT_FALSE(reduce(Fold::sum, DType::f16, {60000, 60000, -60000, -60000}).contains(infinity));
  EXPECT_TRUE(reduce(Fold::sum, DType::f32, {3e38F, 3e38F, -3e38F}).contains(infinity));
}

TEST(Reduction, MultiplicitiesEqualRepetition) {
  for (const Fold fold : {Fold::sum, Fold::prod, Fold::var, Fold::norm2, Fold::logsumexp}) {
    const auto oracle = make_oracle(fold, {DType::f32, DType::f32, 5, 5});
    oracle->add({1.5L, 3, 0, 4});
    oracle->add({-2, 2, 1, 3});
    const Interval repeated = reduce(fold, DType::f32, {1.5L, -2, 1.5L, -2, 1.5L});
    EXPECT_EQ(oracle->result().low, repeated.low);
    EXPECT_EQ(oracle->result().high, repeated.high);
  }
}

TEST(Reduction, ANormWhoseSquaresOverflowMayStillBeRight) {
  const auto oracle = make_oracle(Fold::norm2, {DType::f32, DType::f32, 1, 1});
  oracle->add({0x1p100L, 1, 0, 0});
  EXPECT_TRUE(oracle->result().contains(0x1p100L));
  EXPECT_TRUE(oracle->result().contains(infinity));
  EXPECT_FALSE(oracle->result().contains(0x1.fp99L));
}

TEST(Reduction, LogSoftmaxKeepsItsLogarithmUnderALargePeakAndFarBelowIt) {
  const auto oracle = make_softmax_oracle({DType::f32, DType::f32, 4, 4});
  const Real peak = 1e7L;
  oracle->add({peak, 2, 0, 1});
  oracle->add({peak - 200, 1, 2, 2});
  oracle->add({-infinity, 1, 3, 3});
  EXPECT_TRUE(oracle->log_share_of(peak).contains(-std::log(2.0F)));
  EXPECT_FALSE(oracle->log_share_of(peak).contains(1e7F - (1e7F + std::log(2.0F))));
  EXPECT_TRUE(oracle->log_share_of(peak - 200).contains(-200 - std::log(2.0F)));
  EXPECT_FALSE(oracle->log_share_of(peak - 200).contains(-infinity));
  EXPECT_TRUE(oracle->log_share_of(-infinity).contains(-infinity));
  oracle->add({infinity, 1, 4, 4});
  EXPECT_FALSE(oracle->log_share_of(peak).has_numbers());
}

Interval over_whole_range(Fold fold, const std::vector<Real>& values) {
  const auto count = std::ssize(values);
  const auto oracle = make_oracle(fold, {.dtype = DType::f32,
                                         .output = DType::f32,
                                         .count = count,
                                         .depth = count,
                                         .has_whole_range = true});
  for (const Real value : values) oracle->add({value, 1, 0, 0});
  return oracle->result();
}

TEST(Reduction, OnlyTheWholeRangeForbidsLeavingItOnTheWay) {
  struct Example {
    Fold fold;
    std::vector<Real> values;
    Real right;
    Real plain;
  };
  const Real top = largest(DType::f32);
  for (const auto& [fold, values, right, plain] :
       {Example{Fold::mean, {top, top, top}, top, infinity},
        Example{Fold::mean, {top, top, -top, -top}, 0, not_a_number},
        Example{Fold::norm2, {0x1p66L, 1, 1}, 0x1p66L, infinity},
        Example{Fold::norm2, {0x3p-100L, 0x4p-100L}, 0x5p-100L, 0},
        Example{Fold::var, {0x1p63L, -0x1p63L, 0x1p63L, -0x1p63L}, 0x1p126L, infinity}}) {
    const Interval strict = over_whole_range(fold, values);
    EXPECT_TRUE(strict.contains(right)) << right;
    EXPECT_FALSE(strict.contains(plain)) << right;
    EXPECT_TRUE(right == 0 || !strict.contains(right * 0.999L)) << right;
    EXPECT_TRUE(reduce(fold, DType::f32, values).contains(plain)) << right;
  }
}

TEST(Reduction, AResultBeyondTheWholeRangeIsNeverFinite) {
  const Real top = largest(DType::f32);
  for (const Fold fold : {Fold::norm2, Fold::var}) {
    EXPECT_TRUE(over_whole_range(fold, {top, -top}).contains(infinity));
    EXPECT_FALSE(over_whole_range(fold, {top, -top}).contains(top));
  }
}

}  // namespace
}  // namespace assay::reference
