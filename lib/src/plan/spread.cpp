// The plan for the reduction that spreads a row's elements evenly over its lanes.
#include <numeric>

#include "spread.hpp"

namespace assay::detail {
namespace {

// The aligned packs that every segment has, wherever it starts.
Index sure_packs(const Reduction& reduction) {
  const int width = reduction.request.pack_width;
  if (reduction.request.inputs.size() > 1 || width == 1 || reduction.reduced[0].stride[0] != 1)
    return 0;
  Index period = width;
  for (int axis = 1; axis < reduction.geometry.extents.rank; ++axis)
    period = std::gcd(period, reduction.operands[0].stride[axis]);
  const int skipped =
      misalignment_of(reduction.operands[0], reduction.request.inputs[0].element_size, width);
  const Index longest_head = width - period + (period - skipped % period) % period;
  return std::max<Index>(reduction.reduced[0].extent - longest_head, 0) / width;
}

Index packs_to_read(const Reduction& reduction) {
  const SpreadTuning& tuned = reduction.tuned.spread;
  const Index packs = sure_packs(reduction);
  const bool are_whole = packs * reduction.request.pack_width == reduction.reduced[0].extent;
  const bool are_singles_faster =
      reduction.size().is_below(tuned.most_single_elements(reduction.request.combines_at_a_cost)) &&
      reduction.reduced_count <= tuned.longest_row_of_singles &&
      !(are_whole && reduction.reduced_count <= tuned.longest_row_of_few_packs);
  return (are_whole || packs >= tuned.least_packs_with_edges) && !are_singles_faster ? packs : 0;
}

// A warp then uses more of each line if it goes down a few, and not across many.
bool has_narrow_planes(const Reduction& reduction) {
  const SpreadTuning& tuned = reduction.tuned.spread;
  return reduction.are_neighbours_outputs() && reduction.kept.rank() > 1 &&
         reduction.kept[0].extent <= tuned.widest_narrow_plane &&
         std::abs(reduction.reduced[0].stride[0]) < reduction.kept[1].stride[0] &&
         !reduction.size().is_below(tuned.least_elements_in_narrow_planes);
}

struct RowShares {
  Index threads;
  Index lanes;
  Index splits;
};

// In the cache, a second wave of threads takes longer than twice the items for each would.
Index items_factor(const Reduction& reduction, Index row_threads) {
  const Index wave = reduction.tuned.cache.wave_threads * reduction.limits.multiprocessors;
  return reduction.size().fits_cache() && row_threads * reduction.outputs > wave ? 2 : 1;
}

Index most_unsplit_items(const Reduction& reduction, const SpreadTuning::ByItem& tuned) {
  const SpreadTuning& common = reduction.tuned.spread;
  const bool fills_device =
      reduction.are_neighbours_outputs() &&
      reduction.outputs >= common.unsplit_rows_to_fill * reduction.limits.multiprocessors;
  return reduction.size().shrunk_count(fills_device ? common.most_items_of_unsplit_rows
                                                    : tuned.most_unsplit_items);
}

// A row has `work` items. Each lane gets one round of loads, or more once the device is full.
RowShares share_rows(const Reduction& reduction, Index work, const SpreadTuning::ByItem& tuned) {
  const SpreadTuning& common = reduction.tuned.spread;
  const InputSize size = reduction.size();
  const Index to_fill_device =
      divide_up(work * reduction.outputs, tuned.threads_to_fill * reduction.limits.multiprocessors);
  const Index most = size.fits_cache() ? common.most_cached_items : tuned.most_items;
  const bool wants_fewer_lanes = reduction.request.accumulator_size >= common.huge_total_bytes &&
                                 (reduction.are_neighbours_outputs() ||
                                  !size.is_below(common.least_elements_with_huge_totals));
  const Index least = tuned.least_items * (wants_fewer_lanes ? 2 : 1);
  const Index per_lane = size.shrunk_count(
      std::clamp(Index{1} << log2_at_least(std::min(to_fill_device, most)), least, most));
  const Index block = reduction.tuning.block_threads;
  const auto rows_side_by_side = [&](Index wanted) {
    if (!reduction.are_neighbours_outputs()) return Index{1};
    if (!size.is_below(common.most_narrow_tile_elements))
      wanted = std::max(wanted, size.fits_cache() ? common.split_rows : common.wanted_rows);
    return std::min({Index{1} << log2_at_least(reduction.outputs), wanted, block / 2});
  };

  const Index most_lanes = 2 * block / rows_side_by_side(common.least_rows);
  if (divide_up(work, most_lanes) > std::max(per_lane, most_unsplit_items(reduction, tuned))) {
    const Index threads = std::min(tuned.split_threads, block);
    const Index lanes = threads / rows_side_by_side(common.split_rows);
    return {threads, lanes,
            divide_up(work, lanes * per_lane * items_factor(reduction, work / per_lane))};
  }
  const Index wanted_lanes = Index{1} << log2_at_least(divide_up(work, per_lane));
  const Index lanes =
      std::clamp<Index>(wanted_lanes / items_factor(reduction, wanted_lanes),
                        std::min(tuned.least_lanes, Index{1} << log2_at_most(work)), most_lanes);
  const bool is_middling = size.fits_cache() && !size.is_below(common.least_middling_elements);
  Index threads =
      std::clamp(lanes * rows_side_by_side(is_middling ? common.split_rows : common.wanted_rows),
                 std::min(tuned.threads, block), 2 * block);
  const Index rows = threads / lanes;
  if (rows > common.least_rows && threads > common.least_threads &&
      2 * reduction.outputs < rows * reduction.limits.multiprocessors)
    threads /= 2;
  if (has_narrow_planes(reduction)) {
    const Index across =
        std::max(Index{1} << log2_at_least(reduction.kept[0].extent), common.least_rows);
    threads = std::min(threads, std::max(lanes * across, common.least_threads));
  }
  return {threads, lanes, 1};
}

bool has_many_short_rows(const Reduction& reduction) {
  const SpreadTuning& tuned = reduction.tuned.spread;
  const Index length = reduction.reduced_count;
  const Index rows = reduction.outputs / reduction.limits.multiprocessors;
  return length <= tuned.longest_short_row && rows >= tuned.short_rows_to_fill * length &&
         (reduction.are_neighbours_outputs() || length <= tuned.longest_tiny_row ||
          rows >= reduction.size().shrunk_count(tuned.least_short_rows_to_fill));
}

// In f64. It takes fewer totals for each thread than the columns kernel, and fewer lanes to a row
// than the rows kernel.
bool is_bound_by_arithmetic(const Reduction& reduction) {
  const SpreadTuning& tuned = reduction.tuned.spread;
  if (!reduction.has_large_totals() || reduction.reduced_count < tuned.least_double_length)
    return false;
  if (reduction.request.accumulator_size < tuned.huge_total_bytes)
    return reduction.are_neighbours_outputs() &&
           reduction.outputs >= reduction.limits.multiprocessors;
  return !reduction.are_neighbours_outputs() &&
         reduction.reduced_count >= tuned.shortest_row_with_huge_totals &&
         (reduction.reduced_count <= tuned.longest_row_with_huge_totals ||
          !reduction.size().fits_cache());
}

}  // namespace

bool is_better_spread(const Reduction& reduction) {
  const SpreadTuning& tuned = reduction.tuned.spread;
  const InputSize size = reduction.size();
  const bool is_interleaved = reduction.are_neighbours_outputs();
  if (reduction.reduced_count < tuned.least_length ||
      (has_many_short_rows(reduction) && !(is_interleaved && has_tall_columns(reduction))))
    return false;
  if (size.element_size == sizeof(double) && is_bound_by_arithmetic(reduction)) return true;
  if (!is_interleaved)
    return size.is_below_bytes(tuned.most_short_row_bytes) && !has_long_runs(reduction);
  return size.is_below(tuned.most_interleaved_elements(reduction.request.combines_at_a_cost) /
                       words_for(size.element_size)) ||
         (reduction.kept[0].extent > tuned.widest_narrow_matrix &&
          size.is_below(reduction.has_large_totals() ? tuned.most_elements_with_large_totals
                                                     : tuned.most_elements_in_wide_matrices));
}

bool has_long_runs(const Reduction& reduction) {
  const SpreadTuning& tuned = reduction.tuned.spread;
  const ReduceRequest& request = reduction.request;
  const InputSize size = reduction.size();
  if (!all_inputs_step(reduction, reduction.reduced[0], 1)) return false;
  const Index packs = reduction.reduced[0].extent / request.pack_width;
  if (request.uses_indices && packs > tuned.most_packs_with_indices) return true;
  if (reduction.reduced.rank() == 1) {
    return (packs > 0 && !size.is_below(tuned.most_elements(request.combines_at_a_cost))) ||
           (packs >= tuned.least_long_run_packs &&
            !size.is_below_bytes(tuned.most_bytes_in_long_runs));
  }
  if (size.is_below(tuned.most_elements_in_segments)) return false;
  // The spread kernel reads several inputs only an element at a time.
  if (request.inputs.size() > 1) return packs > 0;
  const bool has_many_rows =
      !size.fits_cache() &&
      reduction.outputs / reduction.limits.multiprocessors >= tuned.segmented_rows_to_fill;
  return packs >= (has_many_rows ? 2 : tuned.most_segment_packs(request.combines_at_a_cost));
}

std::optional<Reading<SpreadGeometry>> plan_spread(const Reduction& reduction) {
  bool fits = reduction.has_narrow_counts();
  for (std::size_t input = 0; input < reduction.request.inputs.size(); ++input)
    fits = fits && reduction.reduced.span_of(input) <= INT32_MAX;
  if (!fits) return std::nullopt;

  const SpreadTuning& tuned = reduction.tuned.spread;
  const int width = reduction.request.pack_width;
  const bool is_interleaved = reduction.are_neighbours_outputs();
  const Index segments = reduction.reduced_count / reduction.reduced[0].extent;
  const Index packs = packs_to_read(reduction);
  const Index singles = reduction.reduced[0].extent - packs * width;
  const Index work = (packs > 0 ? packs : singles) * segments;
  const auto [threads, lanes, wanted_splits] = share_rows(reduction, work,
                                                          packs > 0        ? tuned.packs
                                                          : is_interleaved ? tuned.interleaved
                                                                           : tuned.singles);
  const Spread spread = spread_of(threads, lanes, is_interleaved);
  const Cut rows = cut_by_size(reduction.outputs, spread.rows);
  const Cut parts =
      cut_in_pieces(work, splits_with_room(reduction, work / lanes, wanted_splits), lanes);
  const int shared_bytes = shared_bytes_of(reduction, spread);
  if (rows.tiles * parts.tiles > most_counted ||
      shared_bytes > default_shared_bytes - static_shared_reserve)
    return std::nullopt;

  const auto items = [&](Index in_segment, Index in_split) {
    return SpreadItems{divider_for(std::max<Index>(in_segment, 1)),
                       static_cast<int>(in_segment * segments), static_cast<int>(in_split)};
  };
  const Index edges = divide_up(singles * segments, parts.tiles);
  const Index steps = packs > 0 ? divide_up(parts.tile, lanes) + divide_up(edges, lanes)
                                : divide_up(parts.tile, lanes * reduce_packs_per_step);
  return Reading<SpreadGeometry>{
      .arguments = {.threads = spread,
                    .rows = static_cast<int>(reduction.outputs),
                    .tiles = static_cast<int>(rows.tiles * parts.tiles),
                    .row_tiles = divider_for(rows.tiles),
                    .packs = items(packs, parts.tile),
                    .singles = items(singles, packs > 0 ? edges : parts.tile)},
      .kernel = "reduce_spread",
      .threads = static_cast<int>(threads),
      .cuts = {rows, parts},
      .splits = parts.tiles,
      .depth = steps + std::max(width, spread_elements_per_step) + combining_depth(spread),
      .shared_bytes = shared_bytes,
      .elements_per_item = packs > 0 ? width : 1,
      .loose_elements = packs > 0 ? singles * segments * reduction.outputs : 0};
}

}  // namespace assay::detail
