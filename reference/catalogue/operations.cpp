#include "reference/catalogue/operations.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>

namespace assay::reference {
namespace {

using enum DType;
using A = const Arithmetic&;
using X = const Arguments&;

constexpr DTypeSet floats{f16, bf16, f32, f64};
constexpr DTypeSet numbers{f16, bf16, f32, f64, i8, u8, i32, i64};
constexpr DTypeSet every = DTypeSet::every();

Interval is(Real value) { return Interval::exactly(value); }
Interval truth(bool value) { return is(value ? 1 : 0); }
Interval first(A /*arithmetic*/, X x) { return is(x[0]); }

template <const MathFunction& Function>
Interval function(A a, X x) {
  return a.apply(Function, is(x[0]));
}

Interval distance(A a, X x) { return a.abs(a.sub(is(x[0]), is(x[1])).ideal); }

// The struct operations see an i64 as two i32.
Real low_half(Real pair) { return wrap_to(i32, encode(i64, pair)); }
Real high_half(Real pair) { return wrap_to(i32, encode(i64, pair) >> 32); }

// clang-format off
const Operation catalogue[] = {
    {"copy", 1, every, first},
    {"cast", 1, every, first, Fold::none, Gives::any_dtype},
    {"fill", 0, every, first},
    {"neg", 1, numbers, [](A a, X x) { return a.neg(x[0]); }},
    {"abs", 1, every, [](A a, X x) { return a.abs(x[0]); }},
    {"relu", 1, every, [](A, X x) { return is(maximum(x[0], 0)); }},
    {"sqrt", 1, floats, [](A a, X x) { return a.sqrt(x[0]); }},
    {"rsqrt", 1, floats, function<math::rsqrt>},
    {"exp", 1, floats, function<math::exp>},
    {"log", 1, floats, function<math::log>},
    {"sin", 1, floats, function<math::sin>},
    {"cos", 1, floats, function<math::cos>},
    {"tanh", 1, floats, function<math::tanh>},
    {"sigmoid", 1, floats, [](A a, X x) { return a.sigmoid(x[0]); }},
    {"erf", 1, floats, function<math::erf>},
    {"gelu", 1, floats, [](A a, X x) { return a.gelu(x[0]); }},
    {"add", 2, every, [](A a, X x) { return a.add(is(x[0]), is(x[1])); }},
    {"sub", 2, numbers, [](A a, X x) { return a.sub(is(x[0]), is(x[1])); }},
    {"mul", 2, every, [](A a, X x) { return a.mul(is(x[0]), is(x[1])); }},
    {"div", 2, floats, [](A a, X x) { return a.div(is(x[0]), is(x[1])); }},
    {"pow", 2, floats, [](A a, X x) { return a.pow(x[0], x[1]); }},
    {"minimum", 2, every, [](A, X x) { return is(minimum(x[0], x[1])); }},
    {"maximum", 2, every, [](A, X x) { return is(maximum(x[0], x[1])); }},
    {"eq", 2, every, [](A, X x) { return truth(x[0] == x[1]); }, Fold::none, Gives::boolean},
    {"lt", 2, every, [](A, X x) { return truth(x[0] < x[1]); }, Fold::none, Gives::boolean},
    {"le", 2, every, [](A, X x) { return truth(x[0] <= x[1]); }, Fold::none, Gives::boolean},
    {"where", 3, every, [](A, X x) { return is(x[0] != 0 ? x[1] : x[2]); }},
    {"fma", 3, floats, [](A a, X x) { return a.fma(x[0], x[1], x[2]); }},

    {"sum", 1, every, first, Fold::sum},
    {"prod", 1, every, first, Fold::prod},
    {"min", 1, every, first, Fold::min},
    {"max", 1, every, first, Fold::max},
    {"argmin", 1, every, first, Fold::argmin},
    {"argmax", 1, every, first, Fold::argmax},
    {"any", 1, every, first, Fold::any},
    {"all", 1, every, first, Fold::all},
    {"mean", 1, floats, first, Fold::mean},
    {"var", 1, floats, first, Fold::var},
    {"norm2", 1, floats, first, Fold::norm2},
    {"logsumexp", 1, floats, first, Fold::logsumexp},
    {"softmax", 1, floats, first, Fold::softmax},

    {"tanh_fma", 3, floats,
     [](A a, X x) { return a.apply(math::tanh, a.add(a.mul(is(x[0]), is(x[1])), is(x[2]))); },
     Fold::none, Gives::same_dtype, "tanh(a * b + c)"},
    {"swiglu", 2, {bf16, f32},
     [](A a, X x) { return a.mul(a.mul(is(x[0]), a.sigmoid(x[0])), is(x[1])); },
     Fold::none, Gives::same_dtype, "a * sigmoid(a) * b"},
    {"exp_gap", 2, {f16, f64},
     [](A a, X x) { return a.sub(a.apply(math::exp, is(x[0])), a.apply(math::exp, is(x[1]))); },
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
    {"range", 1, {f32}, first, Fold::range, Gives::same_dtype,
     "max - min, by a reducer with a struct accumulator"},
    {"last_positive", 1, {f16, i32}, first, Fold::last_positive, Gives::same_dtype,
     "the last index with a > 0, or -1, by a reducer that takes indices"},
};
// clang-format on

struct UsersOperation {
  std::string formula;
  Operation operation{"", 0, {}, nullptr};
};

std::map<std::string, UsersOperation, std::less<>>& users_operations() {
  static std::map<std::string, UsersOperation, std::less<>> operations;
  return operations;
}

}  // namespace

DType Operation::input_dtype(DType dtype, int input) const {
  return input == 0 && name == "where" ? boolean : dtype;
}

DType Operation::default_output(DType dtype) const {
  if (gives == Gives::boolean || fold == Fold::any || fold == Fold::all) return boolean;
  if (fold == Fold::argmin || fold == Fold::argmax || fold == Fold::last_positive) return i64;
  return (fold == Fold::sum || fold == Fold::prod) && !is_float(dtype) ? i64 : dtype;
}

bool Operation::library_writes(DType dtype, DType output) const {
  return gives == Gives::any_dtype || output == default_output(dtype) ||
         (removes_axes() && is_half(default_output(dtype)) && output == f32);
}

bool Operation::allows_output(DType dtype, DType output) const {
  return is_users || library_writes(dtype, output) ||
         (removes_axes() && default_output(dtype) == i64 && output == i32);
}

Interval Operation::term(DType dtype, const Arguments& x, bool narrow) const {
  return element(Arithmetic(is_fused() && !narrow ? working_type(dtype) : dtype), x);
}

Interval Operation::elementwise_result(DType dtype, DType output, const Arguments& x,
                                       bool narrow) const {
  if (gives == Gives::any_dtype) return Interval::exactly(cast(dtype, output, x[0]));
  return is_fused() ? term(dtype, x, narrow).rounded_to(output) : term(dtype, x);
}

std::span<const Operation> operations() { return catalogue; }

const Operation* find_operation(std::string_view name) {
  const auto* found =
      std::find_if(std::begin(catalogue), std::end(catalogue),
                   [&](const Operation& operation) { return operation.name == name; });
  if (found != std::end(catalogue)) return found;
  const auto users = users_operations().find(name);
  return users != users_operations().end() ? &users->second.operation : nullptr;
}

void define_operation(Operation operation) {
  if (const Operation* const known = find_operation(operation.name);
      known != nullptr && !known->is_users) {
    throw std::invalid_argument("the harness has an operation of that name; choose another");
  }
  auto& [name, kept] = *users_operations().try_emplace(std::string(operation.name)).first;
  kept.formula = operation.formula;
  kept.operation = std::move(operation);
  kept.operation.name = name;
  kept.operation.formula = kept.formula;
  kept.operation.is_users = true;
}

}  // namespace assay::reference
