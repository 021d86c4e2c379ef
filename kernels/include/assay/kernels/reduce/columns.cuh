// The reduction for inputs that are contiguous along a kept axis. A thread walks down a pack of
// adjacent columns; the threads that share columns meet in shared memory.
#pragma once

#include "assay/kernels/reduce/deliver.cuh"
#include "assay/kernels/reduce/fold_columns.cuh"

namespace assay::detail {

// A thread holds an accumulator for each column of its pack; these limits keep them in registers.
template <class Reducer, class Source>
inline constexpr int column_width = std::min({Source::template width<>, 8,
                                              sizeof(typename Reducer::Accumulator) <= 16 ? 8 : 1});

// Caps the registers at 80 where that is enough: more resident threads keep more loads in flight.
template <class Reducer, class Source>
inline constexpr int resident_column_threads =
    Source::input_count == 1 &&
            sizeof(typename Reducer::Accumulator) * column_width<Reducer, Source> <= 32
        ? 768
        : 512;

// For a thread that has whole columns to itself, and a pack of results that is one store.
template <class Reducer, class Accumulator, int Width>
ASSAY_DEVICE void write_column_pack(const Reducer& reducer, const ReduceGeometry& geometry,
                                    const Operand& output, const ColumnTarget& target,
                                    const Array<Accumulator, Width>& totals) {
  using Result = typename Reducer::Result;
  Array<decltype(reducer.finish(totals[0], 0)), Width> results;
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column)
    results[column] = reducer.finish(totals[column], geometry.reduced_count);
  const Pack<Result, Width> pack = to_pack<Result>(results);
  Result* const first = static_cast<Result*>(output.origin) + target.offset;
  const Index stride = output.stride[geometry.first_kept];
  if (stride == 1 && target.first_owned == 0 && misalignment<Width>(first) == 0)
    return store_aligned(first, pack);
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column) {
    if (column >= target.first_owned) first[column * stride] = pack[column];
  }
}

template <class Reducer, class Source>
__global__ void __launch_bounds__(resident_column_threads<Reducer, Source>, 1)
    reduce_columns(const __grid_constant__ Reducer reducer, const __grid_constant__ Source source,
                   const __grid_constant__ ReduceGeometry geometry,
                   const __grid_constant__ ColumnsGeometry columns) {
  await_previous_launch();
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
    const ColumnTarget own{matrix * matrix_width + first_column, start[Source::output],
                           exists ? static_cast<int>(pack_in_row * width - first_column) : width};

    Array<Accumulator, width> totals;
    ASSAY_UNROLL
    for (int column = 0; column < width; ++column) totals[column] = reducer.identity();
    if (exists) {
      const Range rows = tile_range(columns.rows, split);
      fold_columns(reducer, source, geometry, columns, ColumnPack<Source>{start, first_column},
                   {rows.begin + row_lane, rows.end}, totals);
    }
    if constexpr (width <= pack_width<typename Reducer::Result>) {
      if (columns.row_lanes * columns.fold == 1 && geometry.destination == Destination::output &&
          !geometry.wide_output) {
        if (exists) write_column_pack(reducer, geometry, output, own, totals);
        continue;
      }
    }

    if (row_lane == 0) targets[lane] = own;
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
