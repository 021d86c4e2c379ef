// Chooses among the row-wise kernels, in this order:
//   short     many small dense matrices, whose columns a thread holds in registers
//   own       rows of a few elements, whose neighbours share their sectors
//   permuted  long rows of a permuted input: a reduction, and then a map
//   copied    a permuted input that one pass would move badly: a copy, and then one of these
//   packs     contiguous rows of which each lane holds a few aligned packs or elements
//   strips    long columns of a large input, which a block or a cluster holds in shared memory
//   spread    a small input, and layouts that the others read or write badly
//   held      longer aligned rows, which stay in registers as they are stored
//   short     dense rows that a thread holds in registers
//   staged    dense rows, several to a block
//   long      contiguous rows, one to a block or a cluster
//   permuted  other unlike fastest axes, or a few long columns
//   columns   a kept axis is contiguous, in the input or the output
//   strided   everything else
// Bits that do not depend on the batch come from the held or the strided kernel.
#include "rowwise_lie.hpp"
#include "staging.hpp"
#include "wave.hpp"

namespace assay::detail {
namespace {

template <class Arguments>
void add_whole(const Reduction& reduction, const Reading<Arguments>& reading, RowwisePlan& plan) {
  plan.summary.depth = reading.depth;
  add_reading(reduction, reading, plan);
}

void add_columns(const Reduction& reduction, Reading<RowwiseColumnsGeometry> columns,
                 RowwisePlan& plan) {
  const Index partials = share_outputs(reduction, columns.splits, plan.summary);
  if (partials > 0) columns.arguments.pass = RowwisePass::totals;
  add_whole(reduction, columns, plan);
  if (partials == 0) return;
  FinishGeometry finish = add_finish(reduction, partials, plan.summary);
  finish.replaces_first_partial = true;
  plan.launches[1] = finish;
  columns.arguments.pass = RowwisePass::write;
  add_reading(reduction, columns, plan);
}

// The grid is whole clusters.
void keep_clusters_whole(const Divider& pieces, Plan& summary) {
  std::int64_t& blocks = summary.launches[0].blocks;
  blocks -= blocks % pieces.divisor;
}

void add_strips(const Reduction& reduction, const Reading<StripsRowwiseGeometry>& strips,
                RowwisePlan& plan) {
  plan.mapped = {plan.operands[0], plan.operands[1]};
  if (strips.arguments.is_given_functors) return plan_after_functors(reduction, strips, plan);
  add_whole(reduction, strips, plan);
  keep_clusters_whole(strips.arguments.pieces, plan.summary);
}

void add_strided(const Reduction& reduction, RowwisePlan& plan) {
  const Reading<RowsGeometry> rows = plan_rows(reduction);
  const Index partials = share_outputs(reduction, rows.splits, plan.summary);
  plan.summary.depth = rows.depth;
  if (partials > 0) {
    add_reading(reduction, rows, plan);
    plan.summary.depth +=
        divide_up(partials, Index{1} << rows.arguments.row_lanes_log2) + group_depth;
  }
  const bool writes_packs = rows.arguments.packed && are_all_rows_contiguous(reduction);
  add_reading(reduction,
              Reading<StridedRowwiseGeometry>{
                  {rows.arguments, writes_packs},
                  partials > 0 ? "rowwise_strided of split rows" : "rowwise_strided",
                  rows.threads,
                  rows.cuts},
              plan);
}

void plan_by_layout(Reduction& reduction, RowwisePlan& plan) {
  const ReduceRequest& request = reduction.request;
  // Scattered stores cost more than scattered loads.
  if (const Lie lie = lie_of(reduction);
      (lie == Lie::along || lie == Lie::across) && reduction.kept.rank() > 1) {
    reduction.kept.follow_memory_order(1, request, reduction.operands);
    settle_loops(reduction);
  }
  plan.operands[0].read_ahead_bytes = reduction.size().read_ahead_bytes();
  if (const auto packs = plan_rowwise_packs(reduction)) {
    add_whole(reduction, *packs, plan);
  } else if (const auto strips = plan_rowwise_strips(reduction)) {
    add_strips(reduction, *strips, plan);
  } else if (const auto spread = plan_rowwise_spread(reduction)) {
    add_whole(reduction, *spread, plan);
  } else if (const auto held = plan_held(reduction)) {
    add_whole(reduction, *held, plan);
  } else if (request.is_batch_invariant) {
    add_whole(reduction, plan_fixed_order(reduction), plan);
  } else if (const auto short_rows = plan_rowwise_short(reduction)) {
    add_whole(reduction, *short_rows, plan);
  } else if (const auto staged = plan_rowwise_staged(reduction)) {
    add_whole(reduction, *staged, plan);
  } else if (const auto long_rows = plan_rowwise_long(reduction)) {
    add_whole(reduction, *long_rows, plan);
    plan.gains_by_early_start = reduction.size().twice().gains_by_early_start(
        plan.summary, reduction.tuned.cache.crowding_large_threads);
    keep_clusters_whole(long_rows->arguments.pieces, plan.summary);
  } else if (is_better_permuted(reduction)) {
    plan_rowwise_permuted(reduction, plan);
  } else if (const auto columns = plan_rowwise_columns(reduction)) {
    add_columns(reduction, *columns, plan);
  } else {
    add_strided(reduction, plan);
  }
}

}  // namespace

Status plan_rowwise(const ReduceRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                    RowwisePlan& plan) {
  Reduction reduction{request, limits, tuning, plan.operands, plan.geometry};
  Status status = build_loops(reduction, OutputShape::as_input);
  if (!status.ok() || reduction.outputs == 0) return status;

  if (const auto matrices = plan_rowwise_matrices(reduction)) {
    plan.operands[0].read_ahead_bytes = reduction.size().read_ahead_bytes();
    add_whole(reduction, *matrices, plan);
  } else if (const auto own = plan_rowwise_own(reduction)) {
    add_whole(reduction, *own, plan);
  } else if (plan_long_permuted_rows(reduction, plan) || plan_rowwise_copied(reduction, plan)) {
    return check_workspace_is_apart(reduction, plan.summary.workspace_bytes);
  } else {
    plan_by_layout(reduction, plan);
  }
  // A cluster needs room on several multiprocessors at once.
  if (!std::holds_alternative<LongRowwiseGeometry>(plan.launches[0]) &&
      !std::holds_alternative<StripsRowwiseGeometry>(plan.launches[0]))
    even_out_wave(request, reduction.size().twice(), reduction.tuned.wave.rowwise, plan.summary);
  return check_workspace_is_apart(reduction, plan.summary.workspace_bytes);
}

}  // namespace assay::detail
