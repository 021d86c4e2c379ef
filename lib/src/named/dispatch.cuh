// From the run-time dtypes of a named operation to the instantiation that serves them. Each entry
// point takes the set of dtypes to instantiate.
#pragma once

// Not <assay/assay.hpp>, so that declaring a new operation does not recompile all the others.
#include "assay/detail/compose.cuh"
#include "assay/detail/operation_list.hpp"
#include "assay/detail/run_rowwise.cuh"
#include "assay/rowwise.hpp"

namespace assay::detail {

using DTypeSet = unsigned;

constexpr DTypeSet only(DType dtype) { return 1U << static_cast<unsigned>(dtype); }

// The dtypes whose types meet a condition of `takes`.
#define ASSAY_IF_FLOAT(dtype, Type, name, bytes) | (takes::floats<Type> ? only(DType::dtype) : 0)
#define ASSAY_IF_NUMBER(dtype, Type, name, bytes) | (takes::numbers<Type> ? only(DType::dtype) : 0)
inline constexpr DTypeSet floats = 0 ASSAY_DTYPES(ASSAY_IF_FLOAT);
inline constexpr DTypeSet numbers = 0 ASSAY_DTYPES(ASSAY_IF_NUMBER);
inline constexpr DTypeSet every_dtype = numbers | only(DType::boolean);
// Only for copy and cast. Their types are complete only in a file that includes <cuda_fp8.h>.
inline constexpr DTypeSet fp8 = only(DType::e4m3) | only(DType::e5m2);
#undef ASSAY_IF_FLOAT
#undef ASSAY_IF_NUMBER

inline Status wrong_dtype(const char* operation, const char* operand, DType dtype,
                          DTypeSet wanted) {
  std::string names;
  for (unsigned each = 0; (wanted >> each) != 0; ++each) {
    if ((wanted >> each & 1U) == 0) continue;
    names += (names.empty() ? "" : " or ") + std::string(name_of(static_cast<DType>(each)));
  }
  return {ErrorCode::dtype, std::string(operation) + ": " + operand + " is " +
                                std::string(name_of(dtype)) + ", not " + names};
}

template <class Void>
Tensor erased(const BasicAnyView<Void>& view) {
  return {view.data, size_of(view.dtype), size_of(view.dtype), view.shape, view.strides};
}

// Returns `run(std::type_identity<T>)` for the type T of `dtype`.
template <DTypeSet Allowed, class Run>
Status with_type(const char* operation, const char* operand, DType dtype, Run run) {
#define ASSAY_ATTEMPT(enumerator, Type, name, bytes)                        \
  if constexpr ((Allowed & only(DType::enumerator)) != 0) {                 \
    if (dtype == DType::enumerator) return run(std::type_identity<Type>{}); \
  }
  ASSAY_DTYPES(ASSAY_ATTEMPT)
#undef ASSAY_ATTEMPT
  return wrong_dtype(operation, operand, dtype, Allowed);
}

// Checks each operand's dtype against the types given, and runs the map.
template <class Out, class... In, class Function, class... Input>
Status checked_map(Context& context, const char* operation, const Function& function,
                   const AnyView& out, const Input&... inputs) {
  constexpr std::array<const char*, 3> names{"input 0", "input 1", "input 2"};
  const std::array<DType, sizeof...(In)> given{inputs.dtype...};
  const std::array<DType, sizeof...(In)> wanted{dtype_of<In>...};
  for (int each = 0; each < std::ssize(given); ++each) {
    if (given[each] != wanted[each]) {
      return wrong_dtype(operation, names[each], given[each], only(wanted[each]));
    }
  }
  if (out.dtype != dtype_of<Out>) {
    return wrong_dtype(operation, "the output", out.dtype, only(dtype_of<Out>));
  }
  const std::array<Tensor, sizeof...(In)> tensors{erased(inputs)...};
  // Operations that only move bits share one kernel for each element size.
  if constexpr (OneOf<Function, Widen, operations::Where> && (std::is_same_v<In, Out> || ...)) {
    return run_map<Word<sizeof(Out)>, Word<sizeof(In)>...>(context, operation, function,
                                                           erased(out), tensors);
  } else {
    return run_map<Out, In...>(context, operation, function, erased(out), tensors);
  }
}

template <class T, class /*Input*/>
using Repeated = T;

template <class Operation, DTypeSet Allowed, class... More>
Status map_named(Context& context, const char* operation, const AnyView& out,
                 const AnyConstView& first, const More&... more) {
  return with_type<Allowed>(operation, "input 0", first.dtype, [&]<class T>(std::type_identity<T>) {
    using Functor = std::conditional_t<std::is_same_v<Operation, operations::Fma>,
                                       operations::FmaOf<T>, Operation>;
    return checked_map<ResultOf<Operation, T>, T, Repeated<T, More>...>(
        context, operation, OnElements<Functor>{}, out, first, more...);
  });
}

template <DTypeSet Allowed>
Status copy_named(Context& context, const AnyView& out, const AnyConstView& in) {
  return with_type<Allowed>("copy", "input 0", in.dtype, [&]<class T>(std::type_identity<T>) {
    return checked_map<T, T>(context, "copy", Widen{}, out, in);
  });
}

template <DTypeSet Allowed>
Status cast_named(Context& context, const AnyView& out, const AnyConstView& in) {
  return with_type<Allowed>("cast", "input 0", in.dtype, [&]<class From>(std::type_identity<From>) {
    constexpr DTypeSet outputs =
        Fp8<From> ? floats | only(dtype_of<From>) : every_dtype | (Floating<From> ? fp8 : 0);
    return with_type<outputs>("cast", "the output", out.dtype,
                              [&]<class To>(std::type_identity<To>) {
                                return checked_map<To, From>(context, "cast", Widen{}, out, in);
                              });
  });
}

template <DTypeSet Allowed>
Status fill_named(Context& context, const AnyView& out, Scalar value) {
  return with_type<Allowed>("fill", "the output", out.dtype, [&]<class T>(std::type_identity<T>) {
    return checked_map<T>(context, "fill",
                          Constant<T>{value.real(), value.integer(), value.is_real()}, out);
  });
}

template <DTypeSet Allowed>
Status where_named(Context& context, const AnyView& out, const AnyConstView& condition,
                   const AnyConstView& if_true, const AnyConstView& if_false) {
  return with_type<Allowed>("where", "input 1", if_true.dtype, [&]<class T>(std::type_identity<T>) {
    return checked_map<T, bool, T, T>(context, "where", operations::Where{}, out, condition,
                                      if_true, if_false);
  });
}

template <template <class> class ReducerOf, DTypeSet Allowed>
Status reduce_named(Context& context, const char* operation, const AnyView& out,
                    const AnyConstView& in, const Axes& axes, const ReduceOptions& options) {
  return with_type<Allowed>(operation, "input 0", in.dtype, [&]<class T>(std::type_identity<T>) {
    using Reducer = ReducerOf<T>;
    using Result = typename Reducer::Result;
    if (out.dtype != dtype_of<Result> && !(HalfFloat<Result> && out.dtype == DType::f32)) {
      return wrong_dtype(operation, "the output", out.dtype,
                         only(dtype_of<Result>) | (HalfFloat<Result> ? only(DType::f32) : 0));
    }
    const Tensor input = erased(in);
    return run_reduce<T>(context, configured<Reducer>(options), Widen{},
                         {{operation, erased(out), {&input, 1}}, axes, options.combine});
  });
}

template <template <class> class FunctionOf, DTypeSet Allowed>
Status rowwise_named(Context& context, const char* operation, const AnyView& out,
                     const AnyConstView& in, std::int64_t axis, RowBits bits = RowBits::fastest) {
  return with_type<Allowed>(operation, "input 0", in.dtype, [&]<class T>(std::type_identity<T>) {
    if (out.dtype != in.dtype)
      return wrong_dtype(operation, "the output", out.dtype, only(in.dtype));
    const Tensor input = erased(in);
    ReduceRequest request{{operation, erased(out), {&input, 1}}, Axes{axis}};
    request.is_batch_invariant = bits == RowBits::batch_invariant;
    return run_rowwise<FunctionOf<T>>(context, request, [](const Operands& /*operands*/) {
      return ParametersOf<FunctionOf<T>>{};
    });
  });
}

}  // namespace assay::detail

#define ASSAY_DEFINE_UNARY(name, Functor, dtypes)                                              \
  Status name(Context& context, const AnyView& out, const AnyConstView& in) {                  \
    return detail::map_named<detail::operations::Functor, detail::dtypes>(context, #name, out, \
                                                                          in);                 \
  }

#define ASSAY_DEFINE_BINARY(name, Functor, dtypes)                                                \
  Status name(Context& context, const AnyView& out, const AnyConstView& a,                        \
              const AnyConstView& b) {                                                            \
    return detail::map_named<detail::operations::Functor, detail::dtypes>(context, #name, out, a, \
                                                                          b);                     \
  }

#define ASSAY_DEFINE_REDUCTION(name, Reducer, dtypes)                                           \
  Status name(Context& context, const AnyView& out, const AnyConstView& in, const Axes& axes,   \
              const ReduceOptions& options) {                                                   \
    return detail::reduce_named<detail::reducers::Reducer, detail::dtypes>(context, #name, out, \
                                                                           in, axes, options);  \
  }
