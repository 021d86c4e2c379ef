// What a reduction computes. A reducer has an Accumulator and
//   identity()            the accumulator of no elements
//   lift(value, index)    the accumulator of one
//   combine(a, b)         associative and commutative
//   finish(total, count)  the result
// and may add fold(total, values, valid, indices) or total_of(values), where several values have a
// cheaper way.
#pragma once

#include "assay/kernels/common/pack.cuh"
#include "assay/kernels/functors/operations.cuh"

namespace assay::detail {

// The logical indices of a pack's elements.
struct Indices {
  Index first;
  Index step;

  ASSAY_DEVICE Index operator[](int element) const { return first + element * step; }
};

template <class Reducer, class Value, int Width, class Valid>
ASSAY_DEVICE typename Reducer::Accumulator fold(const Reducer& reducer,
                                                const typename Reducer::Accumulator& total,
                                                const Array<Value, Width>& values, Valid valid,
                                                Indices indices) {
  if constexpr (requires { reducer.fold(total, values, valid, indices); }) {
    return reducer.fold(total, values, valid, indices);
  } else {
    // The pack is combined apart from the total, which shortens the chain of roundings.
    auto pack = valid(0) ? reducer.lift(values[0], indices[0]) : reducer.identity();
    ASSAY_UNROLL
    for (int element = 1; element < Width; ++element) {
      if (valid(element)) {
        pack = reducer.combine(pack, reducer.lift(values[element], indices[element]));
      }
    }
    return reducer.combine(total, pack);
  }
}

template <class Reducer>
concept PicksOneElement = requires {
  &Reducer::beats;
};

// Its fold ends in a division or an exponential, so it takes two packs at a time where it can.
template <class Reducer>
concept JoinsAtACost = requires {
  Reducer::joins_at_a_cost;
};

// Of a whole row.
template <class Reducer, class Value, int Length>
ASSAY_DEVICE typename Reducer::Accumulator total_of(const Reducer& reducer,
                                                    const Array<Value, Length>& values) {
  if constexpr (Length > 1 && requires { reducer.total_of(values); }) {
    return reducer.total_of(values);
  } else if constexpr (Length > 1 && JoinsAtACost<Reducer>) {
    return fold(reducer, reducer.identity(), values, AllValid{}, {0, 1});
  } else {
    auto total = reducer.lift(values[0], 0);
    ASSAY_UNROLL
    for (int element = 1; element < Length; ++element)
      total = reducer.combine(total, reducer.lift(values[element], element));
    return total;
  }
}

template <class Value, int Width>
ASSAY_DEVICE Array<Value, 2 * Width> joined(const Array<Value, Width>& a,
                                            const Array<Value, Width>& b) {
  Array<Value, 2 * Width> both;
  ASSAY_UNROLL
  for (int element = 0; element < Width; ++element) {
    both[element] = a[element];
    both[Width + element] = b[element];
  }
  return both;
}

namespace reducers {

// Each reducer takes T, the element type, and is given values of Computed<T>.
template <class T>
using Summed = std::conditional_t<Floating<T>, Computed<T>, std::int64_t>;

// Bytes are compared as int, the narrowest type that has atomics.
template <class T>
using Compared = std::conditional_t<sizeof(T) == 1, int, Computed<T>>;

template <class Total, class Operation>
struct ByOperation {
  using Accumulator = Total;
  using AtomicOperation = Operation;

  template <class Value>
  [[nodiscard]] ASSAY_DEVICE Total lift(Value value, Index /*index*/) const {
    return static_cast<Total>(value);
  }
  [[nodiscard]] ASSAY_DEVICE Total combine(Total a, Total b) const { return Operation{}(a, b); }
  [[nodiscard]] ASSAY_DEVICE Total finish(Total total, Index /*count*/) const { return total; }
};

template <class T>
struct Sum : ByOperation<Summed<T>, operations::Add> {
  using Result = std::conditional_t<Floating<T>, T, std::int64_t>;

  [[nodiscard]] ASSAY_DEVICE Summed<T> identity() const { return 0; }

  // A pack of bytes cannot overflow int, which adds at twice the rate.
  template <class Byte, int Width, class Valid>
  requires(sizeof(Byte) == 1) [[nodiscard]] ASSAY_DEVICE std::int64_t
      fold(std::int64_t total, const Array<Byte, Width>& values, Valid valid,
           Indices /*indices*/) const {
    int pack = 0;
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) pack += valid(element) ? values[element] : 0;
    return total + pack;
  }
};

template <class T>
struct Prod : ByOperation<Summed<T>, operations::Mul> {
  using Result = typename Sum<T>::Result;

  [[nodiscard]] ASSAY_DEVICE Summed<T> identity() const { return 1; }
};

template <class T>
struct Min : ByOperation<Compared<T>, operations::Minimum> {
  using Result = T;
  static constexpr bool needs_an_element = true;

  [[nodiscard]] ASSAY_DEVICE Compared<T> identity() const { return highest<Compared<T>>; }
};

template <class T>
struct Max : ByOperation<Compared<T>, operations::Maximum> {
  using Result = T;
  static constexpr bool needs_an_element = true;

  [[nodiscard]] ASSAY_DEVICE Compared<T> identity() const { return lowest<Compared<T>>; }
};

template <bool Every>
struct Truth {
  using Accumulator = int;
  using Result = bool;

  [[nodiscard]] ASSAY_DEVICE int identity() const { return Every ? 1 : 0; }
  template <class Value>
  [[nodiscard]] ASSAY_DEVICE int lift(Value value, Index /*index*/) const {
    return value != Value{0} ? 1 : 0;
  }
  [[nodiscard]] ASSAY_DEVICE int combine(int a, int b) const { return Every ? a & b : a | b; }
  [[nodiscard]] ASSAY_DEVICE bool finish(int total, Index /*count*/) const { return total != 0; }
};

template <class T>
using Any = Truth<false>;
template <class T>
using All = Truth<true>;

template <class Value, bool Largest>
struct ArgExtreme {
  struct Accumulator {
    Value value;
    Index index;
  };
  using Result = std::int64_t;
  static constexpr bool needs_an_element = true;
  static constexpr bool uses_indices = true;

  // Its index loses every tie, so an element equal to its value is still found.
  [[nodiscard]] ASSAY_DEVICE Accumulator identity() const {
    return {Largest ? lowest<Value> : highest<Value>, highest<Index>};
  }
  [[nodiscard]] ASSAY_DEVICE Accumulator lift(Value value, Index index) const {
    return {value, index};
  }
  [[nodiscard]] ASSAY_DEVICE Accumulator combine(const Accumulator& a, const Accumulator& b) const {
    const bool takes_b = b.index < a.index ? !beats(a.value, b.value) : beats(b.value, a.value);
    return takes_b ? b : a;
  }
  [[nodiscard]] ASSAY_DEVICE Index finish(const Accumulator& total, Index /*count*/) const {
    return total.index;
  }

  // Finds the pack's extreme first, and its place only if that can matter.
  template <class Element, int Width, class Valid>
  [[nodiscard]] ASSAY_DEVICE Accumulator fold(const Accumulator& total,
                                              const Array<Element, Width>& values, Valid valid,
                                              Indices indices) const {
    const Value best = extreme_of(values, valid);
    if (beats(total.value, best)) return total;
    int place = -1;
    ASSAY_UNROLL
    for (int element = Width - 1; element >= 0; --element) {
      if (valid(element) && !beats(best, values[element])) place = element;
    }
    return place < 0 ? total : combine(total, {best, indices[place]});
  }

  template <class Element, int Width, class Valid>
  ASSAY_DEVICE static Value extreme_of(const Array<Element, Width>& values, Valid valid) {
    using Extreme = std::conditional_t<Largest, operations::Maximum, operations::Minimum>;
    Value best = Largest ? lowest<Value> : highest<Value>;
    ASSAY_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (valid(element)) best = Extreme{}(best, static_cast<Value>(values[element]));
    }
    return best;
  }

  // Compares two halves at a time, without widening them first.
  template <HalfFloat Half, int Width>
  ASSAY_DEVICE static Value extreme_of(const Pack<Half, Width>& pack) {
    Pack<Half, 2> best{{pack.words[0]}};
    ASSAY_UNROLL
    for (int word = 1; word < Width / 2; ++word) {
      best.words[0] = pair_extreme<Half, Largest>(best.words[0], pack.words[word]);
    }
    return extreme_of(widened(best), AllValid{});
  }

  // NaN beats every number and ties with NaN.
  ASSAY_DEVICE static bool beats(Value a, Value b) {
    if constexpr (Floating<Value>) {
      // Two instructions. With isnan, or a short circuit, nvcc takes five or more.
      const bool is_ahead = !(Largest ? a <= b : a >= b);
      const bool is_number = b >= lowest<Value>;
      return is_ahead && is_number;
    } else {
      return Largest ? a > b : a < b;
    }
  }
};

template <class T>
using ArgMin = ArgExtreme<Compared<T>, false>;
template <class T>
using ArgMax = ArgExtreme<Compared<T>, true>;

}  // namespace reducers
}  // namespace assay::detail
