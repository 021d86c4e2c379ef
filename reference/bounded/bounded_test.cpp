// The bounds against real float arithmetic: every good way fits, and a bad one does not.
#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>
#include <numeric>
#include <random>

#include "reference/bounded/steps.hpp"

namespace assay::reference {
namespace {

const BoundedArithmetic usual({});

Bounded step(std::string_view name, const Step::Arguments& x,
             const BoundedArithmetic& arithmetic = usual) {
  for (const auto steps : {plain_steps(), library_steps()}) {
    if (const auto found = std::ranges::find(steps, name, &Step::name); found != steps.end())
      return found->apply(arithmetic, x);
  }
  throw std::invalid_argument(std::string(name));
}

Bounded sum_of(const std::vector<float>& terms, const BoundedArithmetic& arithmetic = usual) {
  Bounded total = arithmetic.real(0);
  for (const float term : terms) total = arithmetic.add(total, arithmetic.real(term));
  return total;
}

std::vector<float> normal_values(std::size_t count, unsigned seed, float mean = 0) {
  std::mt19937 random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = std::normal_distribution<float>(mean, 1)(random);
  return values;
}

float pairwise_sum(std::span<const float> terms) {
  if (terms.size() == 1) return terms[0];
  return pairwise_sum(terms.first(terms.size() / 2)) +
         pairwise_sum(terms.subspan(terms.size() / 2));
}

TEST(Bounded, ASumHoldsInAnyOrder) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::vector<float> terms = normal_values(2 + seed, seed, seed % 2 == 0 ? 0.F : 3.F);
    const Interval allowed = usual.stored(sum_of(terms), DType::f32);
    for (int order = 0; order < 3; ++order) {
      EXPECT_TRUE(allowed.contains(std::accumulate(terms.begin(), terms.end(), 0.F))) << seed;
      EXPECT_TRUE(allowed.contains(pairwise_sum(terms))) << seed;
      std::ranges::sort(terms);
      if (order == 1) std::ranges::reverse(terms);
    }
    EXPECT_FALSE(allowed.contains(pairwise_sum(terms) - terms[0])) << seed;
  }
}

TEST(Bounded, AProductMayBeFusedOrHaveItsFactorMovedIn) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const std::vector<float> a = normal_values(1 + seed % 40, seed);
    const std::vector<float> b = normal_values(a.size(), seed + 1000);
    const float scale = 0.37F;
    Bounded total = usual.real(0);
    float fused = 0;
    float scaled_first = 0;
    for (std::size_t each = 0; each < a.size(); ++each) {
      total = usual.add(total, usual.mul(usual.real(a[each]), usual.real(b[each])));
      fused = std::fma(a[each], b[each], fused);
      scaled_first += a[each] * scale * b[each];
    }
    const Interval allowed = usual.stored(usual.mul(total, usual.real(scale)), DType::f32);
    EXPECT_TRUE(allowed.contains(fused * scale)) << seed;
    EXPECT_TRUE(allowed.contains(scaled_first)) << seed;
  }
}

TEST(Bounded, DataThatIsExactInEveryOrderIsJudgedExactly) {
  EXPECT_TRUE(usual.stored(sum_of(std::vector(100000, 3.F)), DType::f32).is_exact());
  EXPECT_TRUE(usual.stored(usual.mul(sum_of({1, -2, 0.5}), usual.real(3)), DType::f32).is_exact());
  // The total is small, and one order rounds on the way to it.
  EXPECT_TRUE(usual.stored(sum_of({0x1p24F, 1, -0x1p24F}), DType::f32).contains(0));
}

TEST(Bounded, AMeanMayBeARunningOneOverZerosToo) {
  for (const int count : {4, 7, 64, 1000, 4096}) {
    std::vector<float> terms(count);
    terms[0] = 1;
    float mean = 0;
    for (int each = 0; each < count; ++each) mean += (terms[each] - mean) * (1.F / float(each + 1));
    const Interval allowed =
        usual.stored(usual.div(sum_of(terms), usual.integer(count)), DType::f32);
    EXPECT_TRUE(allowed.contains(mean)) << count;
    EXPECT_FALSE(allowed.contains(1.001F * mean)) << count;
  }
  EXPECT_TRUE(is_point(usual.settled(usual.div(sum_of({3}), usual.integer(1)))));
}

TEST(Bounded, ARunningMeanOfAFewTermsThatCancelIsAllowed) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> anywhere(-1, 1);
  for (int trial = 0; trial < 30000; ++trial) {
    std::vector<float> terms(2 + trial % 5);
    float mean = 0;
    for (std::size_t each = 0; each < terms.size(); ++each) {
      terms[each] = anywhere(random);
      mean += (terms[each] - mean) * (1.F / float(each + 1));
    }
    const Interval allowed =
        usual.stored(usual.div(sum_of(terms), usual.integer(terms.size())), DType::f32);
    ASSERT_TRUE(allowed.contains(mean)) << trial;
    ASSERT_FALSE(allowed.contains(mean + 2e-6F)) << trial;
  }
}

TEST(Bounded, ARunningMeanOfAnInfiniteSquareMayBeNanButAHiddenScoreMayNot) {
  const auto halved = [](float last, const BoundedArithmetic& arithmetic) {
    return arithmetic.settled(arithmetic.div(sum_of({1, last}, arithmetic), arithmetic.integer(2)));
  };
  EXPECT_TRUE(halved(INFINITY, usual).allows_nan);
  EXPECT_FALSE(halved(-INFINITY, usual).allows_nan);
  EXPECT_FALSE(halved(INFINITY, BoundedArithmetic({.keeps_non_finite = true})).allows_nan);
}

TEST(Bounded, OverflowIsAllowedOnlyWhereAStepCanOverflow) {
  EXPECT_TRUE(usual.stored(sum_of({3e38F, -3e38F, 3e38F}), DType::f32).contains(infinity));
  EXPECT_FALSE(usual.stored(sum_of({3e38F, -3e38F}), DType::f32).contains(infinity));
  EXPECT_FALSE(usual.stored(sum_of({60000, 60000, -60000}), DType::f16).contains(infinity));
  EXPECT_FALSE(usual.stored(sum_of({1, 2}), DType::f32).allows_nan);
}

TEST(Bounded, TheDefaultTakesAReciprocalAndNoHalfPrecisionStep) {
  int caught = 0;
  const std::vector<float> values = normal_values(1000, 1, 5);
  for (const float value : values) {
    const Interval allowed = usual.stored(usual.div(usual.real(value), usual.real(7)), DType::f32);
    EXPECT_TRUE(allowed.contains(value * (1.F / 7)));
    caught += allowed.contains(round_to(DType::f16, value / 7)) ? 0 : 1;
  }
  EXPECT_GT(caught, 990);
}

TEST(Bounded, AFastExponentialFitsUnlessTheClaimIsPrecise) {
  const BoundedArithmetic precise({.is_precise = true});
  int beyond_precise = 0;
  for (const float x : normal_values(1000, 2, 60)) {
    const float fast = std::exp2(x * std::numbers::log2e_v<float>);
    EXPECT_TRUE(usual.stored(step("exp", {usual.real(x)}), DType::f32).contains(fast));
    const Interval strict = precise.stored(step("exp", {precise.real(x)}, precise), DType::f32);
    EXPECT_TRUE(strict.contains(std::exp(x)));
    beyond_precise += strict.contains(fast) ? 0 : 1;
  }
  EXPECT_GT(beyond_precise, 500);
}

TEST(Bounded, EachLooserWordAllowsWhatTheDefaultDoesNot) {
  const std::vector<float> ones(4100, 1);
  const BoundedArithmetic narrow({.step = DType::f16, .sum = DType::f16});
  EXPECT_TRUE(narrow.stored(sum_of(ones, narrow), DType::f16).contains(2048));
  EXPECT_FALSE(usual.stored(sum_of(ones), DType::f16).contains(2048));

  const BoundedArithmetic tf32({.has_tf32_factors = true});
  const Bounded fine = usual.real(1 + 0x1p-12L);
  EXPECT_TRUE(tf32.stored(tf32.mul(fine, fine), DType::f32).contains(1));
  EXPECT_FALSE(usual.stored(usual.mul(fine, fine), DType::f32).contains(1));
}

TEST(Bounded, AChoiceThatRoundingDecidesAllowsBothSides) {
  const Bounded third = usual.div(usual.real(1), usual.real(3));
  const Bounded near_one = usual.mul(third, usual.real(3));
  const auto chosen = [&](Real limit) {
    const Bounded is_below = step("lt", {near_one, usual.real(limit)});
    return usual.stored(step("where", {is_below, usual.real(5), usual.real(7)}), DType::f32);
  };
  EXPECT_TRUE(chosen(1).contains(5) && chosen(1).contains(7));
  EXPECT_FALSE(chosen(2).contains(7));
}

TEST(Bounded, IntegersAreExactAndWrapWhenStored) {
  const Bounded large = usual.add(usual.integer(0x1p60L), usual.integer(1));
  EXPECT_EQ(usual.stored(large, DType::i64).low, 0x1p60L + 1);
  EXPECT_EQ(usual.stored(usual.integer(200), DType::i8).high, -56);
}

}  // namespace
}  // namespace assay::reference
