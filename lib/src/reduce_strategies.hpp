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

std::optional<ReduceLaunch> plan_short_rows(const Reduction& reduction, ReducePlan& plan);
std::optional<ReduceLaunch> plan_staged_softmax(const Reduction& reduction, ReducePlan& plan);
std::optional<ReduceLaunch> plan_columns(const Reduction& reduction, ReducePlan& plan);
ReduceLaunch plan_rows(const Reduction& reduction, ReducePlan& plan);

// Five shuffles, then the totals of eight warps in a row.
inline constexpr Index group_depth = 12;

}  // namespace assay::detail
