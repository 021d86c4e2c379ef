// Chooses among the reductions, in this order:
//   held            rows that their lanes hold in registers, of a small input or in packs
//   packed columns  a middling input with enough columns of aligned packs to fill the device
//   small matrices  many that lie close together, with rows off pack boundaries
//   spread          a small input, unless its rows are very short
//   columns, twice  a short contiguous reduced axis, and further ones, which go first
//   elements        a few rows for each of many outputs, which are turned into another order
//   short rows      rows of a few packs or less that lie close together
//   elements        many outputs with a few rows each, in aligned packs
//   staged columns  a wide kept axis is contiguous, and its few rows start off pack boundaries
//   columns         a kept axis is contiguous, and there are rows enough
//   elements        neighbouring outputs have neighbouring elements, or only a few each
//   spread          rows have no long contiguous runs
//   rows            everything else
#include "reduction.hpp"
#include "wave.hpp"

namespace assay::detail {
namespace {

template <class Arguments>
void add_launches(const Reduction& reduction, const Reading<Arguments>& reading, ReducePlan& plan) {
  const Index partials = share_outputs(reduction, reading.splits, plan.summary);
  plan.summary.depth = reading.depth;
  if (reading.splits > 1 && reduction.request.combine == Combine::atomic) {
    const int threads = reduction.tuning.block_threads;
    const Cut outputs = cut_by_size(reduction.outputs, threads);
    plan.launches[0] = SeedGeometry{outputs};
    add_launch(plan.summary, "seed_atomics", reduction.limits, threads, {outputs});
    plan.summary.depth += reading.splits;
  }
  add_reading(reduction, reading, plan);
  const int last = plan.summary.launch_count;
  if (partials > 0) plan.launches[last] = add_finish(reduction, partials, plan.summary);
}

// A short contiguous reduced axis would leave most lanes of the rows kernel idle, as for the
// channel statistics of 7 x 7 images. So the columns kernel keeps it, and the finish reduces it.
bool plan_inner_axis_last(const Reduction& whole, ReducePlan& plan) {
  const ReduceRequest& request = whole.request;
  const Index inner = whole.reduced[0].extent;
  const Index outer = whole.reduced_count / inner;
  const RowsTuning& tuned = whole.tuned.rows;
  const Index most_packs =
      whole.size().fits_cache() ? tuned.cached_inner_axis_packs : tuned.inner_axis_packs;
  // A few outputs leave the finish a long chain for each.
  const bool has_costly_finish = request.combines_at_a_cost && inner >= request.pack_width &&
                                 whole.outputs < whole.limits.multiprocessors;
  if (whole.reduced.rank() == 1 || request.uses_indices || request.combine != Combine::ordered ||
      inner >= most_packs * request.pack_width || outer < tuned.inner_axis_rows ||
      whole.size().is_below(tuned.least_inner_axis_elements(has_costly_finish)) ||
      whole.outputs * inner >
          static_cast<Index>(whole.tuning.max_workspace_bytes / request.accumulator_size))
    return false;

  Operands operands = plan.operands;
  ReduceGeometry geometry = plan.geometry;
  Reduction first{request, whole.limits, whole.tuning, operands, geometry};
  first.kept.add_outer(whole.reduced[0]);
  for (int axis = 1; axis < whole.reduced.rank(); ++axis)
    first.reduced.add_outer(whole.reduced[axis]);
  for (int axis = 0; axis < whole.kept.rank(); ++axis) {
    LoopAxis kept = whole.kept[axis];
    kept.stride[request.inputs.size()] = 0;  // partials go by position
    first.kept.add_outer(kept);
  }
  first.outputs = whole.outputs * inner;
  first.reduced_count = outer;
  settle_loops(first);
  const auto add_both = [&](const auto& reading) {
    if (!reading) return false;
    plan.operands = operands;
    plan.geometry = geometry;
    plan.summary.workspace_bytes =
        static_cast<std::size_t>(first.outputs * reading->splits) * request.accumulator_size;
    add_partial_reading(first, *reading, plan);
    plan.launches[1] = add_finish(whole, inner * reading->splits, plan.summary);
    return true;
  };
  return add_both(plan_columns(first)) ||
         (inner < request.pack_width && whole.reduced[0].stride[0] == 1 &&
          add_both(plan_spread(first)));
}

// For an input of any size.
void plan_by_layout(Reduction& reduction, bool is_narrow, ReducePlan& plan) {
  if (const auto turned = plan_turned_elements(reduction)) {
    add_launches(reduction, *turned, plan);
  } else if (const auto short_rows = plan_short_rows(reduction)) {
    add_launches(reduction, *short_rows, plan);
  } else if (const auto packed = plan_packed_elements(reduction)) {
    add_launches(reduction, *packed, plan);
  } else if (const auto narrow = is_narrow ? plan_columns(reduction) : std::nullopt) {
    add_launches(reduction, *narrow, plan);
  } else if (const auto staged_columns = plan_staged_columns(reduction)) {
    add_launches(reduction, *staged_columns, plan);
  } else if (const auto columns =
                 has_tall_columns(reduction) ? plan_columns(reduction) : std::nullopt;
             columns && has_turns_enough(reduction, columns->arguments)) {
    add_launches(reduction, *columns, plan);
  } else if (const auto elements = plan_single_elements(reduction)) {
    add_launches(reduction, *elements, plan);
  } else if (const auto spread = has_long_runs(reduction) ? std::nullopt : plan_spread(reduction)) {
    add_launches(reduction, *spread, plan);
  } else {
    add_launches(reduction, plan_rows(reduction), plan);
  }
}

void plan_reading(Reduction& reduction, ReducePlan& plan) {
  const bool is_narrow = has_narrow_matrices(reduction);
  const bool is_spread = is_better_spread(reduction) && !is_narrow;
  if (const auto held = plan_held_rows(reduction)) {
    add_launches(reduction, *held, plan);
  } else if (const auto packed = plan_packed_columns(reduction)) {
    add_launches(reduction, *packed, plan);
  } else if (const auto matrices = plan_small_matrices(reduction)) {
    add_launches(reduction, *matrices, plan);
  } else if (const auto spread = is_spread ? plan_spread(reduction) : std::nullopt) {
    add_launches(reduction, *spread, plan);
  } else if (plan_inner_axis_last(reduction, plan)) {
    return;
  } else {
    plan_by_layout(reduction, is_narrow, plan);
  }
  plan.finish_geometry = plan.geometry;
  const CacheTuning& tuned = reduction.tuned.cache;
  const auto is = [&]<class Geometry>(Geometry) {
    return std::holds_alternative<Geometry>(plan.launches[0]);
  };
  const bool has_large_threads =
      is(ColumnsGeometry{}) || is(PackedColumnsGeometry{}) || is(StagedColumnsGeometry{});
  const bool is_crowded = !reduction.size().gains_by_early_start(
      plan.summary, has_large_threads ? tuned.crowding_large_threads : tuned.crowding_threads);
  const WaveTuning& wave = reduction.tuned.wave;
  WaveTuning::Share share = is(ShortRowsGeometry{})       ? wave.short_rows
                            : is(ColumnsGeometry{})       ? wave.columns
                            : is(PackedColumnsGeometry{}) ? wave.packed_columns
                                                          : wave.usual;
  if (is_crowded) share.least_threads = 0;
  plan.gains_by_early_start =
      even_out_wave(reduction.request, reduction.size(), share, plan.summary) || !is_crowded;
}

}  // namespace

Status plan_reduce(const ReduceRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                   ReducePlan& plan) {
  Reduction reduction{request, limits, tuning, plan.operands, plan.geometry};
  Status status = build_loops(reduction, OutputShape::reduced);
  if (!status.ok() || reduction.outputs == 0) return status;

  plan.finish_geometry = plan.geometry;
  plan.finish_output = plan.operands[request.inputs.size()];
  if (reduction.reduced_count == 0) {
    plan.launches[0] = add_finish(reduction, 0, plan.summary);
  } else {
    plan_reading(reduction, plan);
  }
  return check_workspace_is_apart(reduction, plan.summary.workspace_bytes);
}

}  // namespace assay::detail
