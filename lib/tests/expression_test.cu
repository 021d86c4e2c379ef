// Every way of spelling an expression. The generated cases cover how fused kernels move data.
#include <cuda_fp8.h>
#include <gtest/gtest.h>

#include <cmath>

#include "assay/fused.cuh"

namespace assay {
namespace {

// The emulator's device memory is host memory.
class Expressions : public testing::Test {
 protected:
  template <class Out, class Expression>
  Out first_of(const Expression& expression) {
    Out results[2] = {};
    EXPECT_EQ(assign(context, view(results, {2}), expression).message(), "");
    return results[0];
  }

  Context context;
  const float values[4] = {0.5F, 3, 2, -1};
  const View<const float> a = view(values, {2});
  const View<const float> b = view(values + 2, {2});
};

TEST_F(Expressions, EveryFunctionAndOperatorMeansItsName) {
  EXPECT_FLOAT_EQ(first_of<float>(sqrt(exp(log(b))) + 2 * rsqrt(b) + 4 * sin(a) + 8 * cos(a) +
                                  16 * tanh(a) + 32 * erf(a)),
                  2 * std::sqrt(2.0F) + 4 * std::sin(0.5F) + 8 * std::cos(0.5F) +
                      16 * std::tanh(0.5F) + 32 * std::erf(0.5F));
  EXPECT_FLOAT_EQ(first_of<float>(sigmoid(a) + 2 * gelu(a) + relu(-a) + abs(neg(b)) / 4 -
                                  pow(a, 3) + fma(a, b, 7)),
                  0.62245933F + 0.69146246F + 0.5F - 0.125F + 8);
  EXPECT_EQ(first_of<float>(div(sub(mul(add(a, 1), b), minimum(a, b)), maximum(a, b))), 1.25F);
}

TEST_F(Expressions, ComparisonsGiveBool) {
  const auto bit = [](const auto& condition, int weight) { return cast<int>(condition) * weight; };
  EXPECT_EQ(
      first_of<int>(bit(a < 0.5, 1) + bit(a <= 0.5, 2) + bit(a > 0.25, 4) + bit(a >= 0.75, 8) +
                    bit(eq(a, 0.5), 16) + bit(lt(1, a), 32) + bit(le(a, b), 64)),
      2 + 4 + 16 + 64);
}

TEST_F(Expressions, ACastToAnEightBitFloatRoundsThereAndSaturates) {
  EXPECT_EQ(first_of<float>(cast<float>(cast<__nv_fp8_e4m3>(a * 34)) * 2), 32);
  EXPECT_EQ(first_of<int>(cast<__nv_fp8_e5m2>(b * -1e9)), -57344);
  EXPECT_EQ(first_of<__nv_fp8_e4m3>(cast<__nv_fp8_e4m3>(b * 1000)).__x, 0x7e);
  EXPECT_EQ(first_of<__nv_fp8_e5m2>(cast<__nv_fp8_e4m3>(b * 1000)).__x, 0x5f);  // 448
}

TEST_F(Expressions, HalvesAreRoundedOnlyWhenStoredOrCast) {
  const __half halves[2] = {2048, 2048};
  const auto x = view(halves, {2});
  EXPECT_EQ(first_of<float>((x + 1 - x) + 2 * (cast<__half>(x + 1) - x)), 1);
}

struct Twice {
  __device__ float operator()(float x) const { return 2 * x; }
};

TEST_F(Expressions, OneWithAUsersFunctorAnywhereInItNeverStartsEarly) {
  const auto holds_user_code = []<class Node, class... In>(const Expression<Node, In...>&) {
    return detail::holds_user_code<detail::Evaluator<Node>>;
  };
  EXPECT_FALSE(holds_user_code(cast<int>(tanh(a * b + 1))));
  EXPECT_TRUE(holds_user_code(cast<int>(tanh(a * map(Twice{}, b) + 1))));
  EXPECT_EQ(first_of<float>(map(Twice{}, b)), 4);
}

TEST_F(Expressions, ReductionsTakeAxesAndOptions) {
  float result = 0;
  bool truth = false;
  EXPECT_TRUE(var(context, view(&result, {1}), a + b, {0}, {.correction = 1}).ok());
  EXPECT_EQ(result, 0.125F);
  EXPECT_TRUE(any(context, view(&truth, {}), a > b).ok());
  EXPECT_TRUE(truth);
  EXPECT_EQ(var(context, view(&result, {}), a + view(values, {3})).message(),
            "var: input 1 has shape (3), which does not broadcast to (2)");
}

}  // namespace
}  // namespace assay
