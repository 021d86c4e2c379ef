#include "reference/catalogue/expression.hpp"

#include <gmock/gmock.h>

namespace assay::reference {
namespace {

Interval in_f32(const char* text, const Arguments& x) {
  return parse_expression(text).element(Arithmetic(DType::f32), x);
}

TEST(Expression, FollowsTheUsualPrecedence) {
  EXPECT_EQ(in_f32("a - b - c * 2 / 4 + -(a + 1)", {8, 3, 6}).ideal, -7);
  EXPECT_EQ(in_f32("where(a >= b + 1, square(a), minimum(b, 0.5))", {3, 2}).ideal, 9);
  EXPECT_EQ(in_f32("where(a >= b + 1, square(a), minimum(b, 0.5))", {2, 2}).ideal, 0.5L);
  EXPECT_TRUE(in_f32("a * b + c", {3, 4, 5}).is_exact());
}

TEST(Expression, FindsItsInputsAndItsReduction) {
  const Expression distance = parse_expression(" sum(abs(a - b)) ");
  EXPECT_EQ(distance.fold, Fold::sum);
  EXPECT_EQ(distance.inputs, 2);
  EXPECT_EQ(parse_expression("maximum(a, 0)").fold, Fold::none);
}

TEST(Expression, AllowsAProductToBeFusedOrNotAndLittleElse) {
  const float a = 1 + 0x1p-12F;
  const float rounded = a * a;
  const Interval allowed = in_f32("a * a - b", {a, rounded});
  EXPECT_TRUE(allowed.contains(0));
  EXPECT_TRUE(allowed.contains(std::fma(a, a, -rounded)));
  EXPECT_LE(allowed.high - allowed.low, 0x1p-23L);
}

TEST(Expression, HoldsWhatFloatArithmeticGives) {
  const Element reference =
      parse_expression("sin(exp(a)) * abs(log(a) - 1) / (1 + cos(a * a) * 0.5)").element;
  for (int step = 1; step < 2000; ++step) {
    const float a = static_cast<float>(step) / 400;
    const Interval allowed = reference(Arithmetic(DType::f32), {a});
    ASSERT_TRUE(allowed.contains(std::sin(std::exp(a)) * std::fabs(std::log(a) - 1) /
                                 (1 + std::cos(a * a) * 0.5F)))
        << a;
    ASSERT_LT(allowed.high - allowed.low, 1e-3L) << a;
  }
}

TEST(Expression, AnErrorNamesThePlaceAndTheCause) {
  const std::pair<const char*, const char*> refused[] = {
      {"a + foo(b)", "character 5: 'foo' is not"},
      {"pow(a)", "expected ','"},
      {"sum(a) + 1", "outermost"},
      {"(a", "expected ')'"},
      {"a +", "expected a number"},
      {"1", "none of a, b and c"},
      {"", "expected a number"}};
  for (const auto& each : refused) {
    EXPECT_THAT([&] { parse_expression(each.first); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(each.second)));
  }
}

}  // namespace
}  // namespace assay::reference
