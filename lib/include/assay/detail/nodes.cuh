// The device side of an expression: a tree of nodes that is one function of the views' elements.
// A node's Element is its type as the user sees it; it evaluates to Computed<Element>.
#pragma once

#include <array>

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/functors/operations.cuh"

namespace assay::detail {

template <int Place, class First, class... Rest>
ASSAY_DEVICE const auto& nth([[maybe_unused]] const First& first,
                             [[maybe_unused]] const Rest&... rest) {
  if constexpr (Place == 0) {
    return first;
  } else {
    return nth<Place - 1>(rest...);
  }
}

template <class T>
struct ViewNode {
  using Element = T;
  static constexpr int views = 1;
  static constexpr bool holds_user_code = false;

  template <int FirstView, class... In>
  [[nodiscard]] ASSAY_DEVICE Computed<T> evaluate(const In&... elements) const {
    return widen(nth<FirstView>(elements...));
  }
};

template <class T>
struct NumberNode {
  using Element = T;
  static constexpr int views = 0;
  static constexpr bool holds_user_code = false;

  Computed<T> value;

  template <int FirstView, class... In>
  [[nodiscard]] ASSAY_DEVICE Computed<T> evaluate(const In&... /*elements*/) const {
    return value;
  }
};

template <class Function>
struct UserFunction {
  Function function;

  template <class... Argument>
  ASSAY_DEVICE auto operator()(Argument... arguments) const
      -> decltype(function(static_cast<Argument&&>(arguments)...)) {
    return function(static_cast<Argument&&>(arguments)...);
  }
};

template <class Function>
inline constexpr bool is_user_function = false;
template <class Function>
inline constexpr bool is_user_function<UserFunction<Function>> = true;

template <class Result, class Function, class Positions, class... Child>
struct BasicCallNode;

template <class Result, class Function, std::size_t... Position, class... Child>
struct BasicCallNode<Result, Function, std::index_sequence<Position...>, Child...> {
  using Element = Result;
  static constexpr int views = (Child::views + ... + 0);
  static constexpr bool holds_user_code =
      (Child::holds_user_code || ... || is_user_function<Function>);
  struct Children : Slot<Position, Child>... {};
  template <std::size_t Limit>
  static constexpr int views_before = ((Position < Limit ? Child::views : 0) + ... + 0);

  Function function;
  Children children;

  template <int FirstView, class... In>
  [[nodiscard]] ASSAY_DEVICE Computed<Result> evaluate(const In&... elements) const {
    return widen(
        function(slot<Position>(children).template evaluate<FirstView + views_before<Position>>(
            elements...)...));
  }
};

template <class Result, class Function, class... Child>
using CallNode = BasicCallNode<Result, Function, std::index_sequence_for<Child...>, Child...>;

template <class Node>
struct Evaluator {
  static constexpr bool holds_user_code = Node::holds_user_code;

  Node root;

  template <class... In>
  ASSAY_DEVICE Computed<typename Node::Element> operator()(const In&... elements) const {
    return root.template evaluate<0>(elements...);
  }
};

template <class To>
struct CastTo {
  template <class From>
  ASSAY_DEVICE To operator()(const From& value) const {
    return convert<To>(value);
  }
};

template <class Operation>
struct Swapped {
  template <class T>
  ASSAY_DEVICE auto operator()(T a, T b) const {
    return Operation{}(b, a);
  }
};

// Gives a user's reducer the result type and the optional index argument that the kernels expect.
template <class Reducer, class Value, class Out>
struct UserReducer {
  using Accumulator = typename Reducer::Accumulator;
  using Result = Out;
  static constexpr bool holds_user_code = true;
  static constexpr bool uses_indices = requires(Reducer reducer, Value value) {
    reducer.lift(value, Index{});
  };

  Reducer reducer;

  [[nodiscard]] ASSAY_DEVICE Accumulator identity() const { return reducer.identity(); }
  [[nodiscard]] ASSAY_DEVICE Accumulator lift(const Value& value,
                                              [[maybe_unused]] Index index) const {
    if constexpr (uses_indices) {
      return reducer.lift(value, index);
    } else {
      return reducer.lift(value);
    }
  }
  [[nodiscard]] ASSAY_DEVICE Accumulator combine(const Accumulator& a, const Accumulator& b) const {
    return reducer.combine(a, b);
  }
  [[nodiscard]] ASSAY_DEVICE auto finish(const Accumulator& total, Index count) const
      -> decltype(reducer.finish(total, count)) {
    return reducer.finish(total, count);
  }
};

}  // namespace assay::detail
