// When several blocks share an output, and how their totals meet.
#include "reduction.hpp"

namespace assay::detail {
namespace {

// Rounding error grows with a thread's chain of additions, so longer chains are split even when the
// device is already full.
constexpr Index longest_chain = 1024;

Destination choose_destination(const ReduceRequest& request, Index splits) {
  if (splits == 1) return Destination::output;
  if (request.combine == Combine::ordered) return Destination::partials;
  return request.accumulator_size == request.output.element_size ? Destination::atomic_output
                                                                 : Destination::atomic_workspace;
}

}  // namespace

bool all_inputs_step(const Reduction& reduction, const LoopAxis& axis, Index stride) {
  return std::all_of(axis.stride.begin(), axis.stride.begin() + reduction.request.inputs.size(),
                     [&](Index step) { return step == stride; });
}

Index grains_in_tile(const Reduction& reduction, Index tiles) {
  return divide_up(
      divide_up(reduction.outputs, tiles) * reduction.reduced_count,
      divide_up(reduction.tuning.min_split_bytes, reduction.request.inputs[0].element_size));
}

Index splits_with_room(const Reduction& reduction, Index chain, Index wanted_splits) {
  const auto room = static_cast<Index>(reduction.tuning.max_workspace_bytes /
                                       reduction.request.accumulator_size / reduction.outputs);
  return std::max<Index>(std::min(std::max(wanted_splits, divide_up(chain, longest_chain)), room),
                         1);
}

Index choose_splits(const Reduction& reduction, Index tiles, Index chain, Index wanted_splits) {
  const Index grains = grains_in_tile(reduction, tiles);
  const SplitTuning& tuned = reduction.tuned.splits;
  if (grains <
      (reduction.reduced.rank() > 1 ? tuned.fewest_grains_in_segments : tuned.fewest_grains))
    return splits_with_room(reduction, chain, 1);
  const Index for_partials =
      reduction.reduced_count /
      divide_up(tuned.input_for_a_partial * reduction.request.accumulator_size,
                reduction.request.inputs[0].element_size);
  const bool are_partials_few =
      reduction.outputs < tuned.few_outputs_to_fill * reduction.limits.multiprocessors;
  return splits_with_room(
      reduction, chain,
      std::min({wanted_splits, grains, are_partials_few ? grains : for_partials}));
}

Index share_outputs(const Reduction& reduction, Index splits, Plan& summary) {
  const ReduceRequest& request = reduction.request;
  const Destination destination = choose_destination(request, splits);
  const Index partials = destination == Destination::partials           ? splits
                         : destination == Destination::atomic_workspace ? 1
                                                                        : 0;
  reduction.geometry.destination = destination;
  reduction.geometry.splits = divider_for(splits);
  summary.workspace_bytes =
      static_cast<std::size_t>(reduction.outputs * partials) * request.accumulator_size;
  summary.blocks_per_output = splits;
  return partials;
}

FinishGeometry add_finish(const Reduction& reduction, Index partials, Plan& summary) {
  // With few outputs the launch is all latency, and lanes are free.
  const Index partials_per_lane = reduction.outputs < reduction.limits.multiprocessors ? 1 : 2;
  const int threads = reduction.tuning.block_threads;
  const int lanes_log2 =
      std::min(log2_at_most(partials / partials_per_lane), log2_at_most(threads));
  const FinishGeometry finish{cut_by_size(reduction.outputs, threads >> lanes_log2), partials,
                              lanes_log2};
  const auto used =
      round_up(std::min(reduction.outputs, finish.outputs.tile) << lanes_log2, warp_lanes);
  add_launch(summary, "finish_partials", reduction.limits, static_cast<int>(used),
             {finish.outputs});
  if (partials > 1) summary.depth += divide_up(partials, Index{1} << lanes_log2) + group_depth;
  return finish;
}

}  // namespace assay::detail
