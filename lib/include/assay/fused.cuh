// Storing or reducing an expression in one pass. Include it from a .cu file: the kernels are
// instantiated there, from the same bodies as the named operations.
#pragma once

#include "assay/assay.hpp"
#include "assay/detail/run_reduce.cuh"
#include "assay/expression.cuh"

namespace assay {
namespace detail {

template <class Reducer, class Out, class Node, class... In>
Status reduce_expression(Context& context, const char* operation, const Reducer& reducer,
                         const View<Out>& out, const Expression<Node, In...>& expression,
                         const Axes& axes, Combine combine) {
  using Result = typename Reducer::Result;
  static_assert(std::is_same_v<Out, Result> || (HalfFloat<Result> && std::is_same_v<Out, float>),
                "the output must have the reduction's result type, or float for a 16-bit one");
  return run_reduce<In...>(context, reducer, Evaluator<Node>{expression.root},
                           {{operation, erased(out), expression.views}, axes, combine});
}

}  // namespace detail

// out = expression, converted as assay::cast does.
template <class Out, class Node, class... In>
Status assign(Context& context, const View<Out>& out, const Expression<Node, In...>& expression) {
  static_assert(!std::is_const_v<Out>, "the output must be writable");
  return detail::run_map<Out, In...>(context, "assign", detail::Evaluator<Node>{expression.root},
                                     detail::erased(out), expression.views);
}

// The store rounds just as the cast would, and converts two elements at a time.
template <detail::Fp8 Out, class Node, class... In>
requires detail::Number<typename Node::Element> Status assign(
    Context& context, const View<Out>& out,
    const Expression<detail::BasicCallNode<Out, detail::CastTo<Out>, std::index_sequence<0>, Node>,
                     In...>& expression) {
  const detail::Slot<0, Node>& operand = expression.root.children;
  return assign(context, out, Expression<Node, In...>{operand.item, expression.views});
}

template <class Out, class T>
Status assign(Context& context, const View<Out>& out, const View<T>& in) {
  return assign(context, out, detail::as_expression(in));
}

#define ASSAY_FUSED_REDUCTION(name, Reducer, dtypes)                                             \
  template <class Out, class Node, class... In>                                                  \
  Status name(Context& context, const View<Out>& out, const Expression<Node, In...>& expression, \
              const Axes& axes = Axes::all(), const ReduceOptions& options = {}) {               \
    using Element = typename Node::Element;                                                      \
    static_assert(detail::takes::dtypes<Element>, #name " does not take this element type");     \
    return detail::reduce_expression(                                                            \
        context, #name, detail::configured<detail::reducers::Reducer<Element>>(options), out,    \
        expression, axes, options.combine);                                                      \
  }
ASSAY_REDUCTIONS(ASSAY_FUSED_REDUCTION)
#undef ASSAY_FUSED_REDUCTION

// Reduces a view or an expression with a reducer of your own. It names an `Accumulator` and has
// these const __device__ members:
//   identity()                          the accumulator of no elements
//   lift(value) or lift(value, index)   that of one; the index is row-major over the reduced axes
//   combine(a, b)                       associative and commutative
//   finish(total, count)                the result
template <class Out, class Reducer, detail::Tensorial X>
Status reduce(Context& context, const View<Out>& out, const Reducer& reducer, const X& x,
              const Axes& axes = Axes::all()) {
  using Adapted = detail::UserReducer<Reducer, detail::Computed<detail::ElementOf<X>>, Out>;
  return detail::reduce_expression(context, "reduce", Adapted{reducer}, out,
                                   detail::as_expression(x), axes, Combine::ordered);
}

}  // namespace assay
