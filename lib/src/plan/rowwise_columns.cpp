// The plan for the row-wise kernel that walks down columns.
#include "reduction.hpp"

namespace assay::detail {
namespace {

struct ColumnLanes {
  Index across;
  Index down;
  bool outgrows_cache;
};

// A pack is `width` columns.
ColumnLanes choose_lanes(const Reduction& reduction, int width) {
  const RowwiseTuning& tuned = reduction.tuned.rowwise;
  const int element_size = reduction.request.output.element_size;
  const Index packs = reduction.outputs / width;
  const Index steps = divide_up(reduction.reduced_count, held_rows(width, element_size));
  const Index for_work = divide_up(steps, element_size == 8 ? tuned.double_steps
                                          : width > 1       ? tuned.packed_steps
                                                            : 1);
  const bool is_small = packs * for_work < tuned.threads_to_fill * reduction.limits.multiprocessors;
  const Index to_fill_device =
      std::min(tuned.least_threads_to_fill * reduction.limits.multiprocessors / packs,
               reduction.reduced_count / 2);
  const Index wanted = is_small ? std::max(steps, to_fill_device) : for_work;
  // Few threads to a column meet sooner in a small block.
  const Index block =
      std::min(reduction.tuning.block_threads, max_block_threads / (for_work <= 4 ? 2 : 1));

  // Where only the output is contiguous across, a tile writes whole sectors and its warps share the
  // input's.
  if (reduction.kept[0].stride[0] != 1) {
    const Index across = std::min<Index>({sector_bytes / element_size, packs, block});
    return {
        across,
        std::min<Index>(reduction.tuning.block_threads / across, std::max<Index>(for_work, across)),
        false};
  }
  // Where the output is contiguous down the columns, narrow tiles write longer runs of it.
  if (reduction.reduced[0].stride[1] == 1 && reduction.reduced_count > warp_lanes) {
    const Index across = std::min(packs < warp_lanes ? 2 : tuned.turned_lanes, packs);
    const Index threads = std::min<Index>(reduction.tuning.block_threads,
                                          std::max(tuned.turned_threads, for_work * across));
    return {across, threads / across, false};
  }
  const bool fits_cache = reduction.size().is_below(tuned.most_cached_elements);
  const Index fewest =
      std::max<Index>((is_small || fits_cache ? tuned.small_tile_bytes : tuned.tile_bytes) /
                          (Index{width} * element_size),
                      std::min(tuned.least_packed_lanes, packs / reduction.limits.multiprocessors));
  const bool outgrows_cache = for_work * fewest > tuned.most_cached_steps * block;
  // Such columns are read from memory twice, which is faster in wide tiles.
  const Index wide = width > 1 ? tuned.tile_bytes / widest_load_bytes : max_block_threads / 2;
  const Index across = std::min(
      {outgrows_cache && !fits_cache ? wide : std::max<Index>(block / wanted / fewest, 1) * fewest,
       packs, block});
  // A warp takes several rows of one narrow matrix, and not one row each of several.
  const Index matrix_packs = reduction.kept[0].extent / width;
  const auto has_matrices_apart = [&](int operand) {
    return reduction.kept.rank() > 1 && std::abs(reduction.reduced[0].stride[operand]) <
                                            std::abs(reduction.kept[1].stride[operand]);
  };
  if (matrix_packs < std::min(across, tuned.least_matrix_packs) && has_matrices_apart(0) &&
      has_matrices_apart(1)) {
    const Index down = std::clamp<Index>(block / matrix_packs, 1, wanted);
    return {block / down / matrix_packs * matrix_packs, down, false};
  }
  return {across, std::clamp<Index>(block / across, 1, wanted), outgrows_cache && !fits_cache};
}

// Lanes along the rows would store each result in a sector of its own. A short row has one lane.
bool has_output_columns(const Reduction& reduction) {
  const int element_size = reduction.request.output.element_size;
  if (std::abs(reduction.reduced[0].stride[1]) * element_size < sector_bytes / 2 ||
      reduction.reduced_count <= line_bytes / element_size)
    return false;
  for (int axis = 0; axis < reduction.kept.rank(); ++axis) {
    if (reduction.kept[axis].stride[1] == 1 &&
        reduction.kept[axis].extent * element_size >= sector_bytes / 2)
      return true;
  }
  return false;
}

}  // namespace

bool are_columns_packed(const Reduction& reduction) {
  const int width = reduction.request.pack_width;
  bool packed = reduction.kept[0].extent % width == 0;
  for (const Operand& operand : std::span(reduction.operands).first(2)) {
    packed = packed && misalignment_of(operand, reduction.request.output.element_size, width) == 0;
    for (int axis = 0; axis < reduction.geometry.extents.rank; ++axis) {
      packed =
          packed && (axis == reduction.geometry.first_kept ? operand.stride[axis] == 1
                                                           : operand.stride[axis] % width == 0);
    }
  }
  return packed;
}

bool has_very_short_packed_columns(const Reduction& reduction) {
  const RowwiseTuning& tuned = reduction.tuned.rowwise;
  const Index length = reduction.reduced_count;
  return length <= tuned.longest_packed_column && are_columns_packed(reduction) &&
         !reduction.size().is_below(tuned.least_packed_column_elements * length);
}

std::optional<Reading<RowwiseColumnsGeometry>> plan_rowwise_columns(Reduction& reduction) {
  if (reduction.kept[0].extent == 1 || reduction.kept[0].stride[0] != 1) {
    if (!has_output_columns(reduction)) return std::nullopt;
    reduction.kept.follow_memory_order(1, reduction.request, reduction.operands);
    settle_loops(reduction);
  }
  const ReduceRequest& request = reduction.request;
  RowwiseColumnsGeometry columns;
  columns.packed = are_columns_packed(reduction);
  const int width = columns.packed ? request.pack_width : 1;
  const int held = held_rows(width, request.output.element_size);
  const Index packs = reduction.outputs / width;
  const Index rows = reduction.reduced_count;
  const auto [lanes, row_lanes, outgrows_cache] = choose_lanes(reduction, width);
  const auto threads = static_cast<int>(round_up(lanes * row_lanes, warp_lanes));
  columns.packs = cut_by_size(packs, lanes);
  columns.pack_tiles = divider_for(columns.packs.tiles);
  columns.lanes = divider_for(lanes);
  columns.row_lanes = divider_for(row_lanes);

  // Splitting costs a second read from memory, so it is only for what cannot fill the device.
  const Index round = row_lanes * held;
  const Index tiles = columns.packs.tiles;
  const Index multiprocessors = reduction.limits.multiprocessors;
  const bool needs_no_split = rows <= round || (!outgrows_cache && tiles >= multiprocessors);
  const Index splits = choose_splits(
      reduction, tiles, rows / round,
      needs_no_split ? 1 : multiprocessors * reduction.tuning.blocks_per_multiprocessor / tiles);
  columns.rows = cut_in_pieces(rows, splits, rows / splits >= round ? round : 1);
  return Reading<RowwiseColumnsGeometry>{
      .arguments = columns,
      .kernel = "rowwise_columns",
      .threads = threads,
      .cuts = {columns.packs, columns.rows},
      .splits = columns.rows.tiles,
      // A step is folded in two parts.
      .depth = 2 * divide_up(columns.rows.tile, round) + held / 2 + group_depth,
      .shared_bytes = row_lanes > 1 ? threads * width * request.accumulator_size : 0,
      .elements_per_item = width};
}

}  // namespace assay::detail
