// The map for a large contiguous output whose packs may run from the end of one row into the next.
// Its inputs have padded rows, or are contiguous at any alignment.
#pragma once

#include "assay/kernels/map/packed.cuh"

namespace assay::detail {

// For contiguous rows of a pack or more. The row has `left` elements from `first` on.
template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> gather_ragged(const T* first, const T* next_row, int left,
                                          const Operand& operand) {
  // A bias meets the ends of its span in every row.
  Pack<T, Width> pack = can_fetch_wide<Width>(first, operand)
                            ? fetch_wide<Width>(first).realigned()
                            : gathered<Width>(first, 1, FirstValid{left});
  if (left >= Width) return pack;
  const T* const wrapped = next_row - left;
  ASSAY_UNROLL
  for (int index = 1; index < Width; ++index) {
    if (index >= left) pack.replace(index, load(wrapped + index));
  }
  return pack;
}

// Where a row and the next one start.
template <class Source>
ASSAY_DEVICE void locate_two_rows(const Source& source, const Extents& extents, int row,
                                  bool needs_next, typename Source::Place (&starts)[2]) {
  if (extents.rank > 2) {
    locate_narrow(starts, source.operands, extents, 1, extents.rank,
                  Array<int, 2>{{row, needs_next ? row + 1 : row}});
    return;
  }
  source.for_each_input([&](int input, const auto* /*origin*/) {
    const auto stride = static_cast<int>(source.operands[input].stride[1]);
    starts[0][input] = wide_multiply_add(row, stride, 0);
    starts[1][input] = starts[0][input] + stride;
  });
}

// A prefetch keeps memory busy while the loop stays rolled and light on registers. `first` is the
// position of this thread's first pack, and its packs end `end` elements later.
template <class Out, class Source>
ASSAY_DEVICE void map_ragged_packs(const Source& source, const RaggedGeometry& geometry,
                                   Index first, int end) {
  constexpr int width = Source::template width<Out>;
  constexpr bool has_several = Source::input_count > 1;
  const Extents& extents = geometry.extents;
  const auto row_length = static_cast<int>(extents.axis[0].divisor);
  const int pack_step = block_threads() * width;
  const Division start = divide(first, extents.axis[0]);
  auto row = static_cast<int>(start.quotient);
  auto column = static_cast<int>(start.remainder);
  ASSAY_NO_UNROLL
  for (int ahead = 0; ahead < end; ahead += pack_step) {
    typename Source::Place starts[2] = {};
    locate_two_rows(source, extents, row, row_length - column < width, starts);
    const auto windows = source.template request_each<width>([&](int input, const auto* origin) {
      const Operand& operand = source.operands[input];
      const bool is_flat = has_several && operand.flat;
      if (has_several && !is_flat && operand.stride[0] == 0) {
        return aligned_window(two_runs<width>(
            load(origin + starts[0][input]),
            load(origin + (row_length - column < width ? starts[1][input] : starts[0][input])),
            row_length - column));
      }
      const auto* const here =
          is_flat ? origin + first + ahead : origin + starts[0][input] + column;
      if (operand.is_prefetched && ahead + pack_step < end) {
        // Across the end of a row or a plane the address is only near.
        prefetch(here + (is_flat ? pack_step
                                 : wide_multiply_add(geometry.row_step,
                                                     static_cast<int>(operand.stride[1]),
                                                     geometry.column_step)));
      }
      if (is_flat) return fetch_wide<width>(here);
      return aligned_window(
          gather_ragged<width>(here, origin + starts[1][input], row_length - column, operand));
    });
    store_aligned(source.template address<Out>(Source::output, first + ahead),
                  results_of<Out, width>(source, windows));
    row += geometry.row_step;
    column += geometry.column_step;
    if (column >= row_length) {
      column -= row_length;
      ++row;
    }
  }
}

// The planner leaves a head and a tail long enough that every window of a flat input lies inside
// it.
template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_ragged(const __grid_constant__ Source source,
               const __grid_constant__ RaggedGeometry geometry) {
  await_previous_launch();
  constexpr int width = Source::template width<Out>;
  const PackedRange& range = geometry.range;
  for_each_tile(range, [&](Index first_pack) {
    map_ragged_packs<Out>(
        source, geometry, range.head + first_pack * width,
        static_cast<int>(smaller(range.packs.extent - first_pack, range.packs.tile)) * width);
  });
  map_edges_of_rows<Out>(source, range, geometry.extents);
}

}  // namespace assay::detail
