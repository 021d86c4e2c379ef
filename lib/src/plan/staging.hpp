// What the plans that stage rows in shared memory have in common.
#pragma once

#include "reduce_strategies.hpp"
#include "tiling.hpp"

namespace assay::detail {

inline bool is_dense_matrix(const Reduction& reduction, int operand) {
  return reduction.reduced.rank() == 1 && reduction.kept.rank() == 1 &&
         (reduction.reduced_count == 1 || reduction.reduced[0].stride[operand] == 1) &&
         (reduction.outputs == 1 || reduction.kept[0].stride[operand] == reduction.reduced_count);
}

// Room for `elements` that start anywhere in a line.
inline int staged_bytes(Index elements, int element_size) {
  return static_cast<int>(
      round_up(elements * element_size + line_bytes - element_size, line_bytes));
}

inline int resident_blocks(const Reduction& reduction, int shared_bytes) {
  return std::max(reduction.limits.max_shared_bytes / (shared_bytes + static_shared_reserve), 1);
}

}  // namespace assay::detail
