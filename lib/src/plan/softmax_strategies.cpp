// Chooses among the softmax kernels:
//   short rows  dense rows that a thread holds in registers
//   staged      dense rows, several to a block
//   long rows   dense rows, one to a block
//   columns     a kept axis is contiguous
// and leaves everything else to the rows kernel.
#include "staging.hpp"

namespace assay::detail {
namespace {

// Beyond this many times what is staged, splitting a row across blocks is as fast.
constexpr Index longest_row_in_stagings = 4;
// Bytes of a thread's columns. Those of all resident threads stay in cache for the second pass.
constexpr Index column_bytes_per_thread = 128;
// Adjacent bytes that use whole sectors.
constexpr Index narrowest_tile_bytes = 64;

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

std::optional<ReduceLaunch> plan_short_softmax(const Reduction& reduction, ReducePlan& plan) {
  const Index length = reduction.reduced_count;
  const int threads = reduction.tuning.block_threads;
  const Index capacity = std::min(round_of(reduction), most_staged(reduction));
  if (capacity < length) return std::nullopt;
  const Index fitting = capacity / length;
  const Cut rows = cut_by_size(reduction.outputs,
                               fitting > warp_lanes ? fitting / warp_lanes * warp_lanes : fitting);
  plan.kernel = ReduceKernel::short_softmax;
  plan.short_rows = {rows, static_cast<int>(length)};
  return ReduceLaunch{.kernel = "softmax_short_rows",
                      .threads = threads,
                      .cuts = {rows},
                      .depth = length,
                      .shared_bytes = staged_bytes(capacity, reduction.request.output.element_size),
                      .elements_per_item = length};
}

std::optional<ReduceLaunch> plan_staged_softmax(const Reduction& reduction, ReducePlan& plan) {
  const int width = reduction.request.pack_width;
  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  const int threads = reduction.tuning.block_threads;
  const Index round = round_of(reduction);
  // A tile has a row for each group of lanes, and 5 to 10 packs for each lane.
  const int lanes_log2 = log2_at_most(length / width / 5);
  const Index groups = threads >> lanes_log2;
  const Cut rows =
      cut_by_size(reduction.outputs, groups * std::max<Index>(round / (groups * length), 1));
  if (rows.tile * length > most_staged(reduction)) return std::nullopt;
  const int row_bytes = staged_bytes(rows.tile * length, element_size);
  plan.kernel = ReduceKernel::staged_softmax;
  plan.staged_softmax = {rows, static_cast<int>(length), lanes_log2, row_bytes};
  return ReduceLaunch{
      .kernel = "softmax_staged",
      .threads = threads,
      .cuts = {rows},
      .depth = divide_up(length / width, Index{1} << lanes_log2) + 2 + width + group_depth,
      .shared_bytes = row_bytes + static_cast<int>(rows.tile) * reduction.request.accumulator_size,
      .elements_per_item = length};
}

std::optional<ReduceLaunch> plan_long_softmax(const Reduction& reduction, ReducePlan& plan) {
  const int width = reduction.request.pack_width;
  const Index length = reduction.reduced_count;
  const Index staged = std::min(length, most_staged(reduction) / width * width);
  const bool is_better_split =
      length > 2 * round_of(reduction) && reduction.outputs < reduction.limits.multiprocessors;
  if (is_better_split || length > longest_row_in_stagings * staged) return std::nullopt;
  const int shared_bytes = staged_bytes(staged, reduction.request.output.element_size);
  const int threads =
      reduction.tuning.block_threads * (resident_blocks(reduction, shared_bytes) < 4 ? 2 : 1);
  const int edge_packs = staged < length ? 5 : 2;
  plan.kernel = ReduceKernel::long_softmax;
  plan.long_softmax = {reduction.outputs, static_cast<int>(length), static_cast<int>(staged)};
  return ReduceLaunch{
      .kernel = "softmax_long_rows",
      .threads = threads,
      .cuts = {cut_by_size(reduction.outputs, 1)},
      .depth = divide_up(length / width, threads) + edge_packs + width + group_depth,
      .shared_bytes = shared_bytes,
      .elements_per_item = length};
}

bool are_columns_packed(const Reduction& reduction, const ReducePlan& plan) {
  const int width = reduction.request.pack_width;
  bool packed = reduction.kept[0].extent % width == 0;
  for (const Operand& operand : std::span(plan.operands).first(2)) {
    packed = packed && misalignment_of(operand, reduction.request.output.element_size, width) == 0;
    for (int axis = 0; axis < plan.geometry.extents.rank; ++axis) {
      packed = packed && (axis == plan.geometry.first_kept ? operand.stride[axis] == 1
                                                           : operand.stride[axis] % width == 0);
    }
  }
  return packed;
}

ReduceLaunch plan_softmax_columns(const Reduction& reduction, ReducePlan& plan) {
  const ReduceRequest& request = reduction.request;
  SoftmaxColumnsGeometry& columns = plan.softmax_columns;
  columns.packed = are_columns_packed(reduction, plan);
  const int width = columns.packed ? request.pack_width : 1;
  const int in_flight = columns.packed ? reduce_packs_per_step : single_rows_per_step;
  const Index pack_bytes = Index{width} * request.output.element_size;
  const Index packs = reduction.outputs / width;
  const Index rows = reduction.reduced_count;
  const Index block = reduction.tuning.block_threads;

  const Index for_cache = Index{1} << log2_at_most(rows / (column_bytes_per_thread / pack_bytes));
  const Index fewest_lanes = narrowest_tile_bytes / pack_bytes;
  // Columns too long for the cache are read twice anyway, which is faster in wider tiles.
  const bool outgrows_cache = for_cache * fewest_lanes > block;
  const Index lanes =
      std::min(outgrows_cache ? warp_lanes : std::max(block / for_cache, fewest_lanes), packs);
  const Index row_lanes = std::clamp<Index>(block / lanes, 1, divide_up(rows, in_flight));
  const auto threads = static_cast<int>(round_up(lanes * row_lanes, warp_lanes));
  columns.packs = cut_by_size(packs, lanes);
  columns.pack_tiles = divider_for(columns.packs.tiles);
  columns.row_lanes = divider_for(row_lanes);

  // Splitting costs a second read from memory, so it is only for what cannot fill the device.
  const Index round = row_lanes * in_flight;
  const Index tiles = columns.packs.tiles;
  const Index multiprocessors = reduction.limits.multiprocessors;
  const bool fills_device = !outgrows_cache && tiles >= multiprocessors;
  const Index splits = choose_splits(
      reduction, tiles, rows / round,
      fills_device ? 1 : multiprocessors * reduction.tuning.blocks_per_multiprocessor / tiles);
  columns.rows = cut_in_pieces(rows, splits, rows / splits >= round ? round : 1);
  plan.kernel = ReduceKernel::softmax_columns;
  return {.kernel = "softmax_columns",
          .threads = threads,
          .cuts = {columns.packs, columns.rows},
          .splits = columns.rows.tiles,
          .depth = divide_up(columns.rows.tile, round) + in_flight + group_depth,
          .shared_bytes = row_lanes > 1 ? threads * width * request.accumulator_size : 0,
          .elements_per_item = width};
}

}  // namespace

std::optional<ReduceLaunch> plan_softmax(const Reduction& reduction, ReducePlan& plan) {
  const int width = reduction.request.pack_width;
  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  if (is_dense_matrix(reduction, 0) && is_dense_matrix(reduction, 1) &&
      misalignment_of(plan.operands[0], element_size, width) ==
          misalignment_of(plan.operands[1], element_size, width)) {
    if (length <= longest_short_softmax) return plan_short_softmax(reduction, plan);
    return length < round_of(reduction) ? plan_staged_softmax(reduction, plan)
                                        : plan_long_softmax(reduction, plan);
  }
  if (reduction.kept[0].extent > 1 && reduction.kept[0].stride[0] == 1)
    return plan_softmax_columns(reduction, plan);
  return std::nullopt;
}

}  // namespace assay::detail
