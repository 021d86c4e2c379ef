// A chain is one thread's total of one column, whose rows it takes a few at a time and in rising
// order. Knowing that order, some reducers need far less than a whole accumulator. A chain has
//   add(values, valid, turn, indices)  `turn` rows came before these; the valid ones come first
//   close(turns, indices)              the accumulator of all its rows, which are at least one
// where `indices` are those of all the chain's rows. One with a pivot also has
//   begin(values, valid, count)        called with its first rows, before they are added
//   settle(turns)                      called whenever the rows so far have doubled
#pragma once

#include "assay/kernels/functors/variance.cuh"

namespace assay::detail {

template <class Reducer>
struct Chain {
  typename Reducer::Accumulator total;

  ASSAY_DEVICE void start(const Reducer& reducer) { total = reducer.identity(); }
  template <class Value, int Rows, class Valid>
  ASSAY_DEVICE void add(const Reducer& reducer, const Array<Value, Rows>& values, Valid valid,
                        int turn, Indices indices) {
    total = fold(reducer, total, values, valid, {indices[turn], indices.step});
  }
  [[nodiscard]] ASSAY_DEVICE typename Reducer::Accumulator close(int /*turns*/,
                                                                 Indices /*indices*/) const {
    return total;
  }
};

// A tie needs no look at the indices, and the turn can stand for them.
template <class Best, bool Largest>
struct Chain<reducers::ArgExtreme<Best, Largest>> {
  using Reducer = reducers::ArgExtreme<Best, Largest>;

  Best best;
  int best_turn;

  ASSAY_DEVICE void start(const Reducer& reducer) { *this = {reducer.identity().value, 0}; }
  template <class Value, int Rows, class Valid>
  ASSAY_DEVICE void add(const Reducer& /*reducer*/, const Array<Value, Rows>& values, Valid valid,
                        int turn, Indices /*indices*/) {
    ASSAY_UNROLL
    for (int row = 0; row < Rows; ++row) {
      if (valid(row) && Reducer::beats(values[row], best)) *this = {values[row], turn + row};
    }
  }
  [[nodiscard]] ASSAY_DEVICE typename Reducer::Accumulator close(int /*turns*/,
                                                                 Indices indices) const {
    return {best, indices[best_turn]};
  }
};

// Sums about a pivot, with no division. The pivot is always the mean of about half the rows or
// more, so the squares about it are at most about twice those about the mean, and little cancels.
template <class T>
struct Chain<reducers::Var<T>> {
  using Reducer = reducers::Var<T>;
  using Real = Computed<T>;

  static constexpr bool in_any_order = true;

  Real pivot;
  Real sum;
  reducers::Deviations<T> squares;

  ASSAY_DEVICE void start(const Reducer& /*reducer*/) { *this = {}; }

  template <int Rows, class Valid>
  ASSAY_DEVICE void begin(const Array<Real, Rows>& values, Valid valid, int count) {
    Real offsets = -Real{0};
    ASSAY_UNROLL
    for (int row = 1; row < Rows; ++row)
      offsets += (valid(row) ? values[row] : values[0]) - values[0];
    pivot = values[0] +
            reducers::times(offsets, reducers::reciprocal_of<Valid>(static_cast<Real>(count)));
  }

  // A row that is not there lies on the pivot, which takes no branch.
  template <int Rows, class Valid>
  ASSAY_DEVICE void add(const Reducer& /*reducer*/, const Array<Real, Rows>& values, Valid valid,
                        int /*turn*/, Indices /*indices*/) {
    // Summed apart from the totals, which shortens the chain of roundings.
    Real own_sum = -Real{0};
    reducers::Deviations<T> own_squares{};
    ASSAY_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const Real deviation = (valid(row) ? values[row] : pivot) - pivot;
      own_sum += deviation;
      own_squares.add_product(deviation, deviation);
    }
    sum += own_sum;
    squares.add(own_squares);
  }

  ASSAY_DEVICE void settle(int turns) {
    const auto count = static_cast<Real>(turns);
    const Real moved = pivot + reducers::times(sum, divide_by_count(Real{1}, count));
    const Real shift = moved - pivot;
    const Real rest = operations::Fma{}(-count, shift, sum);
    squares.add_product(-shift, sum + rest);
    sum = rest;
    pivot = moved;
  }

  [[nodiscard]] ASSAY_DEVICE typename Reducer::Accumulator close(int turns,
                                                                 Indices /*indices*/) const {
    const auto count = static_cast<Real>(turns);
    const Real mean = reducers::times(sum, divide_by_count(Real{1}, count));
    typename Reducer::Accumulator total{count, pivot, mean, squares};
    total.deviations.add_product(-mean, sum);
    if (total.deviations.sums[0] < 0) total.deviations = {};  // squares that underflowed
    return total;
  }
};

// Its chain is cheaper than its accumulator even along a row, in any order.
template <class Reducer>
concept ChainsInAnyOrder = requires {
  Chain<Reducer>::in_any_order;
};

// Chains that take the same rows of several columns.
template <class Reducer, int Columns>
struct Chains {
  Array<Chain<Reducer>, Columns> chains;
  int turns = 0;
  int settled_turns = 0;

  ASSAY_DEVICE explicit Chains(const Reducer& reducer) {
    ASSAY_UNROLL
    for (int column = 0; column < Columns; ++column) chains[column].start(reducer);
  }

  // Takes the first `count` of `Rows` rows of `value_at(row, column)`.
  template <int Rows, class Valid, class ValueAt, class IndicesOf>
  ASSAY_DEVICE void add(const Reducer& reducer, Valid valid, int count, ValueAt value_at,
                        IndicesOf indices_of) {
    using Down = Array<decltype(value_at(0, 0)), Rows>;
    const auto down = [&](int column) {
      Down values;
      ASSAY_UNROLL
      for (int row = 0; row < Rows; ++row) values[row] = value_at(row, column);
      return values;
    };
    if constexpr (requires(Down values) { chains[0].begin(values, valid, count); }) {
      if (turns == 0) {
        ASSAY_UNROLL
        for (int column = 0; column < Columns; ++column)
          chains[column].begin(down(column), valid, count);
      } else if (turns - settled_turns >= settled_turns + Rows) {
        ASSAY_UNROLL
        for (int column = 0; column < Columns; ++column) chains[column].settle(turns);
        settled_turns = turns;
      }
    }
    ASSAY_UNROLL
    for (int column = 0; column < Columns; ++column)
      chains[column].add(reducer, down(column), valid, turns, indices_of(column));
    turns += count;
  }

  // For one column whose order and indices do not matter.
  template <class Value, int Rows, class Valid = AllValid>
  ASSAY_DEVICE void add_pack(const Reducer& reducer, const Array<Value, Rows>& values,
                             Valid valid = {}, int count = Rows) {
    add<Rows>(
        reducer, valid, count, [&](int row, int /*column*/) { return values[row]; },
        [](int /*column*/) { return Indices{}; });
  }

  template <class IndicesOf>
  [[nodiscard]] ASSAY_DEVICE Array<typename Reducer::Accumulator, Columns> totals(
      const Reducer& reducer, IndicesOf indices_of) const {
    Array<typename Reducer::Accumulator, Columns> closed;
    ASSAY_UNROLL
    for (int column = 0; column < Columns; ++column) closed[column] = reducer.identity();
    if (turns == 0) return closed;
    ASSAY_UNROLL
    for (int column = 0; column < Columns; ++column)
      closed[column] = chains[column].close(turns, indices_of(column));
    return closed;
  }
};

// A row's total so far, from runs of it in any order.
template <class Reducer>
struct RowTotal {
  const Reducer& reducer;
  typename Reducer::Accumulator total = reducer.identity();

  template <class Values, class Valid = AllValid>
  ASSAY_DEVICE void add(const Values& values, Indices indices, Valid valid = {},
                        int /*count*/ = 0) {
    total = fold(reducer, total, values, valid, indices);
  }
  [[nodiscard]] ASSAY_DEVICE typename Reducer::Accumulator close() const { return total; }
};

template <ChainsInAnyOrder Reducer>
struct RowTotal<Reducer> {
  const Reducer& reducer;
  typename Reducer::Accumulator earlier = reducer.identity();
  Chains<Reducer, 1> chain{reducer};

  template <class Value, int Width, class Valid = AllValid>
  ASSAY_DEVICE void add(const Array<Value, Width>& values, Indices /*indices*/, Valid valid = {},
                        int count = Width) {
    chain.add_pack(reducer, values, valid, count);
  }
  [[nodiscard]] ASSAY_DEVICE typename Reducer::Accumulator close() const {
    return reducer.combine(earlier,
                           chain.totals(reducer, [](int /*column*/) { return Indices{}; })[0]);
  }
};

}  // namespace assay::detail
