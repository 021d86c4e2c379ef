// The host side of an expression: joining trees and their lists of views.
#pragma once

#include "assay/detail/nodes.cuh"
#include "assay/detail/operation_list.hpp"
#include "assay/detail/planner.hpp"
#include "assay/view.hpp"

namespace assay {

// A computation on views that has not run yet. It holds pointers, not data.
template <class Node, class... In>
struct Expression {
  using Element = typename Node::Element;

  Node root;
  std::array<detail::Tensor, sizeof...(In)> views;
};

namespace detail {

template <class T>
inline constexpr bool is_view = false;
template <class T>
inline constexpr bool is_view<View<T>> = true;

template <class T>
inline constexpr bool is_expression = false;
template <class Node, class... In>
inline constexpr bool is_expression<Expression<Node, In...>> = true;

template <class T>
concept Tensorial = is_view<T> || is_expression<T>;

// Views, expressions and C++ numbers, with at least one that is not a number.
template <class... T>
concept Terms = ((Tensorial<T> || std::is_arithmetic_v<T>)&&...) && (Tensorial<T> || ...);

template <class T>
Tensor erased(const View<T>& view) {
  static_assert(std::is_trivially_copyable_v<T> || HalfFloat<std::remove_const_t<T>>,
                "an element must be trivially copyable");
  return {view.data, sizeof(T), alignof(T), view.shape, view.strides};
}

template <class T>
auto as_expression(const View<T>& view) {
  using Element = std::remove_const_t<T>;
  return Expression<ViewNode<Element>, Element>{{}, {erased(view)}};
}

template <class Node, class... In>
Expression<Node, In...> as_expression(const Expression<Node, In...>& expression) {
  return expression;
}

// The element type of the first term that is not a C++ number.
template <class First, class... Rest>
auto leading_element() {
  if constexpr (Tensorial<First>) {
    return std::type_identity<typename decltype(as_expression(std::declval<First>()))::Element>{};
  } else {
    return leading_element<Rest...>();
  }
}
template <class... T>
using ElementOf = typename decltype(leading_element<T...>())::type;

template <class Element, class T>
auto as_term(const T& term) {
  if constexpr (Tensorial<T>) {
    static_assert(std::is_same_v<ElementOf<T>, Element>,
                  "the operands have different element types: convert one with assay::cast<T>");
    return as_expression(term);
  } else {
    static_assert(Floating<Element> || std::is_integral_v<T>,
                  "an integer expression cannot take a floating-point number");
    return Expression<NumberNode<Element>>{{static_cast<Computed<Element>>(term)}, {}};
  }
}

template <class Node, class Gathered, class... Remaining>
struct Joined {
  using Type = Gathered;
};
template <class Node, class... In, class Child, class... More, class... Remaining>
struct Joined<Node, Expression<Node, In...>, Expression<Child, More...>, Remaining...>
    : Joined<Node, Expression<Node, In..., More...>, Remaining...> {};

template <class Result, class Function, class... Argument>
auto call(const Function& function, const Argument&... arguments) {
  using Node = CallNode<Result, Function, decltype(Argument::root)...>;
  typename Joined<Node, Expression<Node>, Argument...>::Type joined{
      {function, {{arguments.root}...}}, {}};
  auto next = joined.views.begin();
  ((next = std::copy(arguments.views.begin(), arguments.views.end(), next)), ...);
  return joined;
}

// The dtype sets of operation_list.hpp, as conditions on a type.
namespace takes {
template <class T>
inline constexpr bool every_dtype = Number<T>;
template <class T>
inline constexpr bool numbers = Number<T> && !std::is_same_v<T, bool>;
template <class T>
inline constexpr bool floats = Floating<T>;
}  // namespace takes

template <class Operation>
inline constexpr bool is_comparison =
    OneOf<Operation, operations::Eq, operations::Lt, operations::Le, Swapped<operations::Lt>,
          Swapped<operations::Le>>;

template <class Operation, class T>
using ResultOf = std::conditional_t<is_comparison<Operation>, bool, T>;

template <class Operation, class... T>
auto call_builtin(const T&... terms) {
  using Element = ElementOf<T...>;
  return call<ResultOf<Operation, Element>>(Operation{}, as_term<Element>(terms)...);
}

}  // namespace detail
}  // namespace assay
