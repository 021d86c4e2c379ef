// Plans for the reduction that gives each output its own lanes.
#include "reduction.hpp"

namespace assay::detail {
namespace {

// A block with one round of loads is mostly latency, so a middling input gets one wave of longer
// blocks: on an H200, 6.5 us for 2^23 floats instead of 9.7.
Index row_splits_to_fill(const Reduction& reduction, Index tiles, int threads) {
  const RowsTuning& tuned = reduction.tuned.rows;
  const Index multiprocessors = reduction.limits.multiprocessors;
  const bool is_cached = reduction.size().fits_cache();
  const Index unsplit_threads =
      is_cached ? tuned.cached_unsplit_threads_to_fill : tuned.unsplit_threads_to_fill;
  if (tiles / multiprocessors >= unsplit_threads / threads &&
      100 * tiles > (is_cached ? 100 : tuned.least_unsplit_percent) * multiprocessors &&
      reduction.size().is_below_bytes(tuned.most_unsplit_bytes))
    return 1;
  const Index full = multiprocessors * reduction.tuning.blocks_per_multiprocessor / tiles;
  const Index one_wave =
      multiprocessors *
      (is_cached ? tuned.cached_resident_blocks : reduction.request.resident_row_blocks) / tiles;
  const bool wants_long_blocks =
      reduction.request.combines_at_a_cost || grains_in_tile(reduction, tiles) < 2 * full;
  return one_wave > 1 && wants_long_blocks ? std::min(one_wave, full) : full;
}

// The lanes that a row of `work` packs or single elements should have, if its layout lets it.
int wanted_lanes_log2(const Reduction& reduction, Index work) {
  const RowsTuning& tuned = reduction.tuned.rows;
  const bool is_costly = reduction.request.combines_at_a_cost;
  const auto across_barriers = [&](const ByCost& packs) {
    return std::max<Index>(work / packs(is_costly), warp_lanes);
  };
  const Index for_work =
      std::min({work / tuned.packs_per_lane(is_costly), across_barriers(tuned.packs_per_block_lane),
                Index{1} << tuned.most_threads_with_plenty_log2});
  const Index in_warp = 2 * divide_up(work, tuned.least_packs_per_lane(is_costly)) - 1;
  const bool is_middling =
      !reduction.size().fits_cache() && reduction.size().is_below_bytes(tuned.most_unsplit_bytes);
  const Index to_fill_device =
      std::min((is_middling ? tuned.uncached_threads_to_fill : tuned.threads_to_fill) *
                   reduction.limits.multiprocessors / reduction.outputs,
               in_warp < warp_lanes && reduction.reduced.rank() == 1
                   ? in_warp
                   : across_barriers(tuned.least_packs_per_block_lane));
  return log2_at_most(
      std::min<Index>(std::max(for_work, to_fill_device), reduction.tuning.block_threads));
}

// Chooses the lanes of a row and of a segment, whose `units` are packs or single elements.
void choose_row_lanes(const Reduction& reduction, Index units, Index segments, RowsGeometry& rows) {
  const RowsTuning& tuned = reduction.tuned.rows;
  const int block = log2_at_most(reduction.tuning.block_threads);
  int row = wanted_lanes_log2(reduction, units * segments);
  // Lanes side by side use whole sectors: a few with packs, or eight with single elements.
  const int fewest =
      rows.packed && segments == 1
          ? static_cast<int>(tuned.fewest_lanes_log2(reduction.request.combines_at_a_cost))
          : 3;
  int segment = std::max(
      log2_at_most(units / (segments > 1 ? tuned.packs_per_segment_lane : reduce_packs_per_step)),
      std::min(fewest, log2_at_most(units / 2)));
  if (segments == 1) segment = std::clamp(segment, row, std::max(row, fewest));
  segment = std::max(segment, row - log2_at_most(segments));
  segment = std::min({segment, block, log2_at_least(units)});
  if (reduction.are_neighbours_outputs()) {
    // Neighbouring elements belong to neighbouring rows, so a block takes as many rows as it can.
    row = std::min(row, std::max(block - log2_at_least(reduction.outputs), 0));
    segment = std::min(segment, row);
  }
  rows.segment_lanes_log2 = segment;
  rows.row_lanes_log2 = std::clamp(row, segment, segment + log2_at_most(segments));
}

// Cuts the rows, whose lanes are chosen, into tiles of `threads` and about `splits` parts each.
Reading<RowsGeometry> read_rows(const Reduction& reduction, RowsGeometry rows, int threads,
                                Index splits) {
  const Index length = reduction.reduced[0].extent;
  const Index unit = rows.packed ? reduction.request.pack_width : 1;
  const Index segment_lanes = Index{1} << rows.segment_lanes_log2;
  const Index side_by_side = Index{1} << (rows.row_lanes_log2 - rows.segment_lanes_log2);
  rows.segments = cut_in_pieces(reduction.reduced_count / length, splits, side_by_side);
  const Index pieces = splits / rows.segments.tiles;
  const Index round = segment_lanes * unit * reduce_packs_per_step;
  rows.elements = cut_in_pieces(length, pieces, length / pieces >= round ? round : unit);
  rows.pieces = divider_for(rows.elements.tiles);

  const Index edge_packs = std::max<Index>(divide_up(unit - 1, segment_lanes), 2);
  const Index steps =
      divide_up(rows.segments.tile, side_by_side) *
      (divide_up(std::min(rows.elements.tile, length), segment_lanes * unit) + edge_packs);
  return {.arguments = rows,
          .kernel = "reduce_rows",
          .threads = threads,
          .cuts = {rows.rows, rows.segments, rows.elements},
          .splits = rows.segments.tiles * rows.elements.tiles,
          .depth = steps + std::max<Index>(unit, reduce_packs_per_step) + group_depth};
}

}  // namespace

Reading<RowsGeometry> plan_rows(const Reduction& reduction) {
  const RowsTuning& tuned = reduction.tuned.rows;
  const int width = reduction.request.pack_width;
  const Index length = reduction.reduced[0].extent;
  RowsGeometry rows;
  rows.packed = width > 1 && length >= width && all_inputs_step(reduction, reduction.reduced[0], 1);
  const Index unit = rows.packed ? width : 1;
  choose_row_lanes(reduction, length / unit, reduction.reduced_count / length, rows);
  const Index row_lanes = Index{1} << rows.row_lanes_log2;
  const Index block = std::max<Index>(
      std::min(1 << tuned.most_threads_with_plenty_log2, reduction.tuning.block_threads),
      row_lanes);
  const auto threads = static_cast<int>(
      round_up(std::min(reduction.outputs, block / row_lanes) * row_lanes, warp_lanes));
  rows.rows = cut_by_size(reduction.outputs, threads / row_lanes);
  return read_rows(
      reduction, rows, threads,
      choose_splits(reduction, rows.rows.tiles, reduction.reduced_count / unit / row_lanes,
                    row_splits_to_fill(reduction, rows.rows.tiles, threads)));
}

}  // namespace assay::detail
