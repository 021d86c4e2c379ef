#include "reference/catalogue/fused_examples.hpp"

#include "reference/catalogue/functions.hpp"

namespace assay::reference {
namespace {

using A = const Arithmetic&;
using X = const Arguments&;

Interval is(Real value) { return Interval::exactly(value); }
Interval step(std::string_view name, A a, const Interval& x) {
  return find_function(name)->over(a, {x});
}
Interval distance(A a, X x) { return a.abs(a.sub(is(x[0]), is(x[1])).ideal); }

// The struct operations see an i64 as two i32.
Real low_half(Real pair) { return wrap_to(DType::i32, encode(DType::i64, pair)); }
Real high_half(Real pair) { return wrap_to(DType::i32, encode(DType::i64, pair) >> 32); }

}  // namespace

std::vector<Operation> fused_examples() {
  using enum DType;
  // clang-format off
  return {
    {"tanh_fma", 3, floats,
     [](A a, X x) { return step("tanh", a, a.add(a.mul(is(x[0]), is(x[1])), is(x[2]))); },
     Fold::none, Gives::same_dtype, "tanh(a * b + c)"},
    {"swiglu", 2, {bf16, f32},
     [](A a, X x) { return a.mul(a.mul(is(x[0]), step("sigmoid", a, is(x[0]))), is(x[1])); },
     Fold::none, Gives::same_dtype, "a * sigmoid(a) * b"},
    {"exp_gap", 2, {f16, f64},
     [](A a, X x) { return a.sub(step("exp", a, is(x[0])), step("exp", a, is(x[1]))); },
     Fold::none, Gives::same_dtype, "exp(a) - exp(b)"},
    {"gap_or_triple", 2, {f16, i8, i32},
     [](A a, X x) { return x[0] > x[1] ? a.sub(is(x[0]), is(x[1])) : a.mul(is(3), is(x[1])); },
     Fold::none, Gives::same_dtype, "where(a > b, a - b, 3 * b)"},
    {"half_residual", 1, {f32},
     [](A a, X x) { return a.sub(is(x[0]), is(round_to(f16, x[0]))); },
     Fold::none, Gives::same_dtype, "a - cast<float>(cast<__half>(a))"},
    {"swap_pair", 1, {i64},
     [](A, X x) { return is(wrap_to(i64, encode(i64, x[0]) << 32 | encode(i64, x[0]) >> 32)); },
     Fold::none, Gives::same_dtype, "a functor from a struct of two i32 to that struct"},
    {"sum_sqdiff", 2, floats,
     [](A a, X x) { return a.mul(distance(a, x), distance(a, x)); },
     Fold::sum, Gives::same_dtype, "sum(square(a - b))"},
    {"dot", 2, {bf16, i32},
     [](A a, X x) { return a.mul(is(x[0]), is(x[1])); },
     Fold::sum, Gives::same_dtype, "sum(a * b)"},
    {"nearest", 2, {f32, u8}, distance, Fold::argmin, Gives::same_dtype, "argmin(abs(a - b))"},
    {"sum_pairs", 1, {i64},
     [](A, X x) { return is(low_half(x[0]) + high_half(x[0])); },
     Fold::sum, Gives::same_dtype, "sum of a functor of a struct of two i32"},
    {"range", 1, {f32}, first_argument, Fold::range, Gives::same_dtype,
     "max - min, by a reducer with a struct accumulator"},
    {"last_positive", 1, {f16, i32}, first_argument, Fold::last_positive, Gives::same_dtype,
     "the last index with a > 0, or -1, by a reducer that takes indices"},
    {"fp8_product", 2, {e4m3, e5m2},
     [](A a, X x) { return is(cast(f32, a.dtype(), x[0] * x[1])); },  // exact in f32
     Fold::none, Gives::same_dtype, "cast<T>(cast<float>(a) * cast<float>(b))"},
  };
  // clang-format on
}

}  // namespace assay::reference
