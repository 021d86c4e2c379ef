// The plan for the row-wise kernel that spreads a row over the registers of its lanes.
#include "rowwise_lie.hpp"
#include "spread.hpp"
#include "staging.hpp"

namespace assay::detail {
namespace {

bool has_long_columns(const Reduction& reduction, Lie lie) {
  const bool are_few_turned = lie == Lie::turned && !has_contiguous_rows(reduction, 1) &&
                              reduction.outputs < reduction.limits.multiprocessors;
  return (lie == Lie::across || are_few_turned) &&
         reduction.reduced_count > reduction.tuned.rowwise_spread.longest_column;
}

bool is_fastest(const Reduction& reduction, Lie lie) {
  const RowwiseSpreadTuning& tuned = reduction.tuned.rowwise_spread;
  const ReduceRequest& request = reduction.request;
  const InputSize size = reduction.size();
  const Index length = reduction.reduced_count;
  // Its one exponential for each element, in place of two, counts most in f64.
  const bool is_double = request.output.element_size == sizeof(double) && !request.takes_weights;
  const bool is_float = request.output.element_size == sizeof(float);
  if (lie == Lie::in_packs || has_long_columns(reduction, lie)) return false;
  if (lie == Lie::along) {
    const bool is_dense = is_dense_pair(reduction);
    if (is_dense && length <= longest_short_rowwise && request.has_short_rowwise) return false;
    if (is_dense && may_pad_rows(reduction))
      return size.is_below(tuned.most_elements_in_padded_rows);
    return size.is_below(tuned.most_elements_along) || is_double ||
           (!is_dense && (is_float || length <= tuned.longest_short_row));
  }
  // A block of such long rows has too few of them to use its sectors.
  if (lie == Lie::twisted && length > size.shrunk_count(tuned.longest_twisted_row) &&
      !size.is_below(tuned.most_long_twisted_elements) && can_be_permuted(reduction))
    return false;
  if (lie != Lie::across) return true;
  if (has_very_short_packed_columns(reduction)) return false;
  if (size.is_below(tuned.most_elements_across)) return true;
  if (!is_double && are_columns_packed(reduction)) return false;
  return length <= tuned.longest_short_column || (is_float && length >= tuned.shortest_long_column);
}

// Whether the output is dense, in an order of rows that suits the input.
bool writes_one_run(const Reduction& reduction, Lie lie) {
  const RowwiseSpreadTuning& tuned = reduction.tuned.rowwise_spread;
  const int element_size = reduction.request.output.element_size;
  const Index least = reduction.reduced_count * element_size < line_bytes
                          ? tuned.least_staged_elements_in_short_rows
                          : tuned.least_staged_elements;
  return (lie == Lie::along || lie == Lie::turned) && stages_spread_results(element_size) &&
         has_contiguous_rows(reduction, 1) && !reduction.size().is_below(least) &&
         are_output_rows_dense(reduction);
}

// What a lane should hold, if the block has lanes enough.
Index wanted_held(const Reduction& reduction, Lie lie) {
  const RowwiseSpreadTuning& tuned = reduction.tuned.rowwise_spread;
  const InputSize size = reduction.size();
  const auto held = [&](bool is_long) { return spread_held(is_long, size.element_size); };
  if (lie == Lie::along) {
    if (size.is_below(tuned.most_small_elements_along)) return spread_part;
    return held(!size.is_below(tuned.most_middling_elements) && writes_one_run(reduction, lie));
  }
  const bool has_one_lane = reduction.reduced_count <= tuned.longest_column_of_one_lane;
  return held(
      !size.is_below(has_one_lane ? tuned.most_small_elements : tuned.most_middling_elements));
}

// The rows that a block needs to use enough of each sector.
Index least_rows(const Reduction& reduction, Lie lie) {
  if (lie == Lie::along) return 1;
  const RowwiseSpreadTuning& tuned = reduction.tuned.rowwise_spread;
  const InputSize size = reduction.size();
  const Index bytes = size.is_below(tuned.most_small_elements)      ? tuned.small_tile_bytes
                      : size.is_below(tuned.most_middling_elements) ? tuned.middling_tile_bytes
                      : size.fits_cache() || lie != Lie::across     ? tuned.tile_bytes
                                                                    : tuned.large_tile_bytes;
  return std::min({divide_up(bytes, reduction.request.output.element_size),
                   Index{1} << log2_at_least(reduction.outputs),
                   Index{reduction.tuning.block_threads} / 2});
}

Spread choose_threads(const Reduction& reduction, Lie lie) {
  const Index length = reduction.reduced_count;
  const RowwiseSpreadTuning& tuned = reduction.tuned.rowwise_spread;
  const Index block = reduction.tuning.block_threads;
  const Index rows = least_rows(reduction, lie);
  const bool is_staged = writes_one_run(reduction, lie);
  const bool writes_across = reduction.reduced[0].stride[1] != 1;
  const bool is_interleaved =
      lie == Lie::across || lie == Lie::twisted ||
      (lie == Lie::turned && (writes_across ? length > tuned.longest_turned_row : is_staged));
  const bool takes_two_lanes = lie == Lie::turned || length <= tuned.longest_row_of_two_lanes;
  // Lanes side by side share the sectors along a row.
  const Index side_by_side =
      is_interleaved || (is_staged && length <= tuned.longest_staged_row_of_one_lane)
          ? 1
          : std::min(length, tuned.least_lanes / (takes_two_lanes ? 2 : 1));
  const Index wanted_lanes = std::max(divide_up(length, wanted_held(reduction, lie)), side_by_side);
  const Index lanes = std::min(Index{1} << log2_at_least(wanted_lanes), 2 * block / rows);
  const bool has_narrow_planes =
      reduction.kept.rank() > 1 && reduction.kept[0].extent <= tuned.widest_narrow_plane;
  const bool wants_few = lie == Lie::along
                             ? !reduction.size().is_below(tuned.most_middling_elements)
                             : reduction.request.output.element_size == sizeof(double) ||
                                   (lie == Lie::across && has_narrow_planes);
  Index threads =
      std::clamp(lanes * rows * (is_interleaved ? 2 : 1),
                 std::min(wants_few ? tuned.few_threads : tuned.threads, block), 2 * block);
  const bool leaves_device_idle =
      reduction.outputs < threads / lanes * reduction.limits.multiprocessors;
  if (leaves_device_idle && threads > std::max({lanes * rows, block / 2, Index{warp_lanes}}))
    threads /= 2;
  return spread_of(threads, lanes, is_interleaved);
}

// Lays a block's results after `used` bytes of shared memory, and returns where they end.
int stage_results(const Reduction& reduction, int used, SpreadRowwiseGeometry& geometry) {
  const int width = reduction.request.pack_width;
  const int element_size = reduction.request.output.element_size;
  // Rows of an even number of packs would share banks.
  const bool is_padded = geometry.length % (2 * width) == 0 &&
                         misalignment_of(reduction.operands[1], element_size, width) == 0;
  geometry.staged_offset = static_cast<int>(round_up(used, widest_load_bytes));
  geometry.padding = is_padded ? width : 0;
  geometry.row_length = divider_for(geometry.length);
  return geometry.staged_offset +
         staged_bytes(Index{geometry.threads.rows} * (geometry.length + geometry.padding),
                      element_size);
}

// An idle thread loads another's element, so a barrier must come before that is replaced.
bool are_idle_loads_ordered(const SpreadRowwiseGeometry& geometry) {
  const Spread& threads = geometry.threads;
  const bool is_any_idle = geometry.rows % threads.rows != 0 || geometry.length < threads.lanes;
  const bool is_interleaved = threads.lane_shift > 0 && threads.lanes > 1;
  return !is_any_idle || is_interleaved || threads.lanes > warp_lanes ||
         geometry.staged_offset >= 0;
}

}  // namespace

bool is_better_permuted(const Reduction& reduction) {
  const Lie lie = lie_of(reduction);
  const bool has_few_long_columns =
      has_long_columns(reduction, lie) &&
      reduction.size().is_below(reduction.tuned.rowwise_spread.most_elements_in_long_columns);
  return (lie == Lie::turned || lie == Lie::twisted || has_few_long_columns) &&
         can_be_permuted(reduction);
}

std::optional<Reading<SpreadRowwiseGeometry>> plan_rowwise_spread(Reduction& reduction) {
  const RowwiseSpreadTuning& tuned = reduction.tuned.rowwise_spread;
  const Lie lie = lie_of(reduction);
  if (reduction.request.is_batch_invariant || !reduction.has_narrow_counts() ||
      !is_fastest(reduction, lie))
    return std::nullopt;

  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  const Spread spread = choose_threads(reduction, lie);
  const Index lanes = spread.lanes;
  const Index most_held = divide_up(length, lanes);
  const bool is_long = most_held > spread_held(false, element_size);
  // Long rows are better shared by the blocks of a cluster.
  const bool may_be_long = lie != Lie::along || most_held <= wanted_held(reduction, lie) ||
                           reduction.size().is_below(tuned.most_elements_in_long_rows);
  if (most_held > spread_held(may_be_long, element_size)) return std::nullopt;

  const Cut rows = cut_by_size(reduction.outputs, spread.rows);
  SpreadRowwiseGeometry geometry{.threads = spread,
                                 .rows = static_cast<int>(reduction.outputs),
                                 .tiles = static_cast<int>(rows.tiles),
                                 .length = static_cast<int>(length),
                                 .is_long = is_long,
                                 .most_held = static_cast<int>(most_held),
                                 .longer_lanes = static_cast<int>((length - 1) % lanes + 1)};
  if (!reduction.narrow_steps(reduction.reduced[0], lanes, geometry.step_bytes))
    return std::nullopt;
  int shared_bytes = shared_bytes_of(reduction, spread);
  if (writes_one_run(reduction, lie))
    shared_bytes = stage_results(reduction, shared_bytes, geometry);
  if (shared_bytes > reduction.limits.max_shared_bytes - static_shared_reserve) return std::nullopt;
  if (reduction.request.is_in_place && !are_idle_loads_ordered(geometry)) return std::nullopt;
  if (lie == Lie::twisted && lay_rows_in_patches(reduction)) settle_loops(reduction);
  if (lie == Lie::turned && reduction.reduced[0].stride[1] != 1) {
    reduction.kept.follow_memory_order(1, reduction.request, reduction.operands);
    settle_loops(reduction);
  }
  return Reading<SpreadRowwiseGeometry>{
      .arguments = geometry,
      .kernel = is_long ? "rowwise_spread of many elements" : "rowwise_spread",
      .threads = spread.rows * spread.lanes,
      .cuts = {rows},
      .depth = divide_up(most_held, spread_part) + spread_part + combining_depth(spread),
      .shared_bytes = shared_bytes,
      .elements_per_item = length};
}

}  // namespace assay::detail
