// Plans for the reductions that give each output its own lanes.
#include "staging.hpp"

namespace assay::detail {
namespace {

// A block with one round of loads is mostly latency, so a middling input gets one wave of longer
// blocks: on an H200, 6.5 us for 2^23 floats instead of 9.7.
Index row_splits_to_fill(const Reduction& reduction, Index tiles) {
  const Index multiprocessors = reduction.limits.multiprocessors;
  const Index full = multiprocessors * reduction.tuning.blocks_per_multiprocessor / tiles;
  const Index one_wave = multiprocessors * reduction.tuned.rows.resident_blocks / tiles;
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
  const Index to_fill_device =
      std::min(tuned.threads_to_fill * reduction.limits.multiprocessors / reduction.outputs,
               across_barriers(tuned.least_packs_per_block_lane));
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
  segment = std::min({segment, block, log2_at_most(2 * units - 1)});
  const Index kept_step = reduction.kept[0].stride[0];
  if (kept_step != 0 && kept_step < std::abs(reduction.reduced[0].stride[0])) {
    // Neighbouring elements belong to neighbouring rows, so a block takes as many rows as it can.
    row = std::min(row, std::max(block - log2_at_most(2 * reduction.outputs - 1), 0));
    segment = std::min(segment, row);
  }
  rows.segment_lanes_log2 = segment;
  rows.row_lanes_log2 = std::clamp(row, segment, segment + log2_at_most(segments));
}

}  // namespace

std::optional<Reading<ShortRowsGeometry>> plan_short_rows(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  const int width = request.pack_width;
  const Index length = reduction.reduced_count;
  const Index pitch = reduction.kept[0].stride[0];
  const Index plane_rows = reduction.kept[0].extent;
  // Gaps are staged too, so they must be small.
  if (request.inputs.size() != 1 || width == 1 || !has_contiguous_rows(reduction, 0) ||
      pitch < length || pitch > length + std::max<Index>(length / 2, width) ||
      plane_rows < warp_lanes) {
    return std::nullopt;
  }
  const int element_size = request.inputs[0].element_size;
  bool aligned = misalignment_of(reduction.operands[0], element_size, width) == 0;
  for (int axis = 0; axis < reduction.kept.rank(); ++axis)
    aligned = aligned && reduction.kept[axis].stride[0] % width == 0;
  const ShortRowsTuning& tuned = reduction.tuned.short_rows;
  if (pitch >=
          (aligned && request.uses_indices ? tuned.most_packs_with_indices : tuned.most_packs) *
              width ||
      reduction.outputs < tuned.rows_to_fill * (length / width) * reduction.limits.multiprocessors)
    return std::nullopt;

  const int most_threads = reduction.tuning.block_threads;
  const Index packs_per_thread =
      pitch > tuned.packs_per_thread * width ? tuned.most_packs_per_thread : tuned.packs_per_thread;
  const Index fitting =
      rows_for_a_block(reduction, most_threads * packs_per_thread * width / pitch);
  const Cut rows = cut_in_pieces(
      plane_rows,
      divide_up(plane_rows, fitting > most_threads ? fitting / warp_lanes * warp_lanes : fitting),
      fitting > most_threads ? warp_lanes : 1);
  const Cut planes = cut_by_size(reduction.outputs / plane_rows, 1);
  const Index body = std::max<Index>(length & -Index{width}, 1);
  const Index rotations = std::min(pitch & -pitch, Index{1} << log2_at_most(body));
  return Reading<ShortRowsGeometry>{
      .arguments = {rows, divider_for(planes.tiles), rows.tiles * planes.tiles,
                    static_cast<int>(length), static_cast<int>(pitch), aligned,
                    static_cast<int>(rotations - 1)},
      .kernel = "reduce_short_rows",
      .threads = static_cast<int>(std::min<Index>(
          most_threads,
          round_up(std::max(rows.tile, rows.tile * pitch / width / tuned.most_packs_per_thread),
                   warp_lanes))),
      .cuts = {rows, planes},
      .depth = length,
      .shared_bytes = staged_bytes(rows.tile * pitch, element_size),
      .elements_per_item = length};
}

Reading<RowsGeometry> plan_rows(const Reduction& reduction) {
  const int width = reduction.request.pack_width;
  const Index length = reduction.reduced[0].extent;
  const Index segments = reduction.reduced_count / length;
  RowsGeometry rows;
  rows.packed = width > 1 && length >= width && all_inputs_step(reduction, reduction.reduced[0], 1);
  const Index unit = rows.packed ? width : 1;
  choose_row_lanes(reduction, length / unit, segments, rows);
  const Index row_lanes = Index{1} << rows.row_lanes_log2;
  const Index segment_lanes = Index{1} << rows.segment_lanes_log2;
  const Index side_by_side = row_lanes / segment_lanes;
  const Index block =
      std::max<Index>(std::min(1 << reduction.tuned.rows.most_threads_with_plenty_log2,
                               reduction.tuning.block_threads),
                      row_lanes);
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

  constexpr Index edge_packs = 2;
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

}  // namespace assay::detail
