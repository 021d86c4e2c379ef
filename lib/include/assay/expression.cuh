// Building expressions from views, C++ numbers and functors. Nothing runs until one is assigned or
// reduced. 16-bit floats are computed as float and rounded once, when they are stored.
#pragma once

#include "assay/detail/compose.cuh"

namespace assay {

#define ASSAY_UNARY_EXPRESSION(name, Functor, dtypes)            \
  template <detail::Tensorial X>                                 \
  [[nodiscard]] auto name(const X& x) {                          \
    static_assert(detail::takes::dtypes<detail::ElementOf<X>>,   \
                  #name " does not take this element type");     \
    return detail::call_builtin<detail::operations::Functor>(x); \
  }
ASSAY_UNARY_OPERATIONS(ASSAY_UNARY_EXPRESSION)
ASSAY_UNARY_EXPRESSION(square, Square, every_dtype)
ASSAY_UNARY_EXPRESSION(operator-, Neg, numbers)
#undef ASSAY_UNARY_EXPRESSION

#define ASSAY_BINARY_EXPRESSION(name, Functor, dtypes)              \
  template <class A, class B>                                       \
  requires detail::Terms<A, B>                                      \
  auto name(const A& a, const B& b) {                               \
    static_assert(detail::takes::dtypes<detail::ElementOf<A, B>>,   \
                  #name " does not take this element type");        \
    return detail::call_builtin<detail::operations::Functor>(a, b); \
  }
ASSAY_BINARY_OPERATIONS(ASSAY_BINARY_EXPRESSION)
ASSAY_BINARY_EXPRESSION(operator+, Add, every_dtype)
ASSAY_BINARY_EXPRESSION(operator-, Sub, numbers)
ASSAY_BINARY_EXPRESSION(operator*, Mul, every_dtype)
ASSAY_BINARY_EXPRESSION(operator/, Div, floats)
ASSAY_BINARY_EXPRESSION(operator<, Lt, every_dtype)
ASSAY_BINARY_EXPRESSION(operator<=, Le, every_dtype)
#undef ASSAY_BINARY_EXPRESSION

template <class A, class B>
requires detail::Terms<A, B>
auto operator>(const A& a, const B& b) {
  return detail::call_builtin<detail::Swapped<detail::operations::Lt>>(a, b);
}

template <class A, class B>
requires detail::Terms<A, B>
auto operator>=(const A& a, const B& b) {
  return detail::call_builtin<detail::Swapped<detail::operations::Le>>(a, b);
}

template <class A, class B, class C>
requires detail::Terms<A, B, C>
auto fma(const A& a, const B& b, const C& c) {
  using Element = detail::ElementOf<A, B, C>;
  static_assert(detail::Floating<Element>, "fma does not take this element type");
  return detail::call_builtin<detail::operations::FmaOf<Element>>(a, b, c);
}

template <detail::Tensorial Condition, class A, class B>
requires detail::Terms<A, B>
auto where(const Condition& condition, const A& if_true, const B& if_false) {
  using Element = detail::ElementOf<A, B>;
  return detail::call<Element>(detail::operations::Where{}, detail::as_term<bool>(condition),
                               detail::as_term<Element>(if_true),
                               detail::as_term<Element>(if_false));
}

// Converts as assay::cast does. A cast to a 16-bit or 8-bit float rounds there and then. No
// arithmetic takes 8-bit floats, so cast them to float first.
template <class To, detail::Tensorial X>
[[nodiscard]] auto cast(const X& x) {
  return detail::call<To>(detail::CastTo<To>{}, detail::as_expression(x));
}

// `function` has a const __device__ call operator. It gets 16-bit floats as float, and may take and
// return structs.
template <class Function, detail::Tensorial... X>
[[nodiscard]] auto map(const Function& function, const X&... x) {
  // nvcc 12.0 refuses to name a __device__ call in a host function, even in decltype.
  using Result = std::decay_t<
      typename detail::Source<Function, detail::Computed<detail::ElementOf<X>>...>::Value>;
  return detail::call<Result>(detail::UserFunction<Function>{function},
                              detail::as_expression(x)...);
}

}  // namespace assay
