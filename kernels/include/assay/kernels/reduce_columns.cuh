// The reduction for inputs that are contiguous along a kept axis. A thread walks down a pack of
// adjacent columns; the threads that share columns meet in shared memory.
#pragma once

#include "assay/kernels/deliver.cuh"
#include "assay/kernels/reducers.cuh"
#include "assay/kernels/source.cuh"

namespace assay::detail {

// A thread holds an accumulator for each column of its pack; these limits keep them in registers.
template <class Reducer, class Source>
inline constexpr int column_width = std::min({Source::template width<>, 8,
                                              sizeof(typename Reducer::Accumulator) <= 16 ? 8 : 1});

// Folds every `row_step`th row of `rows` into the columns that begin at `start`.
template <class Reducer, class Source, int Width>
ASSAY_DEVICE void fold_columns(const Reducer& reducer, const Source& source,
                               const ReduceGeometry& geometry, const ColumnsGeometry& columns,
                               const typename Source::Place& start, Index first_column, Range rows,
                               Array<typename Reducer::Accumulator, Width>& totals) {
  constexpr int in_flight = reduce_packs_per_step;
  const int row_step = columns.row_lanes;
  ASSAY_NO_UNROLL
  for (Index first = rows.begin; first < rows.end; first += in_flight * row_step) {
    typename Source::template Windows<Width> windows[in_flight];
    SomeValid valid{0, 0};
    ASSAY_UNROLL
    for (int step = 0; step < in_flight; ++step) {
      const Index row = first + step * row_step;
      if (row >= rows.end) break;
      const auto place = located(start, source.operands, geometry.extents, 0, geometry.first_kept,
                                 row * columns.fold);
      windows[step] = source.template request_each<Width>([&](int input, const auto* origin) {
        return fetch<Width>(origin + place[input], source.operands[input], AllValid{});
      });
      valid.end = step + 1;
    }
    Array<typename Source::Value, Width> values[in_flight] = {};
    ASSAY_UNROLL
    for (int step = 0; step < in_flight; ++step) {
      if (valid(step)) values[step] = source.values(windows[step]);
    }
    ASSAY_UNROLL
    for (int column = 0; column < Width; ++column) {
      Array<typename Source::Value, in_flight> down;
      ASSAY_UNROLL
      for (int step = 0; step < in_flight; ++step) down[step] = values[step][column];
      const Index row_in_fold =
          columns.fold > 1 ? divide(first_column + column, columns.width).quotient : 0;
      totals[column] = fold(reducer, totals[column], down, valid,
                            {first * columns.fold + row_in_fold, Index{row_step} * columns.fold});
    }
  }
}

// Combines the `height` rows of a shared matrix into its first.
template <class Reducer, class Accumulator>
ASSAY_DEVICE void combine_down(const Reducer& reducer, Accumulator* matrix, int height, int width) {
  ASSAY_NO_UNROLL
  while (height > 1) {
    const int kept = (height + 1) / 2;
    ASSAY_NO_UNROLL
    for (int cell = thread_index(); cell < (height - kept) * width; cell += block_threads()) {
      matrix[cell] = reducer.combine(matrix[cell], matrix[cell + kept * width]);
    }
    __syncthreads();
    height = kept;
  }
}

template <class Reducer, class Source>
__global__ void __launch_bounds__(max_block_threads)
    reduce_columns(const __grid_constant__ Reducer reducer, const __grid_constant__ Source source,
                   const __grid_constant__ ReduceGeometry geometry,
                   const __grid_constant__ ColumnsGeometry columns) {
  using Accumulator = typename Reducer::Accumulator;
  constexpr int width = column_width<Reducer, Source>;
  const Operand& output = source.operands[Source::output];
  const int column_axis = geometry.first_kept;
  const Index matrix_width = columns.width.divisor;
  const auto lanes = static_cast<int>(columns.packs.tile);
  const int lane = thread_index() % lanes;
  const int row_lane = thread_index() / lanes;
  const int tile_width = columns.fold > 1 ? static_cast<int>(matrix_width) : lanes * width;
  auto* const cells = reinterpret_cast<Accumulator*>(dynamic_shared_memory());
  auto* const targets = reinterpret_cast<ColumnTarget*>(cells + block_threads() * width);

  const Index tiles = columns.packs.tiles * columns.rows.tiles;
  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const auto [split, pack_tile] = divide(tile, columns.pack_tiles);
    const Index pack = pack_tile * lanes + lane;
    const bool exists = pack < columns.packs.extent && row_lane < columns.row_lanes;
    const auto [matrix, pack_in_row] =
        divide(exists ? pack : pack_tile * lanes, columns.packs_per_row);
    // A row's last pack steps back to end with the row, so it never holds a foreign element.
    const Index first_column = smaller(pack_in_row * width, matrix_width * columns.fold - width);
    const auto corner = located(typename Source::Place{}, source.operands, geometry.extents,
                                column_axis + 1, geometry.extents.rank, matrix);
    const auto start = advanced(corner, source.operands, column_axis, first_column);
    if (row_lane == 0) {
      targets[lane] = {matrix * matrix_width + first_column, start[Source::output],
                       exists ? static_cast<int>(pack_in_row * width - first_column) : width};
    }

    Array<Accumulator, width> totals;
    ASSAY_UNROLL
    for (int column = 0; column < width; ++column) totals[column] = reducer.identity();
    if (exists) {
      const Range rows = tile_range(columns.rows, split);
      fold_columns(reducer, source, geometry, columns, start, first_column,
                   {rows.begin + row_lane, rows.end}, totals);
    }
    ASSAY_UNROLL
    for (int column = 0; column < width; ++column) {
      cells[thread_index() * width + column] = totals[column];
    }
    __syncthreads();

    if (columns.leftover_rows > 0 && split == 0) {
      const Index first_row = columns.rows.extent * columns.fold;
      const auto leftover = advanced(corner, source.operands, 0, first_row);
      ASSAY_NO_UNROLL
      for (int cell = thread_index(); cell < columns.leftover_rows * tile_width;
           cell += block_threads()) {
        const auto value = source.value_at(advanced(leftover, source.operands, column_axis, cell));
        cells[cell] =
            reducer.combine(cells[cell], reducer.lift(value, first_row + cell / tile_width));
      }
      __syncthreads();
    }
    combine_down(reducer, cells, columns.row_lanes * columns.fold, tile_width);

    ASSAY_NO_UNROLL
    for (int cell = thread_index(); cell < tile_width; cell += block_threads()) {
      const ColumnTarget& target = targets[cell / width];
      const int column = cell % width;
      if (column < target.first_owned) continue;
      deliver(reducer, geometry, output, target.output + column,
              target.offset + column * output.stride[column_axis], split, cells[cell]);
    }
    __syncthreads();  // the next tile overwrites cells and targets
  }
}

}  // namespace assay::detail
