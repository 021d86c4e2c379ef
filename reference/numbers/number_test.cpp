#include "reference/numbers/number.hpp"

#include <gtest/gtest.h>
#include <mpfr.h>

#include <cmath>

namespace assay::reference {
namespace {

Real rounded_by_mpfr(DType dtype, Real value) {
  const Format& format = format_of(dtype);
  const int bias = (1 << (format.exponent_bits - 1)) - 1;
  const mpfr_exp_t old_least = mpfr_get_emin();
  const mpfr_exp_t old_most = mpfr_get_emax();
  mpfr_t number;
  mpfr_init2(number, format.precision);
  int direction = mpfr_set_ld(number, value, MPFR_RNDN);
  mpfr_set_emin(3 - bias - format.precision);
  mpfr_set_emax(bias + 1);
  direction = mpfr_check_range(number, direction, MPFR_RNDN);
  mpfr_subnormalize(number, direction, MPFR_RNDN);
  const Real result = mpfr_get_ld(number, MPFR_RNDN);
  mpfr_set_emin(old_least);
  mpfr_set_emax(old_most);
  mpfr_clear(number);
  return result;
}

TEST(Number, EveryHalfSurvivesDecodingAndEncoding) {
  for (const DType dtype : {DType::f16, DType::bf16}) {
    for (Bits bits = 0; bits < 65536; ++bits) {
      const Real value = decode(dtype, bits);
      if (std::isnan(value)) continue;
      ASSERT_EQ(encode(dtype, value), bits) << name_of(dtype);
    }
  }
}

TEST(Number, EveryHalfMidpointAndItsNeighboursRoundAsMpfrDoes) {
  for (const DType dtype : {DType::f16, DType::bf16}) {
    for (Bits bits = 0; std::isfinite(decode(dtype, bits)); ++bits) {
      const Real lower = decode(dtype, bits);
      const Real midpoint = lower + ulp_at(dtype, lower) / 2;
      for (const Real value :
           {midpoint, std::nextafter(midpoint, 0.0L), std::nextafter(midpoint, infinity)}) {
        ASSERT_TRUE(is_same_value(round_to(dtype, value), rounded_by_mpfr(dtype, value)))
            << name_of(dtype) << " " << value;
        ASSERT_TRUE(is_same_value(round_to(dtype, -value), rounded_by_mpfr(dtype, -value)));
      }
    }
  }
}

TEST(Number, KnownHalves) {
  EXPECT_EQ(decode(DType::f16, 0x3c00), 1);
  EXPECT_EQ(decode(DType::f16, 0x0001), 0x1p-24L);
  EXPECT_EQ(largest(DType::f16), 65504);
  EXPECT_EQ(decode(DType::bf16, 0xc040), -3);
  EXPECT_EQ(round_to(DType::f16, 1e4000L), infinity);
  EXPECT_EQ(encode(DType::bf16, -1e-4000L), 0x8000U);
}

TEST(Number, EightBitFloatsHaveTheirPublishedRangesAndRoundToEven) {
  EXPECT_EQ(largest(DType::e4m3), 448);
  EXPECT_EQ(largest(DType::e5m2), 57344);
  EXPECT_EQ(smallest_subnormal(DType::e4m3), 0x1p-9L);
  EXPECT_EQ(smallest_subnormal(DType::e5m2), 0x1p-16L);
  EXPECT_TRUE(std::isnan(decode(DType::e4m3, 0x7f)));
  EXPECT_EQ(decode(DType::e5m2, 0x7c), infinity);
  EXPECT_EQ(round_to(DType::e4m3, 1e9), 448);
  for (const DType dtype : {DType::e4m3, DType::e5m2}) {
    for (Bits bits = 0; decode(dtype, bits) < largest(dtype); ++bits) {
      EXPECT_EQ(encode(dtype, -decode(dtype, bits)), bits | 0x80);
      EXPECT_EQ(encode(dtype, (decode(dtype, bits) + decode(dtype, bits + 1)) / 2),
                bits + bits % 2);
    }
  }
}

TEST(Number, CastsToEightBitFloatsSaturate) {
  EXPECT_EQ(cast(DType::f32, DType::e5m2, 61440), 57344);
  EXPECT_EQ(cast(DType::f16, DType::e5m2, -infinity), -57344);
  EXPECT_EQ(cast(DType::f64, DType::e4m3, infinity), 448);
  EXPECT_EQ(cast(DType::e5m2, DType::e5m2, infinity), infinity);
  EXPECT_TRUE(std::isnan(cast(DType::f32, DType::e4m3, not_a_number)));
}

TEST(Number, FloatsSaturateToIntegersAndIntegersWrap) {
  EXPECT_EQ(cast(DType::f32, DType::i8, -3.9L), -3);
  EXPECT_EQ(cast(DType::f32, DType::u8, -3.9L), 0);
  EXPECT_EQ(cast(DType::f64, DType::i64, 0x1p63L), 0x1p63L - 1);
  EXPECT_EQ(cast(DType::f32, DType::i32, not_a_number), 0);
  EXPECT_EQ(cast(DType::f32, DType::boolean, not_a_number), 1);
  EXPECT_EQ(cast(DType::i32, DType::i8, 200), -56);
  EXPECT_EQ(cast(DType::i32, DType::boolean, 256), 1);
}

}  // namespace
}  // namespace assay::reference
