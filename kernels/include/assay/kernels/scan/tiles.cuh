// The scan, for any strides. It reads each element from memory once, and the plan fixes the order
// of its additions. The one exception is a split of several pieces, which is read twice; a plan has
// those only when the workspace has no room for more splits.
#pragma once

#include "assay/kernels/scan/look_back.cuh"

namespace assay::detail {

struct ScanTile {
  Index position;
  Index height;
  int width;
};

ASSAY_DEVICE ScanTile scan_tile(const ScanGeometry& scan, Index tile) {
  const Division strip = divide(tile, scan.strip_tiles);
  const Division split = divide(strip.quotient, scan.split_tiles);
  const Range matrices = tile_range(scan.matrices, split.quotient);
  const Range lines = tile_range(scan.splits, split.remainder);
  const Range columns = tile_range(scan.strips, strip.remainder);
  return {(matrices.begin * scan.splits.extent + lines.begin) * scan.strips.extent + columns.begin,
          (matrices.end - matrices.begin) * (lines.end - lines.begin),
          static_cast<int>(columns.end - columns.begin)};
}

template <class T>
ASSAY_DEVICE Piece piece_from(const ScanGeometry& scan, const ScanTile& tile, Index line) {
  constexpr int line_elements = line_bytes / sizeof(T);
  const Index position = tile.position + line * scan.strips.extent;
  return {position, static_cast<int>((position + scan.input_shift) & (line_elements - 1)),
          static_cast<int>(smaller<Index>(scan.piece_height, tile.height - line)), tile.width};
}

template <class T, class Chunk>
__global__ void __launch_bounds__(max_block_threads, 4)
    scan_tiles(const __grid_constant__ ScanGeometry scan) {
  await_previous_launch();
  using Totals = typename Chunk::Totals;
  T* const staged = reinterpret_cast<T*>(dynamic_shared_memory());
  auto* const results =
      reinterpret_cast<ScanResult<T>*>(dynamic_shared_memory() + scan.results_offset);
  const NarrowDivision place = divide_narrow(thread_index(), scan.lanes);
  const int chunk = place.quotient;
  const int lane = place.remainder;
  const bool is_split = scan.splits.tiles > 1;

  ASSAY_NO_UNROLL
  for (Index turn = blockIdx.x; turn < scan.tiles; turn += gridDim.x) {
    const Index ticket = is_split ? take_ticket(scan) : turn;
    const ScanTile tile = scan_tile(scan, ticket);
    // A split must be summed to its end before it can look back, and only then has results.
    bool knows_carry = !is_split;
    Totals carry{};
    Index line = 0;
    ASSAY_NO_UNROLL
    while (line < tile.height) {
      const Piece piece = piece_from<T>(scan, tile, line);
      line += piece.height;
      stage_piece(scan, piece, staged);
      __syncthreads();

      LaneSums<Totals> sums{};
      if (scan.chunks > 1 || !scan.has_whole_matrices)
        sums = sum_chunks(scan, lane, Chunk(scan, piece, chunk, lane).total(staged));
      if (!knows_carry) {
        carry = added(carry, sums.all);
        if (line < tile.height) continue;
        carry = look_back(scan, ticket, chunk, lane, carry);
        knows_carry = true;
        if (piece.height < tile.height) {
          line = 0;
          continue;
        }
      }

      // Only whole matrices, in one chunk, have more lanes than the block has threads.
      ASSAY_NO_UNROLL
      for (int each = lane; each < scan.lanes.divisor; each += block_threads())
        Chunk(scan, piece, chunk, each).write(staged, results, added(carry, sums.before));
      carry = added(carry, sums.all);
      meet_for_bulk_store();
      store_piece(scan, piece, results);
      __syncthreads();  // the next piece overwrites this one
    }
  }
}

}  // namespace assay::detail
