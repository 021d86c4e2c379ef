#include "reduce_strategies.hpp"

#include <numeric>

#include "tiling.hpp"

namespace assay::detail {
namespace {

// Work that pays for a lane's share of the combining.
constexpr Index packs_per_lane = 8;
// Each segment costs its lanes about as many instructions as three packs do.
constexpr Index packs_per_segment_lane = 32;
// Rounding error grows with a thread's chain of additions, so longer chains are split even when the
// device is already full.
constexpr Index longest_chain = 1024;
// A second launch costs about as much as four rounds of loads.
constexpr Index fewest_grains_to_split = 6;
constexpr Index waves_of_column_lanes = 2;
// Blocks of the rows kernel that a multiprocessor holds.
constexpr Index resident_row_blocks = 4;

// With plenty of rows, more threads to a row or a block only wait longer at its barrier.
constexpr int most_threads_with_plenty_log2 = 7;

bool all_inputs_step(const Reduction& reduction, const LoopAxis& axis, Index stride) {
  return std::all_of(axis.stride.begin(), axis.stride.begin() + reduction.request.inputs.size(),
                     [&](Index step) { return step == stride; });
}

Index resident_threads(const Reduction& reduction) {
  constexpr Index blocks = 8;
  return blocks * reduction.limits.multiprocessors * reduction.tuning.block_threads;
}

Index grains_in_tile(const Reduction& reduction, Index tiles) {
  return divide_up(
      divide_up(reduction.outputs, tiles) * reduction.reduced_count,
      divide_up(reduction.tuning.min_split_bytes, reduction.request.inputs[0].element_size));
}

// A block with one round of loads is mostly latency, so a middling input gets one wave of longer
// blocks: on an H200, 6.5 us for 2^23 floats instead of 9.7.
Index row_splits_to_fill(const Reduction& reduction, Index tiles) {
  const Index multiprocessors = reduction.limits.multiprocessors;
  const Index full = multiprocessors * reduction.tuning.blocks_per_multiprocessor / tiles;
  const Index one_wave = multiprocessors * resident_row_blocks / tiles;
  return one_wave > 1 && grains_in_tile(reduction, tiles) < 2 * full ? std::min(one_wave, full)
                                                                     : full;
}

// A block of the columns kernel ends with a tree in shared memory, so it pays to have few: the
// fewest that fill the device twice over and leave little of their last wave idle.
Index column_splits_to_fill(const Reduction& reduction, Index tiles, int threads) {
  const Tuning& tuning = reduction.tuning;
  const Index resident = Index{reduction.limits.multiprocessors} *
                         std::min(tuning.blocks_per_multiprocessor,
                                  reduction.request.resident_column_threads / threads);
  Index splits = std::max<Index>(2 * resident / tiles, 1);
  while (round_up(tiles * splits, resident) - tiles * splits > tiles * splits / 12) ++splits;
  return splits;
}

// Rows that are folded into one so that it is a whole number of packs, or 1.
int choose_fold(const Reduction& reduction) {
  const Index width = reduction.kept[0].extent;
  const int pack = reduction.request.column_width;
  const auto fold = static_cast<int>(pack / std::gcd<Index>(width, pack));
  const Index threads = reduction.tuning.block_threads;
  const Index lanes = width / (pack / fold);
  const bool fits = lanes <= threads ||
                    (lanes <= 2 * threads &&
                     lanes * pack * reduction.request.accumulator_size <= default_shared_bytes / 2);
  if (reduction.reduced.rank() > 1 || !all_inputs_step(reduction, reduction.reduced[0], width) ||
      !fits)
    return 1;
  const Index steps = reduction.reduced_count / fold / std::max<Index>(threads / lanes, 1);
  return steps >= (width < pack ? 1 : reduce_packs_per_step) ? fold : 1;
}

bool are_column_packs_aligned(const Reduction& reduction, const ReducePlan& plan, int fold) {
  const ReduceRequest& request = reduction.request;
  const int pack = request.column_width;
  bool aligned = reduction.kept[0].extent * fold % pack == 0;
  for (std::size_t input = 0; input < request.inputs.size(); ++input) {
    const Operand& operand = plan.operands[input];
    aligned = aligned && misalignment_of(operand, request.inputs[input].element_size, pack) == 0;
    for (int axis = 0; axis < plan.geometry.extents.rank; ++axis) {
      const Index step = operand.stride[axis] * (axis == 0 ? fold : 1);
      aligned = aligned && (axis == plan.geometry.first_kept || step % pack == 0);
    }
  }
  return aligned;
}

// Lanes across the columns of a tile; the block's other threads go down the rows.
Index choose_column_lanes(const Reduction& reduction, Index packs_per_row, Index packs) {
  const Index threads = reduction.tuning.block_threads;
  // With plenty of columns, more lanes to each only add a tree in shared memory.
  const Index to_fill_device = waves_of_column_lanes * resident_threads(reduction) / packs;
  const Index row_lanes =
      Index{1} << log2_at_most(std::min(reduction.reduced_count / packs_per_lane, to_fill_device));
  const Index lanes = std::max<Index>(threads / row_lanes, 1);
  if (packs_per_row <= std::min<Index>(Index{2} * warp_lanes, threads)) {
    return std::min(std::max<Index>(lanes / packs_per_row, 1) * packs_per_row, packs);
  }
  // Equal tiles, so that the last is not nearly empty.
  return divide_up(packs, divide_up(packs, std::max<Index>(lanes, warp_lanes)));
}

// Chooses the lanes of a row and of a segment, whose `units` are packs or single elements.
void choose_row_lanes(const Reduction& reduction, Index units, Index segments, RowsGeometry& rows) {
  const int block = log2_at_most(reduction.tuning.block_threads);
  const int to_fill_device = log2_at_most(resident_threads(reduction) / reduction.outputs);
  const Index kept_step = reduction.kept[0].stride[0];
  const bool neighbours_are_outputs =
      kept_step != 0 && kept_step < std::abs(reduction.reduced[0].stride[0]);
  const int for_work =
      std::min(log2_at_most(units * segments / packs_per_lane), most_threads_with_plenty_log2);
  int row = std::min(std::max(for_work, to_fill_device), block);
  // Four packs, or eight elements, side by side use whole sectors.
  int segment = std::max(
      log2_at_most(units / (segments > 1 ? packs_per_segment_lane : reduce_packs_per_step)),
      std::min(rows.packed && segments == 1 ? 2 : 3, log2_at_most(units / 2)));
  if (segments == 1) segment = std::max(segment, row);
  segment = std::min({segment, block, log2_at_most(2 * units - 1)});
  if (segments == 1) segment = std::min(segment, std::max(row, rows.packed ? 2 : 3));
  if (neighbours_are_outputs) {
    row = std::min(row, std::max(block - log2_at_most(2 * reduction.outputs - 1), 0));
    segment = std::min(segment, row);
  }
  rows.segment_lanes_log2 = segment;
  rows.row_lanes_log2 = std::clamp(row, segment, segment + log2_at_most(segments));
}

}  // namespace

Index choose_splits(const Reduction& reduction, Index tiles, Index chain, Index wanted_splits) {
  const Tuning& tuning = reduction.tuning;
  const Index grains = grains_in_tile(reduction, tiles);
  const Index to_fill = grains < fewest_grains_to_split ? 1 : std::min(wanted_splits, grains);
  const auto room = static_cast<Index>(tuning.max_workspace_bytes /
                                       reduction.request.accumulator_size / reduction.outputs);
  return std::max<Index>(std::min(std::max(to_fill, divide_up(chain, longest_chain)), room), 1);
}

std::optional<ReduceLaunch> plan_columns(const Reduction& reduction, ReducePlan& plan) {
  const ReduceRequest& request = reduction.request;
  if (!all_inputs_step(reduction, reduction.kept[0], 1)) return std::nullopt;
  const Index width = reduction.kept[0].extent;
  const int pack = request.column_width;
  const int fold = choose_fold(reduction);
  if (width * fold < pack) return std::nullopt;

  int threads = reduction.tuning.block_threads;
  const bool aligned = are_column_packs_aligned(reduction, plan, fold);
  if (!aligned && fold == 1 && width >= Index{warp_lanes} * pack && request.inputs.size() == 1 &&
      reduction.reduced.rank() == 1) {
    return plan_staged_columns(reduction, plan);
  }
  const Index packs_per_row = divide_up(width * fold, pack);
  const Index packs = reduction.outputs / width * packs_per_row;
  const Index rows = reduction.reduced_count / fold;
  const Index lanes =
      fold > 1 ? packs_per_row : choose_column_lanes(reduction, packs_per_row, packs);
  const Index row_lanes = std::clamp<Index>(threads / lanes, 1, rows);
  threads = static_cast<int>(round_up(lanes * row_lanes, warp_lanes));

  ColumnsGeometry& columns = plan.columns;
  columns.packs = cut_by_size(packs, lanes);
  const Index splits =
      choose_splits(reduction, columns.packs.tiles, rows / row_lanes / reduce_packs_per_step,
                    column_splits_to_fill(reduction, columns.packs.tiles, threads));
  const Index step_rows = aligned && reduction.reduced.rank() == 1 ? request.aligned_rows_per_step
                                                                   : reduce_packs_per_step;
  const Index round = row_lanes * step_rows;
  columns.rows = cut_in_pieces(rows, splits, rows / splits >= round ? round : 1);
  columns.pack_tiles = divider_for(columns.packs.tiles);
  columns.packs_per_row = divider_for(packs_per_row);
  columns.width = divider_for(width);
  columns.aligned = aligned;
  columns.fold = fold;
  columns.leftover_rows = static_cast<int>(reduction.reduced_count % fold);
  columns.row_lanes = static_cast<int>(row_lanes);
  plan.kernel = ReduceKernel::columns;
  return ReduceLaunch{.kernel = "reduce_columns",
                      .threads = threads,
                      .cuts = {columns.packs, columns.rows},
                      .splits = columns.rows.tiles,
                      .depth = divide_up(columns.rows.tile, round) + step_rows + group_depth,
                      .shared_bytes = threads * pack * request.accumulator_size +
                                      static_cast<int>(lanes * sizeof(ColumnTarget)),
                      .elements_per_item = pack,
                      .loose_elements = columns.leftover_rows * reduction.outputs};
}

ReduceLaunch plan_rows(const Reduction& reduction, ReducePlan& plan) {
  const int width = reduction.request.pack_width;
  const Index length = reduction.reduced[0].extent;
  const Index segments = reduction.reduced_count / length;
  RowsGeometry& rows = plan.rows;
  rows.packed = width > 1 && length >= width && all_inputs_step(reduction, reduction.reduced[0], 1);
  const Index unit = rows.packed ? width : 1;
  choose_row_lanes(reduction, length / unit, segments, rows);
  const Index row_lanes = Index{1} << rows.row_lanes_log2;
  const Index segment_lanes = Index{1} << rows.segment_lanes_log2;
  const Index side_by_side = row_lanes / segment_lanes;
  const Index block = std::max<Index>(
      std::min(1 << most_threads_with_plenty_log2, reduction.tuning.block_threads), row_lanes);
  const auto threads = static_cast<int>(
      round_up(std::min(reduction.outputs, block / row_lanes) * row_lanes, warp_lanes));
  rows.rows = cut_by_size(reduction.outputs, threads / row_lanes);

  const Index splits =
      choose_splits(reduction, rows.rows.tiles, reduction.reduced_count / unit / row_lanes,
                    row_splits_to_fill(reduction, rows.rows.tiles));
  rows.segments = cut_in_pieces(segments, splits, side_by_side);
  const Index pieces = splits / rows.segments.tiles;
  const Index round = segment_lanes * unit * reduce_packs_per_step;
  rows.elements = cut_in_pieces(length, pieces, length / pieces >= round ? round : unit);
  rows.pieces = divider_for(rows.elements.tiles);
  plan.kernel = ReduceKernel::rows;

  constexpr Index edge_packs = 2;
  const Index steps =
      divide_up(rows.segments.tile, side_by_side) *
      (divide_up(std::min(rows.elements.tile, length), segment_lanes * unit) + edge_packs);
  return {.kernel = "reduce_rows",
          .threads = threads,
          .cuts = {rows.rows, rows.segments, rows.elements},
          .splits = rows.segments.tiles * rows.elements.tiles,
          .depth = steps + std::max<Index>(unit, reduce_packs_per_step) + group_depth};
}

}  // namespace assay::detail
