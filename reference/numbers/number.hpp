// Values and their bits. The half conversions here share nothing with CUDA's or the emulator's.
#pragma once

#include <limits>

#include "reference/numbers/dtype.hpp"

namespace assay::reference {

// Holds every value of every dtype exactly.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

using Bits = std::uint64_t;

inline constexpr Real infinity = std::numeric_limits<Real>::infinity();
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

Real decode(DType dtype, Bits bits);
// To a float: one rounding to nearest even, which saturates if it has no infinity. To an integer:
// truncate, saturate, NaN gives 0.
Bits encode(DType dtype, Real value);
inline Real round_to(DType dtype, Real value) { return decode(dtype, encode(dtype, value)); }
// The low bits of a two's complement integer; for bool, whether any is set.
Real wrap_to(DType dtype, Bits bits);
// The contract's cast.
Real cast(DType from, DType to, Real value);

// The finite limits.
Real largest(DType dtype);
Real least(DType dtype);
// For floats only.
Real smallest_subnormal(DType dtype);
Real smallest_normal(DType dtype);
Real unit_roundoff(DType dtype);
// The spacing of the dtype's values at `value`.
Real ulp_at(DType dtype, Real value);
// Moves a float by `steps` values, stopping at zero and at infinity.
Real step_outwards(DType dtype, Real value, int steps);

bool is_signalling_nan(DType dtype, Bits bits);

// -0 comes before +0.
bool comes_before(Real a, Real b);
// Equal with equal signs, or both NaN.
bool is_same_value(Real a, Real b);

}  // namespace assay::reference
