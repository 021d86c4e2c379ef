// The plan for the columns kernel.
#include <numeric>

#include "reduction.hpp"

namespace assay::detail {
namespace {

// Long enough that the start and the end of a launch count for little.
bool is_large(const Reduction& reduction) {
  return grains_in_tile(reduction, 1) >=
         reduction.tuned.columns.large_grains_to_fill * reduction.limits.multiprocessors;
}

ColumnsTuning::BySize tuned_for_size(const Reduction& reduction) {
  const ColumnsTuning& tuned = reduction.tuned.columns;
  ColumnsTuning::BySize sized = is_large(reduction) ? tuned.large : tuned.small;
  sized.threads = std::min<Index>(sized.threads, reduction.tuning.block_threads);
  return sized;
}

bool is_even(const Reduction& reduction, Index tiles, Index unit) {
  return percent_busy(tiles, unit) >= reduction.tuned.columns.even_percent;
}

Index resident_blocks_of(const Reduction& reduction, Index resident_threads, Index threads) {
  return std::clamp<Index>(resident_threads / threads, 1,
                           reduction.tuning.blocks_per_multiprocessor);
}

// A block has a long start and ends with a tree, so it pays to have few: one wave.
Index column_splits_to_fill(const Reduction& reduction, Index tiles, int threads) {
  const ColumnsTuning& tuned = reduction.tuned.columns;
  const Index resident =
      is_large(reduction) ? reduction.request.resident_column_threads : tuned.small.threads_to_fill;
  const Index wave =
      reduction.limits.multiprocessors * resident_blocks_of(reduction, resident, threads);
  if (wave >= 2 * tiles) return wave / tiles;
  if (!is_large(reduction)) return 1;
  if (tiles > wave && percent_busy(tiles, wave) < tuned.least_last_wave_percent)
    return tuned.later_evening_waves * wave / tiles;
  return tiles < wave - wave / 8 && !is_even(reduction, tiles, reduction.limits.multiprocessors)
             ? tuned.evening_waves * wave / tiles
             : 1;
}

// The most threads that should share a column: with plenty of columns, more only add to the tree.
Index wanted_row_lanes(const Reduction& reduction, Index rows, Index packs) {
  const ColumnsTuning& tuned = reduction.tuned.columns;
  const auto lanes_for = [&](Index rows_per_lane, Index threads_to_fill) {
    return std::min(rows / rows_per_lane,
                    threads_to_fill * reduction.limits.multiprocessors / packs);
  };
  return Index{1} << log2_at_most(
             std::max(lanes_for(tuned.rows_per_lane(reduction.request.combines_at_a_cost),
                                tuned_for_size(reduction).threads_to_fill),
                      lanes_for(tuned.least_rows_per_lane, tuned.least_threads_to_fill)));
}

// Whether a tile may have several whole matrices.
bool may_share_tiles(const Reduction& reduction, Index packs_per_row, int fold) {
  const Index most_lanes = fold > 1 ? reduction.tuned.columns.narrow_matrix_lanes
                                    : 2 * tuned_for_size(reduction).least_lanes;
  return packs_per_row <= std::min(most_lanes, tuned_for_size(reduction).threads);
}

// For matrices that share tiles. From memory, the lanes of one should read a run of its rows.
Index row_lanes_of_whole_matrices(const Reduction& reduction, Index packs_per_row, int fold) {
  const Index width = reduction.kept[0].extent;
  const Index rows = reduction.reduced_count / fold;
  const Index wanted = wanted_row_lanes(reduction, rows, reduction.outputs / width * packs_per_row);
  if (reduction.size().fits_cache() || !all_inputs_step(reduction, reduction.reduced[0], width))
    return wanted;
  const ColumnsTuning& tuned = reduction.tuned.columns;
  const Index for_a_run =
      std::min(tuned.run_packs / packs_per_row,
               rows / tuned.rows_per_lane(reduction.request.combines_at_a_cost));
  return std::max(wanted, Index{1} << log2_at_most(for_a_run));
}

// Whether each matrix has a row on a pack boundary. That must be its first if there are several
// inputs, or if it is wide enough for shifted lanes to be faster.
bool reaches_a_boundary(const Reduction& reduction, Index lanes, int fold) {
  const int pack = reduction.request.column_width;
  return reduction.request.inputs.size() == 1 &&
                 lanes <= reduction.tuned.columns.narrow_matrix_lanes
             ? are_rows_aligned(reduction, pack / fold)
             : are_rows_aligned(reduction, pack, fold);
}

bool has_loose_rows(const Reduction& reduction, int fold) {
  return fold > 1 && (reduction.reduced_count % fold != 0 ||
                      !are_rows_aligned(reduction, reduction.request.column_width, fold));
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
      !fits || !reaches_a_boundary(reduction, lanes, fold))
    return 1;
  Index row_lanes = std::max<Index>(threads / lanes, 1);
  if (may_share_tiles(reduction, lanes, fold))
    row_lanes = std::min(row_lanes, row_lanes_of_whole_matrices(reduction, lanes, fold));
  const Index steps = reduction.reduced_count / fold / row_lanes;
  return steps >= (width < pack ? 1 : reduce_packs_per_step) ? fold : 1;
}

// With only a few tiles for each multiprocessor, one more on some decides the time. Returns the
// next number that gives each the same, or `tiles` if that is even enough.
Index even_tiles(const Reduction& reduction, Index tiles, Index threads) {
  const ColumnsTuning& tuned = reduction.tuned.columns;
  const Index multiprocessors = reduction.limits.multiprocessors;
  const Index resident =
      resident_blocks_of(reduction, reduction.request.resident_column_threads, threads);
  const bool is_one_wave = tiles <= resident * multiprocessors;
  const Index unit = multiprocessors * (is_one_wave ? 1 : resident);
  const bool stays = tiles < multiprocessors || is_even(reduction, tiles, unit) ||
                     tiles > tuned.most_evened_waves * resident * multiprocessors;
  return stays ? tiles : round_up(tiles, unit);
}

// For rows that start on pack boundaries: a strip is a pack.
void lay_aligned_lanes(const Reduction& reduction, ColumnsGeometry& columns) {
  Index threads = tuned_for_size(reduction).threads;
  const Index least_lanes = tuned_for_size(reduction).least_lanes;
  const int pack = reduction.request.column_width;
  const Index width = reduction.kept[0].extent;
  const Index rows = reduction.reduced_count / columns.fold;
  const Index packs_per_row = divide_up(width * columns.fold, pack);
  const Index packs = reduction.outputs / width * packs_per_row;
  Index lanes = packs_per_row;
  if (may_share_tiles(reduction, packs_per_row, columns.fold)) {
    const Index row_lanes = row_lanes_of_whole_matrices(reduction, packs_per_row, columns.fold);
    if (has_narrow_matrices(reduction))
      threads = std::min(threads, reduction.tuned.columns.narrow_matrix_threads);
    lanes *= std::clamp<Index>(threads / row_lanes / packs_per_row, 1, packs / packs_per_row);
  } else if (columns.fold == 1) {
    // Equal tiles, so that the last is not nearly empty.
    const Index wanted = threads / wanted_row_lanes(reduction, rows, packs);
    lanes = divide_up(packs, divide_up(packs, std::max(wanted, least_lanes)));
  }
  const Index tiles = divide_up(packs, lanes);
  if (const Index even = even_tiles(reduction, tiles, threads);
      columns.fold == 1 && even != tiles) {
    // Two packs are a sector.
    const Index evened = round_up(divide_up(packs, even), 2);
    if (evened >= reduction.tuned.columns.least_evened_lanes && evened <= threads) lanes = evened;
  }
  columns.strips = cut_by_size(packs, lanes);
  columns.strips_per_row = divider_for(packs_per_row);
  columns.strip_width = divider_for(pack);
  columns.row_lanes = divider_for(std::clamp<Index>(threads / lanes, 1, rows));
}

// `row` cuts the columns into strips, and a tile has `together` of them. Returns its busy threads,
// or 0 if it has no room for `period` rows of lanes.
Index lay_strips(const Reduction& reduction, const Cut& row, Index together, Index period,
                 ColumnsGeometry& columns) {
  const Index strip_lanes = row.tile / reduction.request.column_width + 1;
  const Index lanes = together * strip_lanes;
  const Index row_lanes =
      std::min(tuned_for_size(reduction).threads / lanes, reduction.reduced_count) / period *
      period;
  if (row_lanes == 0) return 0;
  columns.strips = cut_by_size(reduction.outputs / row.extent * row.tiles, together);
  columns.strips_per_row = divider_for(row.tiles);
  columns.strip_width = divider_for(row.tile);
  columns.strip_lanes = divider_for(strip_lanes);
  columns.row_lanes = divider_for(row_lanes);
  return lanes * row_lanes;
}

// For rows that start anywhere: the rows of a thread must be a whole number of packs apart, and a
// strip has a spare lane for where they start.
bool lay_shifted_lanes(const Reduction& reduction, ColumnsGeometry& columns) {
  const Index threads = tuned_for_size(reduction).threads;
  // A strip shares a sector with each neighbour, which a wide one can better afford from memory.
  const bool wants_wide_strips = reduction.request.pack_width < 8 && !reduction.size().fits_cache();
  const Index least_lanes =
      (wants_wide_strips ? reduction.tuned.columns.large : tuned_for_size(reduction)).least_lanes;
  const int pack = reduction.request.column_width;
  const Index width = reduction.kept[0].extent;
  const Index rows = reduction.reduced_count;
  const Index period = pack / std::gcd<Index>(reduction.reduced[0].stride[0], pack);
  if (rows < period * reduction.tuned.columns.least_rows_per_lane) return false;

  const Index wanted =
      round_up(wanted_row_lanes(reduction, rows, divide_up(reduction.outputs, pack)), period);
  const Index most_lanes =
      std::min(std::max<Index>(threads / wanted, least_lanes), threads / period);
  const Index matrices = reduction.outputs / width;
  const Cut row = cut_in_pieces(width, divide_up(width, (most_lanes - 1) * pack), pack);
  const Index together =
      std::clamp<Index>(threads / wanted / (row.tile / pack + 1), 1, matrices * row.tiles);
  const Index busy = lay_strips(reduction, row, together, period, columns);

  const Index even = even_tiles(reduction, columns.strips.tiles, threads);
  if (even == columns.strips.tiles) return true;
  const Cut even_row = cut_in_pieces(width, std::max<Index>(even / matrices, 1), pack);
  ColumnsGeometry evened = columns;
  const Index even_busy =
      lay_strips(reduction, even_row, divide_up(matrices * even_row.tiles, even), period, evened);
  if (even_busy >= busy - busy / 8 && is_even(reduction, evened.strips.tiles, even) &&
      even_busy > reduction.tuned.columns.least_evened_lanes * evened.row_lanes.divisor)
    columns = evened;
  return true;
}

// The rest of each sector is then another block's, which comes too late to share it.
bool reads_too_little_of_rows(const Reduction& reduction, const ColumnsGeometry& columns) {
  const Index width = reduction.kept[0].extent;
  const Index tile_bytes = columns.strips.tile * std::min(columns.strip_width.divisor, width) *
                           reduction.request.inputs[0].element_size;
  return reduction.kept.rank() > 1 && tile_bytes <= sector_bytes &&
         std::abs(reduction.kept[1].stride[0]) < std::abs(reduction.reduced[0].stride[0]) &&
         !reduction.size().is_below(reduction.tuned.columns.least_elements_in_shared_sectors);
}

}  // namespace

bool are_rows_aligned(const Reduction& reduction, int pack, int fold) {
  const ReduceRequest& request = reduction.request;
  const ReduceGeometry& geometry = reduction.geometry;
  bool aligned = true;
  for (std::size_t input = 0; input < request.inputs.size(); ++input) {
    const Operand& operand = reduction.operands[input];
    aligned = aligned && misalignment_of(operand, request.inputs[input].element_size, pack) == 0;
    for (int axis = 0; axis < geometry.extents.rank; ++axis) {
      const Index step = operand.stride[axis] * (axis == 0 ? fold : 1);
      aligned = aligned && (axis == geometry.first_kept || step % pack == 0);
    }
  }
  return aligned;
}

bool has_narrow_matrices(const Reduction& reduction) {
  const ColumnsTuning& tuned = reduction.tuned.columns;
  const Index width = reduction.kept[0].extent;
  if (reduction.reduced.rank() > 1 || !all_inputs_step(reduction, reduction.kept[0], 1) ||
      !all_inputs_step(reduction, reduction.reduced[0], width) ||
      reduction.outputs / width <
          tuned.narrow_matrices_to_fill * reduction.limits.multiprocessors ||
      reduction.size().is_below_bytes(tuned.least_bytes_in_narrow_matrices))
    return false;
  const int pack = reduction.request.column_width;
  const int fold = choose_fold(reduction);
  const Index lanes = width * fold / pack;
  const bool is_costly = reduction.request.combines_at_a_cost;
  Index least_rows = tuned.rows_per_lane(is_costly);
  // Single elements are slowest where they use least of a sector.
  if (width <= reduction.request.pack_width && lanes <= tuned.narrowest_lanes(is_costly))
    least_rows = std::max(least_rows / fold, tuned.least_narrowest_rows);
  if (has_loose_rows(reduction, fold)) least_rows *= tuned.loose_rows_factor;
  return (fold > 1 || are_rows_aligned(reduction, pack)) && lanes <= tuned.narrow_matrix_lanes &&
         may_share_tiles(reduction, lanes, fold) && reduction.reduced_count / fold >= least_rows;
}

bool has_turns_enough(const Reduction& reduction, const ColumnsGeometry& columns) {
  const ColumnsTuning& tuned = reduction.tuned.columns;
  const Index least = reduction.has_large_totals() ? tuned.least_turns_of_large_totals
                      : columns.fold > 1           ? tuned.least_folded_turns
                                                   : 0;
  return divide_up(columns.rows.tile, columns.row_lanes.divisor) >=
         reduction.size().shrunk_count(least);
}

std::optional<Reading<ColumnsGeometry>> plan_columns(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  if (!all_inputs_step(reduction, reduction.kept[0], 1) || !reduction.geometry.extents.narrow ||
      reduction.outputs > most_counted ||
      (reduction.reduced.rank() > 1 && reduction.reduced_count > most_counted))
    return std::nullopt;
  const Index width = reduction.kept[0].extent;
  const int pack = request.column_width;
  ColumnsGeometry columns;
  columns.fold = choose_fold(reduction);
  columns.aligned = columns.fold > 1 || are_rows_aligned(reduction, pack);
  // Packs reach past the columns only for one input, down one axis, whose rows do not overlap.
  const bool may_reach_past = request.inputs.size() == 1 && reduction.reduced.rank() == 1 &&
                              std::abs(reduction.reduced[0].stride[0]) >= width;
  // Most of what a lane would load is not its own.
  if (columns.fold == 1 && 2 * width <= pack) return std::nullopt;
  if (columns.aligned && width * columns.fold >= pack &&
      (width * columns.fold % pack == 0 || may_reach_past)) {
    lay_aligned_lanes(reduction, columns);
  } else if (columns.aligned || !may_reach_past || !lay_shifted_lanes(reduction, columns)) {
    return std::nullopt;
  }

  if (reads_too_little_of_rows(reduction, columns)) return std::nullopt;

  const Index rows = reduction.reduced_count / columns.fold;
  const Index row_lanes = columns.row_lanes.divisor;
  const Index lanes = columns.strips.tile * columns.strip_lanes.divisor;
  const auto threads = static_cast<int>(round_up(lanes * row_lanes, warp_lanes));
  const Index round = row_lanes * request.column_rows_per_step;
  const Index splits =
      choose_splits(reduction, columns.strips.tiles, rows / row_lanes / reduce_packs_per_step,
                    column_splits_to_fill(reduction, columns.strips.tiles, threads));
  columns.rows = cut_in_pieces(rows, splits, rows / splits >= round ? round : 1);
  if (columns.rows.tile > most_counted || columns.strips.tiles * columns.rows.tiles > most_counted)
    return std::nullopt;
  columns.strip_tiles = divider_for(columns.strips.tiles);
  columns.lanes = divider_for(lanes);
  columns.width = divider_for(width);
  columns.leftover_rows = static_cast<int>(reduction.reduced_count % columns.fold);
  columns.folded_packs = static_cast<int>(width * columns.fold / pack);
  columns.has_loose_rows = has_loose_rows(reduction, columns.fold);
  const Index cells = row_lanes * columns.strips.tile * columns.strip_width.divisor;
  return Reading<ColumnsGeometry>{
      .arguments = columns,
      .kernel = "reduce_columns",
      .threads = threads,
      .cuts = {columns.strips, columns.rows},
      .splits = columns.rows.tiles,
      // A first and a last row may each take a step alone.
      .depth = divide_up(columns.rows.tile, round) + 2 + request.column_rows_per_step +
               group_depth + (columns.fold > 1 ? columns.fold + 1 : 0),
      .shared_bytes = static_cast<int>(cells * request.accumulator_size +
                                       columns.strips.tile * Index{sizeof(ColumnTarget)}),
      .elements_per_item = std::min(columns.strip_width.divisor, width * columns.fold),
      .loose_elements = columns.leftover_rows * reduction.outputs};
}

}  // namespace assay::detail
