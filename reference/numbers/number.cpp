#include "reference/numbers/number.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace assay::reference {
namespace {

constexpr Bits low_bits(int count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }
constexpr int bias_of(const Format& format) { return (1 << (format.exponent_bits - 1)) - 1; }
constexpr Bits infinity_bits(const Format& format) {
  return low_bits(format.exponent_bits) << (format.precision - 1);
}
constexpr int sign_place(const Format& format) { return 8 * format.size - 1; }
// The least magnitude that is not finite.
constexpr Bits end_bits(const Format& format) {
  return format.has_infinity ? infinity_bits(format) : low_bits(sign_place(format));
}

double power_of_two(int exponent) { return std::bit_cast<double>(Bits(exponent + 1023) << 52); }

Real decode_narrow(const Format& format, Bits bits) {
  const int fraction_bits = format.precision - 1;
  const Bits magnitude = bits & low_bits(sign_place(format));
  const double sign = (bits >> sign_place(format) & 1) != 0 ? -1 : 1;
  if (magnitude >= end_bits(format))
    return format.has_infinity && magnitude == end_bits(format) ? sign * infinity : not_a_number;
  const auto field = static_cast<int>(magnitude >> fraction_bits);
  const Bits significand = (magnitude & low_bits(fraction_bits)) | Bits(field != 0)
                                                                       << fraction_bits;
  return sign * static_cast<double>(significand) *
         power_of_two(std::max(field, 1) - bias_of(format) - fraction_bits);
}

// An inexact result gets an odd last bit, which keeps a later, coarser rounding correct.
Bits magnitude_rounded_to_odd(Real magnitude) {
  const auto nearest = static_cast<double>(magnitude);
  const auto bits = std::bit_cast<Bits>(nearest);
  if (nearest == magnitude) return bits;
  return (nearest > magnitude ? bits - 1 : bits) | 1;
}

Bits encode_narrow(const Format& format, Real value) {
  if (std::isnan(value)) return low_bits(sign_place(format));
  const Bits sign = std::signbit(value) ? Bits{1} << sign_place(format) : 0;
  const Bits wide = magnitude_rounded_to_odd(std::fabs(value));
  const int field = static_cast<int>(wide >> 52) - 1023 + bias_of(format);
  const int dropped = 53 - format.precision + std::max(1 - field, 0);
  if (dropped > 54) return sign;
  const Bits significand = (wide & low_bits(52)) | Bits{1} << 52;
  const Bits remainder = significand & low_bits(dropped);
  const Bits half = Bits{1} << (dropped - 1);
  Bits kept = significand >> dropped;
  if (remainder > half || (remainder == half && kept % 2 == 1)) ++kept;
  const Bits magnitude = (Bits(std::max(field, 1) - 1) << (format.precision - 1)) + kept;
  return sign | std::min(magnitude, end_bits(format) - (format.has_infinity ? 0 : 1));
}

}  // namespace

Real decode(DType dtype, Bits bits) {
  switch (dtype) {
    case DType::f16:
    case DType::bf16:
    case DType::e4m3:
    case DType::e5m2:
      return decode_narrow(format_of(dtype), bits);
    case DType::f32:
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case DType::f64:
      return std::bit_cast<double>(bits);
    case DType::i8:
      return static_cast<std::int8_t>(bits);
    case DType::i32:
      return static_cast<std::int32_t>(bits);
    case DType::i64:
      return static_cast<Real>(static_cast<std::int64_t>(bits));
    case DType::i16:
      return static_cast<std::int16_t>(bits);
    default:
      return static_cast<Real>(bits & low_bits(8 * size_of(dtype)));
  }
}

Bits encode(DType dtype, Real value) {
  if (dtype == DType::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (dtype == DType::f64) return std::bit_cast<Bits>(static_cast<double>(value));
  if (is_float(dtype)) return encode_narrow(format_of(dtype), value);
  if (dtype == DType::boolean) return value != 0 ? 1 : 0;
  if (std::isnan(value)) return 0;
  const Real inside = std::clamp(value, least(dtype), largest(dtype));
  if (inside >= 0) return static_cast<Bits>(inside);
  return static_cast<Bits>(static_cast<std::int64_t>(inside)) & low_bits(8 * size_of(dtype));
}

Real wrap_to(DType dtype, Bits bits) {
  return dtype == DType::boolean ? Real(bits != 0) : decode(dtype, bits);
}

Real cast(DType from, DType to, Real value) {
  if (is_fp8(to) && from != to) return round_to(to, std::clamp(value, least(to), largest(to)));
  if (is_float(from) || is_float(to)) return round_to(to, value);
  return wrap_to(to, static_cast<Bits>(static_cast<std::int64_t>(value)));
}

Real largest(DType dtype) {
  const Format& format = format_of(dtype);
  return is_float(dtype) ? decode(dtype, end_bits(format) - 1)
                         : static_cast<Real>(low_bits(format.precision));
}

Real least(DType dtype) {
  if (is_float(dtype)) return -largest(dtype);
  return format_of(dtype).is_signed ? -largest(dtype) - 1 : 0;
}

Real smallest_normal(DType dtype) { return power_of_two(1 - bias_of(format_of(dtype))); }

Real smallest_subnormal(DType dtype) { return smallest_normal(dtype) * 2 * unit_roundoff(dtype); }

Real unit_roundoff(DType dtype) { return power_of_two(-format_of(dtype).precision); }

Real ulp_at(DType dtype, Real value) {
  const Real magnitude = std::clamp(std::fabs(value), smallest_normal(dtype), largest(dtype));
  const auto binade = static_cast<int>(magnitude_rounded_to_odd(magnitude) >> 52) - 1023;
  return power_of_two(binade) * 2 * unit_roundoff(dtype);
}

Real step_outwards(DType dtype, Real value, int steps) {
  const auto magnitude = static_cast<std::int64_t>(encode(dtype, std::fabs(value)));
  const auto limit = static_cast<std::int64_t>(encode(dtype, infinity));
  const auto moved = static_cast<Bits>(std::clamp<std::int64_t>(magnitude + steps, 0, limit));
  return std::copysign(decode(dtype, moved), value);
}

bool is_signalling_nan(DType dtype, Bits bits) {
  return is_float(dtype) && (bits >> (format_of(dtype).precision - 2) & 1U) == 0 &&
         std::isnan(decode(dtype, bits));
}

bool comes_before(Real a, Real b) {
  return a < b || (a == b && std::signbit(a) && !std::signbit(b));
}

bool is_same_value(Real a, Real b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace assay::reference
