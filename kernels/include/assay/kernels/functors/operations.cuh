// The elementwise operations, on computed types: 16-bit floats arrive as float.
#pragma once

#include "assay/kernels/common/hardware.cuh"
#include "assay/kernels/common/numbers.cuh"

namespace assay::detail::operations {

// Integer arithmetic is done unsigned, where it wraps. For bool, add is "or" and mul is "and".
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

// nvcc fuses a plain + or * with its neighbour, even one inside expf, but never these intrinsics.
struct Add {
  ASSAY_DEVICE float operator()(float a, float b) const { return __fadd_rn(a, b); }
  ASSAY_DEVICE double operator()(double a, double b) const { return __dadd_rn(a, b); }
  template <class T>
  ASSAY_DEVICE T operator()(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
  }
};

struct Sub {
  template <class T>
  ASSAY_DEVICE T operator()(T a, T b) const {
    if constexpr (Floating<T>) {
      return Add{}(a, -b);
    } else {
      return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
    }
  }
};

struct Mul {
  ASSAY_DEVICE float operator()(float a, float b) const { return __fmul_rn(a, b); }
  ASSAY_DEVICE double operator()(double a, double b) const { return __dmul_rn(a, b); }
  template <class T>
  ASSAY_DEVICE T operator()(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
  }
};

struct Div {
  ASSAY_DEVICE float operator()(float a, float b) const { return __fdiv_rn(a, b); }
  ASSAY_DEVICE double operator()(double a, double b) const { return a / b; }
};

struct Minimum {
  template <class T>
  ASSAY_DEVICE T operator()(T a, T b) const {
    if constexpr (Floating<T>) {
      return float_minimum(a, b);
    } else {
      return b < a ? b : a;
    }
  }
};

struct Maximum {
  template <class T>
  ASSAY_DEVICE T operator()(T a, T b) const {
    if constexpr (Floating<T>) {
      return float_maximum(a, b);
    } else {
      return a < b ? b : a;
    }
  }
};

struct Eq {
  template <class T>
  ASSAY_DEVICE bool operator()(T a, T b) const {
    return a == b;
  }
};

struct Lt {
  template <class T>
  ASSAY_DEVICE bool operator()(T a, T b) const {
    return a < b;
  }
};

struct Le {
  template <class T>
  ASSAY_DEVICE bool operator()(T a, T b) const {
    return a <= b;
  }
};

struct Neg {
  template <class T>
  ASSAY_DEVICE T operator()(T x) const {
    if constexpr (Floating<T>) {
      return -x;
    } else {
      return Sub{}(T{0}, x);
    }
  }
};

struct Abs {
  template <class T>
  ASSAY_DEVICE T operator()(T x) const {
    if constexpr (Floating<T>) {
      return fabs(x);
    } else if constexpr (std::is_signed_v<T>) {
      return x < 0 ? Neg{}(x) : x;
    } else {
      return x;
    }
  }
};

struct Relu {
  template <class T>
  ASSAY_DEVICE T operator()(T x) const {
    return Maximum{}(x, T{0});
  }
};

struct Square {
  template <class T>
  ASSAY_DEVICE T operator()(T x) const {
    return Mul{}(x, x);
  }
};

#define ASSAY_LIBRARY_FUNCTION(Name, for_float, for_double)                  \
  struct Name {                                                              \
    ASSAY_DEVICE float operator()(float x) const { return for_float(x); }    \
    ASSAY_DEVICE double operator()(double x) const { return for_double(x); } \
  };
ASSAY_LIBRARY_FUNCTION(Sqrt, __fsqrt_rn, ::sqrt)
ASSAY_LIBRARY_FUNCTION(Rsqrt, ::rsqrtf, ::rsqrt)
ASSAY_LIBRARY_FUNCTION(Exp, ::expf, ::exp)
ASSAY_LIBRARY_FUNCTION(Log, ::logf, ::log)
ASSAY_LIBRARY_FUNCTION(Sin, ::sinf, ::sin)
ASSAY_LIBRARY_FUNCTION(Cos, ::cosf, ::cos)
ASSAY_LIBRARY_FUNCTION(Tanh, ::tanhf, ::tanh)
ASSAY_LIBRARY_FUNCTION(Erf, ::erff, ::erf)
ASSAY_LIBRARY_FUNCTION(Erfc, ::erfcf, ::erfc)
#undef ASSAY_LIBRARY_FUNCTION

struct Pow {
  ASSAY_DEVICE float operator()(float a, float b) const { return ::powf(a, b); }
  ASSAY_DEVICE double operator()(double a, double b) const { return ::pow(a, b); }
};

// exp(-|x|) cannot overflow, so the subnormal results of very negative inputs survive.
struct Sigmoid {
  template <class T>
  ASSAY_DEVICE T operator()(T x) const {
    const T decay = Exp{}(-Abs{}(x));
    return Div{}(x < 0 ? decay : T{1}, Add{}(T{1}, decay));
  }
};

// By erfc, because 1 + erf cancels for negative inputs.
struct Gelu {
  template <class T>
  ASSAY_DEVICE T operator()(T x) const {
    if (x == lowest<T>) return -T{0};
    const T tail = Erfc{}(Mul{}(x, static_cast<T>(-0.70710678118654752440)));
    return Mul{}(Mul{}(x, T{0.5}), tail);
  }
};

struct Where {
  template <class T>
  ASSAY_DEVICE T operator()(bool condition, T a, T b) const {
    return condition ? a : b;
  }
};

struct Fma {
  ASSAY_DEVICE float operator()(float a, float b, float c) const { return ::fmaf(a, b, c); }
  ASSAY_DEVICE double operator()(double a, double b, double c) const { return ::fma(a, b, c); }
};

// Rounds to the odd neighbour, so that rounding on to 16 bits equals one rounding of the exact
// value.
struct FmaForHalves {
  ASSAY_DEVICE float operator()(float a, float b, float c) const {
    const float down = __fmaf_rd(a, b, c);
    const float up = __fmaf_ru(a, b, c);
    return (__float_as_uint(down) & 1U) != 0 ? down : up;
  }
};

template <class T>
using FmaOf = std::conditional_t<HalfFloat<T>, FmaForHalves, Fma>;

}  // namespace assay::detail::operations

namespace assay::detail {

// An operation as a function of stored elements.
template <class Operation>
struct OnElements {
  static constexpr bool takes_any_element = true;

  template <class... T>
  ASSAY_DEVICE auto operator()(const T&... elements) const {
    return Operation{}(widen(elements)...);
  }
};

struct Widen {
  static constexpr bool takes_any_element = true;

  template <class T>
  ASSAY_DEVICE Computed<T> operator()(const T& element) const {
    return widen(element);
  }
};

template <class T>
struct Constant {
  double real;
  std::int64_t integer;
  bool is_real;

  ASSAY_DEVICE T operator()() const { return is_real ? convert<T>(real) : convert<T>(integer); }
};

}  // namespace assay::detail
