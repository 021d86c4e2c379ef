// What the plans of reductions and of row-wise operations share.
#pragma once

#include <optional>

#include "input_size.hpp"
#include "iteration.hpp"

namespace assay::detail {

// A request as loops: first the reduced axes, then the kept ones.
struct Reduction {
  const ReduceRequest& request;
  const DeviceLimits& limits;
  const Tuning& tuning;
  Operands& operands;
  ReduceGeometry& geometry;
  const ArchitectureTuning& tuned = tuning_for(limits);
  LoopNest reduced{};
  LoopNest kept{};
  Index outputs = 0;
  Index reduced_count = 0;

  [[nodiscard]] InputSize size() const {
    return {outputs * reduced_count, request.inputs[0].element_size, limits, tuning};
  }
  // For the kernels that count rows and their elements in an int.
  [[nodiscard]] bool has_narrow_counts() const {
    return geometry.extents.narrow && outputs <= most_counted && reduced_count <= most_counted;
  }
  // In bytes, `steps` along an axis of a row-wise operation's input and output. False unless both
  // fit an int.
  [[nodiscard]] bool narrow_steps(const LoopAxis& axis, Index steps, int (&bytes)[2]) const {
    for (int operand = 0; operand < 2; ++operand) {
      const Index wide = axis.stride[operand] * steps * request.output.element_size;
      if (std::abs(wide) > INT32_MAX) return false;
      bytes[operand] = static_cast<int>(wide);
    }
    return true;
  }
  // Whether an operand's rows, if they are contiguous, start and end on boundaries of packs.
  [[nodiscard]] bool are_rows_whole_packs(std::size_t operand) const;
  // In blocks.
  [[nodiscard]] Index largest_cluster() const {
    return request.has_clusters ? std::min<Index>(tuned.rowwise.cluster_blocks, limits.max_blocks)
                                : 1;
  }
  // As those of var, whose trees take longest.
  [[nodiscard]] bool has_large_totals() const {
    return request.combines_at_a_cost && !request.uses_indices && request.accumulator_size >= 16;
  }
  // A costly reducer has the least time for each element when they are narrow.
  [[nodiscard]] bool is_short_of_instructions() const {
    return request.combines_at_a_cost && request.inputs[0].element_size <= 2;
  }
  [[nodiscard]] bool are_neighbours_outputs() const {
    return kept[0].stride[0] != 0 && kept[0].stride[0] < std::abs(reduced[0].stride[0]);
  }
};

enum class OutputShape : std::uint8_t { reduced, as_input };

// Checks the request and fills in the rest. With no output, it leaves `outputs` at 0.
Status build_loops(Reduction& reduction, OutputShape output);
// Merges the loops, and puts them into the geometry and the operands.
void settle_loops(Reduction& reduction);
Status check_workspace_is_apart(const Reduction& reduction, std::size_t workspace_bytes);

// A launch that reads the input. Each way to lay one over blocks returns it, or declines.
template <class Arguments>
struct Reading {
  Arguments arguments;
  const char* kernel;
  int threads;
  std::array<Cut, 3> cuts;
  Index splits = 1;
  Index depth = 0;  // roundings within a block
  int shared_bytes = 0;
  Index elements_per_item = 1;
  Index loose_elements = 0;
};

std::optional<Reading<HeldRowsGeometry>> plan_held_rows(const Reduction& reduction);
std::optional<Reading<ShortRowsGeometry>> plan_short_rows(const Reduction& reduction);
std::optional<Reading<ShortRowsGeometry>> plan_small_matrices(const Reduction& reduction);
std::optional<Reading<ColumnsGeometry>> plan_columns(const Reduction& reduction);
std::optional<Reading<PackedColumnsGeometry>> plan_packed_columns(const Reduction& reduction);
std::optional<Reading<StagedColumnsGeometry>> plan_staged_columns(const Reduction& reduction);
std::optional<Reading<ElementsGeometry>> plan_packed_elements(const Reduction& reduction);
std::optional<Reading<ElementsGeometry>> plan_single_elements(const Reduction& reduction);
Reading<RowsGeometry> plan_rows(const Reduction& reduction);
std::optional<Reading<SpreadGeometry>> plan_spread(const Reduction& reduction);
std::optional<Reading<PacksRowwiseGeometry>> plan_rowwise_packs(const Reduction& reduction);
std::optional<Reading<HeldRowwiseGeometry>> plan_held(const Reduction& reduction);
std::optional<Reading<ShortRowwiseGeometry>> plan_rowwise_short(const Reduction& reduction);
std::optional<Reading<ShortRowwiseGeometry>> plan_rowwise_matrices(const Reduction& reduction);
std::optional<Reading<StagedRowwiseGeometry>> plan_rowwise_staged(const Reduction& reduction);
std::optional<Reading<LongRowwiseGeometry>> plan_rowwise_long(const Reduction& reduction);
std::optional<Reading<StripsRowwiseGeometry>> plan_rowwise_strips(const Reduction& reduction);
Reading<StridedRowwiseGeometry> plan_fixed_order(const Reduction& reduction);
// These may reorder the kept axes, if they accept.
std::optional<Reading<ElementsGeometry>> plan_turned_elements(Reduction& reduction);
std::optional<Reading<OwnRowwiseGeometry>> plan_rowwise_own(Reduction& reduction);
std::optional<Reading<SpreadRowwiseGeometry>> plan_rowwise_spread(Reduction& reduction);
std::optional<Reading<RowwiseColumnsGeometry>> plan_rowwise_columns(Reduction& reduction);

// Whether a map should write a row-wise operation, whose operands have different fastest axes.
bool is_better_permuted(const Reduction& reduction);
// Not for a functor with weights, or where the workspace has no room.
bool can_be_permuted(const Reduction& reduction);
void plan_rowwise_permuted(const Reduction& whole, RowwisePlan& plan);
// The same reduction and finish, for strips that are given their functors.
void plan_after_functors(const Reduction& whole, const Reading<StripsRowwiseGeometry>& strips,
                         RowwisePlan& plan);
// These return false, with no change, where they do not suit.
bool plan_long_permuted_rows(const Reduction& reduction, RowwisePlan& plan);
bool plan_rowwise_copied(const Reduction& reduction, RowwisePlan& plan);

// The most combinations in a block's tree.
inline constexpr Index group_depth = 12;

// Whether there are rows enough to pay for the columns kernel's start and its tree.
bool has_tall_columns(const Reduction& reduction);
// The same for a plan, once its threads have their rows.
bool has_turns_enough(const Reduction& reduction, const ColumnsGeometry& columns);
// Whether the input is many dense matrices that can share the columns kernel's tiles, and that gain
// by it with fewer rows.
bool has_narrow_matrices(const Reduction& reduction);
// Whether a few rows have outputs in another order, which are better turned over.
bool has_scattered_outputs(const Reduction& reduction);
// Whether the input's time is all latency.
bool is_better_spread(const Reduction& reduction);
// Whether there are packs enough to pay for the rows kernel's start, and for that of each segment.
bool has_long_runs(const Reduction& reduction);
// Whether every row, `fold` of them at a time, starts on a boundary of `pack` elements.
bool are_rows_aligned(const Reduction& reduction, int pack, int fold = 1);
// Of a row-wise operation or a scan: its input, its output and any weights.
bool are_whole_aligned_packs(const Reduction& reduction);
bool are_columns_packed(const Reduction& reduction);
// And so many that the row-wise columns kernel is the fastest.
bool has_very_short_packed_columns(const Reduction& reduction);
bool all_inputs_step(const Reduction& reduction, const LoopAxis& axis, Index stride);

// How many times a tile holds the least input that is worth a block.
Index grains_in_tile(const Reduction& reduction, Index tiles);
// How many blocks should share each of `tiles` tiles, whose threads would otherwise each take
// `chain` steps.
Index choose_splits(const Reduction& reduction, Index tiles, Index chain, Index wanted_splits);
// The same, however little each block would read.
Index splits_with_room(const Reduction& reduction, Index chain, Index wanted_splits);

// Sends the totals of `splits` blocks to their destination. Returns the partials of each output.
Index share_outputs(const Reduction& reduction, Index splits, Plan& summary);
FinishGeometry add_finish(const Reduction& reduction, Index partials, Plan& summary);

template <class Launch, class Arguments>
void add_reading(const Reduction& reduction, const Reading<Arguments>& reading,
                 PlanOverAxes<Launch>& plan) {
  plan.launches[plan.summary.launch_count] = reading.arguments;
  PlannedLaunch& launch =
      add_launch(plan.summary, reading.kernel, reduction.limits, reading.threads,
                 {reading.cuts[0], reading.cuts[1], reading.cuts[2]});
  launch.shared_bytes = reading.shared_bytes;
  launch.elements_per_item = reading.elements_per_item;
  launch.loose_elements = reading.loose_elements;
}

// For a reading that leaves partials even if it is not split.
template <class Launch, class Arguments>
void add_partial_reading(const Reduction& reduction, const Reading<Arguments>& reading,
                         PlanOverAxes<Launch>& plan) {
  plan.geometry.destination = Destination::partials;
  plan.geometry.splits = divider_for(reading.splits);
  plan.summary.blocks_per_output = reading.splits;
  plan.summary.depth = reading.depth;
  add_reading(reduction, reading, plan);
}

}  // namespace assay::detail
