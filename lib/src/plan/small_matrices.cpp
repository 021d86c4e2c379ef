// The plan for the reduction that stages many small matrices, and gives a thread whole columns.
#include <numeric>

#include "few_rows.hpp"
#include "staging.hpp"

namespace assay::detail {
namespace {

struct Matrices {
  const Reduction& reduction;
  Index rows = reduction.reduced_count;
  Index width = reduction.kept[0].extent;
  Index step = reduction.reduced[0].stride[0];
  Index pitch = reduction.kept[1].stride[0];
  int element_size = reduction.request.inputs[0].element_size;

  [[nodiscard]] Index span() const { return (rows - 1) * step + width; }
  // Gaps are staged too, so they must be small.
  [[nodiscard]] bool lie_close() const {
    return step >= width && pitch >= span() && pitch <= 2 * rows * width;
  }
  // How many of a warp's start in the same bank of shared memory.
  [[nodiscard]] Index in_a_bank() const {
    return divide_up(divide_up(warp_lanes, width),
                     line_bytes / std::gcd<Index>(pitch * element_size, line_bytes));
  }
};

bool are_better_staged(const Matrices& matrices) {
  const Reduction& reduction = matrices.reduction;
  const SmallMatricesTuning& tuned = reduction.tuned.small_matrices;
  const bool is_thin = matrices.width * matrices.element_size <= tuned.most_thin_bytes;
  const SmallMatricesTuning::ByWidth& least = is_thin ? tuned.thin : tuned.wide;
  return (is_thin || matrices.element_size == 2) && matrices.rows >= least.least_rows &&
         !reduction.size().is_below_bytes(least.least_bytes) &&
         matrices.rows * matrices.element_size <= tuned.most_column_bytes &&
         matrices.pitch * matrices.element_size <= tuned.most_matrix_bytes &&
         matrices.in_a_bank() <= tuned.most_in_a_bank &&
         !are_rows_aligned(reduction, reduction.request.column_width) &&
         !has_scattered_outputs(reduction);
}

}  // namespace

std::optional<Reading<ShortRowsGeometry>> plan_small_matrices(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  if (!request.is_named_for_floats || request.inputs.size() != 1 || reduction.reduced.rank() != 1 ||
      reduction.kept.rank() < 2 || reduction.kept[0].stride[0] != 1 ||
      !reduction.has_narrow_counts())
    return std::nullopt;
  const Matrices matrices{reduction};
  if (!matrices.lie_close() || !are_better_staged(matrices)) return std::nullopt;

  const SmallMatricesTuning& tuned = reduction.tuned.small_matrices;
  const Index most_threads = std::min<Index>(tuned.threads, reduction.tuning.block_threads);
  const Index tile_bytes = tuned.tile_bytes * most_threads / tuned.threads;
  const Index fitting = rows_for_a_block(
      reduction, tile_bytes / matrices.element_size * matrices.width / matrices.pitch);
  const Index columns = fitting > most_threads ? fitting / most_threads * most_threads : fitting;
  const Index in_plane = reduction.kept[1].extent;
  const Cut tiles =
      cut_in_pieces(in_plane, divide_up(in_plane, std::max<Index>(columns / matrices.width, 1)), 1);
  // Short planes would leave most of a block idle.
  if (2 * tiles.tile * matrices.width < columns) return std::nullopt;
  const Cut planes = cut_by_size(reduction.outputs / matrices.width / in_plane, 1);
  const Index staged = tiles.tile * matrices.pitch;
  const Index for_copies =
      staged / request.pack_width / reduction.tuned.short_rows.most_packs_per_thread;
  return Reading<ShortRowsGeometry>{
      .arguments = {.rows = tiles,
                    .planes = divider_for(planes.tiles),
                    .tiles = tiles.tiles * planes.tiles,
                    .length = static_cast<int>(matrices.rows),
                    .pitch = static_cast<int>(matrices.pitch),
                    .span = static_cast<int>(matrices.span()),
                    .width = divider_for(matrices.width)},
      .kernel = "reduce_short_rows of matrices",
      .threads = static_cast<int>(std::min(
          most_threads, round_up(std::max(tiles.tile * matrices.width, for_copies), warp_lanes))),
      .cuts = {tiles, planes},
      .depth = depth_of_elements(matrices.rows),
      .shared_bytes = staged_bytes(staged, matrices.element_size),
      .elements_per_item = matrices.rows * matrices.width};
}

}  // namespace assay::detail
