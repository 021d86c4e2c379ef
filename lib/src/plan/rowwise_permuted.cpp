// The plan for a row-wise operation whose output lies in another order than its input: a reduction
// along the input's axes, a finish that makes each row's functor, and a map that turns tiles over.
#include "permutations.hpp"
#include "rowwise_lie.hpp"
#include "staging.hpp"
#include "strided.hpp"

namespace assay::detail {
namespace {

// The workspace may still be null.
Operand in_workspace(const ReduceRequest& request, Index offset, Index end) {
  const auto begin = reinterpret_cast<std::uintptr_t>(request.workspace);
  return {
      .origin = std::bit_cast<void*>(begin + offset), .span_begin = begin, .span_end = begin + end};
}

bool steps_upwards(const LoopNest& nest, std::size_t operand) {
  for (int axis = 0; axis < nest.rank(); ++axis) {
    if (nest[axis].stride[operand] < 0) return false;
  }
  return true;
}

void add_totals(Reduction& reduction, RowwisePlan& plan) {
  const auto add = [&](const auto& reading) {
    add_partial_reading(reduction, reading, plan);
    plan.launches[1] = add_finish(reduction, reading.splits, plan.summary);
  };
  if (const auto columns = is_better_spread(reduction) ? std::nullopt : plan_columns(reduction)) {
    add(*columns);
  } else if (const auto spread = has_long_runs(reduction) ? std::nullopt : plan_spread(reduction)) {
    add(*spread);
  } else {
    add(plan_rows(reduction));
  }
}

// The workspace has the functors, and then the partials.
void add_functors(const Reduction& whole, RowwisePlan& plan) {
  const ReduceRequest& request = whole.request;
  const Index functor_bytes = whole.outputs * request.accumulator_size;
  Tuning tuning = whole.tuning;
  tuning.max_workspace_bytes -= static_cast<std::size_t>(functor_bytes);
  plan.operands[1] = in_workspace(request, 0, functor_bytes);
  Reduction totals{request,     whole.limits,  tuning,     plan.operands, plan.geometry,
                   whole.tuned, whole.reduced, whole.kept, whole.outputs, whole.reduced_count};
  totals.reduced[0].stride[1] = 0;
  Index step = 1;
  for (int axis = 0; axis < totals.kept.rank(); step *= totals.kept[axis++].extent)
    totals.kept[axis].stride[1] = step;
  settle_loops(totals);
  add_totals(totals, plan);

  plan.geometry.workspace = in_workspace(request, functor_bytes, 0).origin;
  plan.summary.workspace_bytes =
      static_cast<std::size_t>(functor_bytes * (1 + plan.summary.blocks_per_output));
}

void add_map(const Reduction& whole, const Operand& output, RowwisePlan& plan) {
  const ReduceRequest& request = whole.request;
  const int number_size = request.accumulator_size / 2;
  const Tensor number{.element_size = number_size, .shape = {}, .strides = {}};
  const std::array inputs{request.inputs[0], number, number};
  const Request mapping{request.operation, request.output, inputs,
                        std::min(request.pack_width, widest_load_bytes / number_size)};
  const Index end = whole.outputs * request.accumulator_size;
  MapPlan map{.summary = plan.summary,
              .operands = {plan.operands[0], in_workspace(request, 0, end),
                           in_workspace(request, number_size, end), output},
              .launch = {}};
  LoopNest nest;
  const LoopAxis& row = whole.reduced[0];
  nest.add_outer({row.extent, {row.stride[0], 0, 0, row.stride[1]}});
  Index step = 2;
  for (int axis = 0; axis < whole.kept.rank(); step *= whole.kept[axis++].extent) {
    const LoopAxis& kept = whole.kept[axis];
    nest.add_outer({kept.extent, {kept.stride[0], step, step, kept.stride[1]}});
  }
  nest.follow_memory_order(inputs.size(), mapping, map.operands);
  nest.merge();
  if (plan_turned(mapping, whole.size(), nest, map)) {
    plan.launches[2] = std::get<TurnedGeometry>(map.launch);
  } else if (plan_tiled(mapping, whole.size(), nest, map)) {
    plan.launches[2] = std::get<TiledGeometry>(map.launch);
  } else {
    plan_strided(mapping, whole.size(), nest, map);
    plan.launches[2] = std::get<StridedGeometry>(map.launch);
  }
  plan.summary = map.summary;
  std::copy_n(map.operands.begin(), plan.mapped.size(), plan.mapped.begin());
}

bool has_long_permuted_rows(const Reduction& reduction) {
  const RowwisePermutedTuning& tuned = reduction.tuned.rowwise_permuted;
  const InputSize size = reduction.size();
  const Lie lie = lie_of(reduction);
  if ((lie != Lie::turned && lie != Lie::twisted) || reduction.request.is_batch_invariant ||
      !can_be_permuted(reduction))
    return false;
  const bool is_along_output = lie == Lie::turned && !has_contiguous_rows(reduction, 0);
  const auto& by_lie = lie == Lie::twisted ? tuned.twisted
                       : is_along_output   ? tuned.along_output
                                           : tuned.along_input;
  const Index shortest =
      size.is_below(by_lie.least_large_elements) ? by_lie.shortest_row : by_lie.shortest_large_row;
  const bool is_better_copied = is_along_output && size.element_size == 2 &&
                                reduction.reduced_count < tuned.shortest_narrow_row_along_output;
  return reduction.reduced_count >= size.shrunk_count(shortest) &&
         !size.is_below(by_lie.least_elements) && !is_better_copied;
}

}  // namespace

bool can_be_permuted(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  const auto room =
      static_cast<Index>(reduction.tuning.max_workspace_bytes / request.accumulator_size);
  return !request.takes_weights && reduction.outputs <= room / 2 &&
         steps_upwards(reduction.reduced, 1) && steps_upwards(reduction.kept, 1);
}

void plan_rowwise_permuted(const Reduction& whole, RowwisePlan& plan) {
  const Operand output = plan.operands[1];
  add_functors(whole, plan);
  add_map(whole, output, plan);
}

// Only the turned map is fast enough to pay for the second reading.
bool plan_long_permuted_rows(const Reduction& reduction, RowwisePlan& plan) {
  if (!has_long_permuted_rows(reduction)) return false;
  const RowwisePlan before = plan;
  plan_rowwise_permuted(reduction, plan);
  if (std::holds_alternative<TurnedGeometry>(plan.launches[2])) return true;
  plan = before;
  return false;
}

void plan_after_functors(const Reduction& whole, const Reading<StripsRowwiseGeometry>& strips,
                         RowwisePlan& plan) {
  add_functors(whole, plan);
  add_reading(whole, strips, plan);
}

}  // namespace assay::detail
