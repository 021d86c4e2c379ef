// One thread's walk down all the rows of a few outputs.
#pragma once

#include "assay/kernels/functors/chains.cuh"
#include "assay/kernels/reduce/arguments.hpp"

namespace assay::detail {

// Calls `take(rows)` with a compile-time count of rows, until `turns` are taken.
template <int Most, class Take>
ASSAY_DEVICE void take_rows(int turns, Take take) {
  static_assert(Most == 4 || Most == 8);
  ASSAY_NO_UNROLL
  for (; turns >= Most; turns -= Most) take(std::integral_constant<int, Most>{});
  if (Most == 8 && turns >= 4) {
    take(std::integral_constant<int, 4>{});
    turns -= 4;
  }
  if (turns == 3) take(std::integral_constant<int, 3>{});
  if (turns == 2) take(std::integral_constant<int, 2>{});
  if (turns == 1) take(std::integral_constant<int, 1>{});
}

// The totals of a thread's outputs. `request(rows, turn)` loads so many rows, in rising order, and
// returns their `value_at(row, output)`.
template <int Outputs, int Most, bool IsOneStep, class Reducer, class Request>
ASSAY_DEVICE Array<typename Reducer::Accumulator, Outputs> fold_rows(const Reducer& reducer,
                                                                     int turns, Indices indices,
                                                                     Request request) {
  Array<typename Reducer::Accumulator, Outputs> totals;
  // With nothing to join them to, the rows of one step take half the instructions.
  if constexpr (JoinsAtACost<Reducer>) {
    const auto take_all = [&]<int Rows>(std::integral_constant<int, Rows> rows) {
      const auto value_at = request(rows, 0);
      ASSAY_UNROLL
      for (int output = 0; output < Outputs; ++output) {
        Array<decltype(value_at(0, 0)), Rows> down;
        ASSAY_UNROLL
        for (int row = 0; row < Rows; ++row) down[row] = value_at(row, output);
        totals[output] = total_of(reducer, down);
      }
    };
    if (IsOneStep || turns <= element_rows_per_step) {
      with_constant<1, element_rows_per_step>(turns, take_all);
      return totals;
    }
  }
  Chains<Reducer, Outputs> chains(reducer);
  const auto take = [&]<int Rows>(std::integral_constant<int, Rows> rows) {
    chains.template add<Rows>(reducer, AllValid{}, Rows, request(rows, chains.turns),
                              [&](int /*output*/) { return indices; });
  };
  if constexpr (IsOneStep) {
    with_constant<1, element_rows_per_step>(turns, take);
  } else {
    take_rows<Most>(turns, take);
  }
  ASSAY_UNROLL
  for (int output = 0; output < Outputs; ++output)
    totals[output] = chains.chains[output].close(chains.turns, indices);
  return totals;
}

}  // namespace assay::detail
