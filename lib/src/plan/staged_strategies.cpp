// Plans for the reduction kernels that stage their input in shared memory.
#include "reduce_strategies.hpp"
#include "staging.hpp"

namespace assay::detail {
namespace {

// Each of the two buffers of the staged columns kernel, for a thread of a full block.
constexpr int staged_column_bytes_per_thread = 96;

}  // namespace

std::optional<ReduceLaunch> plan_short_rows(const Reduction& reduction, ReducePlan& plan) {
  const ReduceRequest& request = reduction.request;
  const int width = request.pack_width;
  const Index length = reduction.reduced_count;
  if (request.inputs.size() != 1 || width == 1 || !is_dense_matrix(reduction, 0) ||
      reduction.outputs < warp_lanes) {
    return std::nullopt;
  }
  const int element_size = request.inputs[0].element_size;
  const bool whole_packs =
      length % width == 0 && misalignment_of(plan.operands[0], element_size, width) == 0;
  // Lanes read longer rows faster from global memory themselves.
  if (length >= Index{whole_packs && request.uses_indices ? 16 : 24} * width) return std::nullopt;

  const int threads = reduction.tuning.block_threads;
  const Index capacity = Index{threads} * reduce_packs_per_step * width;
  const Index fitting = capacity / length;
  const Cut rows = cut_by_size(reduction.outputs,
                               fitting > threads ? fitting / warp_lanes * warp_lanes : fitting);
  plan.kernel = ReduceKernel::short_rows;
  plan.short_rows = {rows, static_cast<int>(length), whole_packs};
  return ReduceLaunch{.kernel = "reduce_short_rows",
                      .threads = threads,
                      .cuts = {rows},
                      .depth = length,
                      .shared_bytes = staged_bytes(capacity, element_size),
                      .elements_per_item = length};
}

ReduceLaunch plan_staged_columns(const Reduction& reduction, ReducePlan& plan) {
  const ReduceRequest& request = reduction.request;
  const Tuning& tuning = reduction.tuning;
  const int element_size = request.inputs[0].element_size;
  const int line = line_bytes / element_size;
  const Index width = reduction.kept[0].extent;
  const Index rows = reduction.reduced_count;
  const Index warp_columns = Index{warp_lanes} * request.column_width;

  StagedColumnsGeometry& columns = plan.staged_columns;
  const Cut equal_tiles = cut_in_pieces(
      width, divide_up(width, Index{tuning.block_threads} * request.column_width), warp_lanes);
  columns.columns = cut_by_size(width, std::max(equal_tiles.tile, warp_columns));
  columns.column_tiles = divider_for(columns.columns.tiles);
  const Index tile_width = std::min(columns.columns.tile, width);
  const Index least_pitch = tile_width + request.pack_width - 1;
  columns.pitch =
      static_cast<int>(least_pitch + ((reduction.reduced[0].stride[0] - least_pitch) & (line - 1)));

  const Cut matrices = cut_by_size(reduction.outputs / width, 1);
  const Index tiles = matrices.tiles * columns.columns.tiles;
  const int wanted_bytes = std::min(tuning.block_threads * staged_column_bytes_per_thread,
                                    reduction.limits.max_shared_bytes / 6);
  const Index round = round_up(divide_up(std::max(wanted_bytes / element_size, 1), columns.pitch),
                               reduce_packs_per_step);
  const int both_buffers = 2 * staged_bytes(round * columns.pitch, element_size);
  // One full wave: with room to spare, the device spreads blocks unevenly.
  const Index resident =
      Index{reduction.limits.multiprocessors} *
      std::min(tuning.blocks_per_multiprocessor, resident_blocks(reduction, both_buffers));
  const Index splits =
      choose_splits(reduction, tiles, rows / reduce_packs_per_step, resident / tiles);
  columns.rows = cut_in_pieces(rows, splits, rows / splits >= round ? reduce_packs_per_step : 1);
  // Rows that both buffers could hold go into one.
  const int buffers = columns.rows.tile > 2 * round ? 2 : 1;
  columns.staged_rows = static_cast<int>(buffers == 2 ? round : columns.rows.tile);
  columns.buffer_bytes = staged_bytes(Index{columns.staged_rows} * columns.pitch, element_size);
  columns.tiles = tiles * columns.rows.tiles;
  plan.kernel = ReduceKernel::staged_columns;
  return {.kernel = "reduce_staged_columns",
          .threads = static_cast<int>(divide_up(tile_width, warp_columns) * warp_lanes),
          .cuts = {columns.columns, columns.rows, matrices},
          .splits = columns.rows.tiles,
          .depth = columns.rows.tile / reduce_packs_per_step + Index{2} * reduce_packs_per_step,
          .shared_bytes = buffers * columns.buffer_bytes};
}

}  // namespace assay::detail
