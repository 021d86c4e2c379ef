// Chooses among the row-wise kernels, in this order:
//   spread   a small input, and layouts that the others read or write badly
//   held     aligned rows that a group of lanes holds in registers
//   short    dense rows that a thread holds in registers
//   staged   dense rows, several to a block
//   long     contiguous rows, one to a block or a cluster
//   columns  a kept axis is contiguous, in the input or the output
//   strided  everything else
// Bits that do not depend on the batch come from the held or the strided kernel.
#include "staging.hpp"

namespace assay::detail {
namespace {

// Beyond this many times what is staged, splitting a row across blocks is as fast.
constexpr Index longest_row_in_stagings = 4;

// Two blocks must share a multiprocessor, so that one loads while the other computes.
Index most_staged(const Reduction& reduction) {
  return (reduction.limits.max_shared_bytes / 2 - 2 * static_shared_reserve) /
         reduction.request.output.element_size;
}

// Elements in one round of a block's loads.
Index round_of(const Reduction& reduction) {
  return Index{reduction.tuning.block_threads} * reduce_packs_per_step *
         reduction.request.pack_width;
}

std::optional<Reading<ShortRowwiseGeometry>> plan_short(const Reduction& reduction) {
  const Index length = reduction.reduced_count;
  const int threads = reduction.tuning.block_threads;
  const Index capacity = std::min(round_of(reduction), most_staged(reduction));
  if (!reduction.request.has_short_rowwise || length > longest_short_rowwise ||
      !is_dense_pair(reduction))
    return std::nullopt;
  const Index fitting = rows_for_a_block(reduction, capacity / length);
  const Cut rows = cut_by_size(reduction.outputs,
                               fitting > warp_lanes ? fitting / warp_lanes * warp_lanes : fitting);
  return Reading<ShortRowwiseGeometry>{
      .arguments = {rows, static_cast<int>(length)},
      .kernel = "rowwise_short",
      .threads = threads,
      .cuts = {rows},
      .depth = length,
      .shared_bytes = staged_bytes(rows.tile * length, reduction.request.output.element_size),
      .elements_per_item = length};
}

std::optional<Reading<StagedRowwiseGeometry>> plan_staged(const Reduction& reduction) {
  const int width = reduction.request.pack_width;
  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  const int threads = reduction.tuning.block_threads;
  const Index round = round_of(reduction);
  if (length <= longest_short_rowwise || length >= round || !is_dense_pair(reduction))
    return std::nullopt;
  // A tile has a row for each group of lanes, and 5 to 10 packs for each lane; a small input has
  // more lanes to a row, to fill the device.
  const Index to_fill_device = std::min(
      Index{reduction.limits.multiprocessors} * threads / reduction.outputs, length / width);
  const RowwiseTuning& tuned = reduction.tuned.rowwise;
  const Index for_work =
      length / width /
      (element_size == 8 ? tuned.staged_double_packs_per_lane : tuned.staged_packs_per_lane);
  const int lanes_log2 = log2_at_most(std::min<Index>(std::max(for_work, to_fill_device), threads));
  const Index groups = threads >> lanes_log2;
  const Index wanted_rows =
      std::min(round / length, reduction.outputs / reduction.limits.multiprocessors);
  const Cut rows =
      cut_by_size(reduction.outputs, groups * std::max<Index>(wanted_rows / groups, 1));
  if (rows.tile * length > most_staged(reduction)) return std::nullopt;
  const int row_bytes = staged_bytes(rows.tile * length, element_size);
  return Reading<StagedRowwiseGeometry>{
      .arguments = {rows, static_cast<int>(length), lanes_log2, row_bytes},
      .kernel = "rowwise_staged",
      .threads = threads,
      .cuts = {rows},
      .depth = divide_up(length / width, Index{1} << lanes_log2) + 2 + width + group_depth,
      .shared_bytes = row_bytes + static_cast<int>(rows.tile) * reduction.request.accumulator_size,
      .elements_per_item = length};
}

// A row in as many pieces as a cluster should have blocks: enough that several blocks share a
// multiprocessor, and more if few rows would leave the device idle.
Cut cut_for_cluster(const Reduction& reduction) {
  const RowwiseTuning& tuned = reduction.tuned.rowwise;
  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  const Index most = !reduction.request.has_clusters
                         ? 1
                         : std::min<Index>(tuned.cluster_blocks, reduction.limits.max_blocks);
  const Index to_fill_device =
      std::min(reduction.limits.multiprocessors / reduction.outputs, length / round_of(reduction));
  // Blocks that wait for each other cost a tenth of the speed, so a row that fits stays whole.
  const Index to_fit =
      length <= most_staged(reduction)
          ? 1
          : divide_up(length, (reduction.request.takes_weights ? tuned.piece_bytes_with_weights
                                                               : tuned.piece_bytes) /
                                  element_size);
  for (Index pieces = std::min(std::max(to_fit, to_fill_device), most);; --pieces) {
    const Cut cut = cut_in_pieces(length, pieces, line_bytes / element_size);
    if (pieces == 1 || length - (cut.tiles - 1) * cut.tile >= reduction.request.pack_width)
      return cut;
  }
}

// Blocks that wait for each other keep memory busy only if they have plenty on its way.
std::optional<Reading<LongRowwiseGeometry>> plan_partly_held(const Reduction& reduction) {
  const RowwiseTuning& tuned = reduction.tuned.rowwise;
  const int width = reduction.request.pack_width;
  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  const int threads = std::min(reduction.tuning.block_threads, tuned.partly_held_threads);
  const Index held = Index{long_held_packs} * threads * width;
  const InputSize size = reduction.size();
  if (!reduction.request.has_clusters || size.fits_cache() || !are_whole_aligned_packs(reduction) ||
      length <= size.shrunk_count(most_staged(reduction)) || reduction.request.takes_weights)
    return std::nullopt;
  const Index wanted =
      divide_up(length, held + size.shrunk_count(tuned.partly_held_staged_bytes / element_size));
  const Cut pieces = cut_in_pieces(
      length, std::min({wanted, Index{tuned.cluster_blocks}, reduction.limits.max_blocks}),
      line_bytes / element_size);
  if (length - (pieces.tiles - 1) * pieces.tile <= held ||
      pieces.tile - held > most_staged(reduction))
    return std::nullopt;
  reduction.operands[0].read_ahead_bytes =
      size.read_ahead_bytes(tuned.partly_held_read_ahead_bytes);
  return Reading<LongRowwiseGeometry>{
      .arguments = {LongRow::partly_held, reduction.outputs * pieces.tiles, pieces,
                    divider_for(pieces.tiles)},
      .kernel = "rowwise_long partly held",
      .threads = threads,
      .cuts = {cut_by_size(reduction.outputs, 1), pieces},
      .depth = divide_up(pieces.tile / width, threads) + width + group_depth +
               log2_at_least(pieces.tiles),
      .shared_bytes = staged_bytes(pieces.tile - held, element_size)};
}

std::optional<Reading<LongRowwiseGeometry>> plan_long(const Reduction& reduction) {
  const int width = reduction.request.pack_width;
  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  if (!are_all_rows_contiguous(reduction) ||
      length < reduction.tuned.rowwise.least_long_packs * width)
    return std::nullopt;
  if (const auto partly_held = plan_partly_held(reduction)) return partly_held;
  const Index room = most_staged(reduction) / width * width;
  Cut pieces = cut_for_cluster(reduction);
  if (pieces.tiles == 1 || pieces.tile > room) pieces = cut_by_size(length, length);
  const Index staged = std::min(pieces.tile, room);
  // A few long rows are better split over the whole device, though that takes two launches.
  const bool is_cluster = pieces.tiles > 1;
  const Index blocks = reduction.outputs * pieces.tiles;
  const Index multiprocessors = reduction.limits.multiprocessors;
  const bool is_better_split =
      is_cluster ? pieces.tile > round_of(reduction) && 2 * blocks < multiprocessors
                 : pieces.tile > 2 * round_of(reduction) && blocks < multiprocessors;
  if (is_better_split || pieces.tile > longest_row_in_stagings * staged) return std::nullopt;

  const int shared_bytes = staged_bytes(staged, element_size);
  const int block = reduction.tuning.block_threads;
  // Weights come from cache with nothing else in flight, which takes more threads to hide.
  const int most = is_cluster && !reduction.request.takes_weights && blocks > 2 * multiprocessors &&
                           resident_blocks(reduction, shared_bytes) > 3
                       ? std::min(block, reduction.tuned.rowwise.cluster_threads)
                       : block;
  const int threads = resident_blocks(reduction, shared_bytes) < (is_cluster ? 3 : 4)
                          ? 2 * block
                          : std::clamp(1 << log2_at_most(staged / width / 2), warp_lanes, most);
  const int edge_packs = staged < pieces.tile ? 5 : 2;
  return Reading<LongRowwiseGeometry>{
      .arguments = {staged < pieces.tile ? LongRow::partly_reread : LongRow::staged, blocks, pieces,
                    divider_for(pieces.tiles), static_cast<int>(staged)},
      .kernel = staged < pieces.tile ? "rowwise_long partly reread" : "rowwise_long",
      .threads = threads,
      .cuts = {cut_by_size(reduction.outputs, 1), pieces},
      .depth = divide_up(pieces.tile / width, threads) + edge_packs + width + group_depth +
               log2_at_least(pieces.tiles),
      .shared_bytes = shared_bytes};
}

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
                  {rows.arguments, writes_packs}, "rowwise_strided", rows.threads, rows.cuts},
              plan);
}

}  // namespace

Status plan_rowwise(const ReduceRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                    RowwisePlan& plan) {
  Reduction reduction{request, limits, tuning, plan.operands, plan.geometry};
  Status status = build_loops(reduction, OutputShape::as_input);
  if (!status.ok() || reduction.outputs == 0) return status;

  plan.operands[0].read_ahead_bytes = reduction.size().read_ahead_bytes();
  if (const auto spread = plan_rowwise_spread(reduction)) {
    add_whole(reduction, *spread, plan);
  } else if (const auto held = plan_held(reduction)) {
    add_whole(reduction, *held, plan);
  } else if (request.is_batch_invariant) {
    add_whole(reduction, plan_fixed_order(reduction), plan);
  } else if (const auto short_rows = plan_short(reduction)) {
    add_whole(reduction, *short_rows, plan);
  } else if (const auto staged = plan_staged(reduction)) {
    add_whole(reduction, *staged, plan);
  } else if (const auto long_rows = plan_long(reduction)) {
    add_whole(reduction, *long_rows, plan);
    plan.gains_by_early_start = reduction.size().twice().gains_by_early_start(
        plan.summary, reduction.tuned.cache.crowding_large_threads);
    // The grid is whole clusters.
    std::int64_t& blocks = plan.summary.launches[0].blocks;
    blocks -= blocks % long_rows->arguments.pieces.divisor;
  } else if (const auto columns = plan_rowwise_columns(reduction)) {
    add_columns(reduction, *columns, plan);
  } else {
    add_strided(reduction, plan);
  }
  return check_workspace_is_apart(reduction, plan.summary.workspace_bytes);
}

}  // namespace assay::detail
