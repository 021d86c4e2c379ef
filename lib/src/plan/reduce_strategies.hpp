// The ways to lay a reduction over blocks. Each fills in its kernel's geometry, or declines.
#pragma once

#include <optional>

#include "iteration.hpp"

namespace assay::detail {

// A valid reduction with at least one element and one output.
struct Reduction {
  const ReduceRequest& request;
  const DeviceLimits& limits;
  const Tuning& tuning;
  LoopNest reduced;
  LoopNest kept;
  Index outputs = 1;
  Index reduced_count = 1;
};

// The launch that reads the input.
struct ReduceLaunch {
  const char* kernel;
  int threads;
  std::array<Cut, 3> cuts;
  Index splits = 1;
  Index depth = 0;  // roundings within a block
  int shared_bytes = 0;
  Index elements_per_item = 1;
  Index loose_elements = 0;
};

// The kernels that stage their input in shared memory.
std::optional<ReduceLaunch> plan_short_rows(const Reduction& reduction, ReducePlan& plan);
ReduceLaunch plan_staged_columns(const Reduction& reduction, ReducePlan& plan);

std::optional<ReduceLaunch> plan_softmax(const Reduction& reduction, ReducePlan& plan);
std::optional<ReduceLaunch> plan_columns(const Reduction& reduction, ReducePlan& plan);
ReduceLaunch plan_rows(const Reduction& reduction, ReducePlan& plan);

// How many blocks should share each of `tiles` tiles, whose threads would otherwise each take
// `chain` steps.
Index choose_splits(const Reduction& reduction, Index tiles, Index chain, Index wanted_splits);

// The most combinations in a block's tree.
inline constexpr Index group_depth = 12;

}  // namespace assay::detail
