// The reduction for wide columns whose rows start off pack boundaries. Rows pass through shared
// memory, where a thread picks out its columns at any alignment and has each one to itself.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/reduce/columns.cuh"

namespace assay::detail {

// Wide elements are loaded singly as fast, and a costly fold outweighs what staging saves.
template <class Reducer, class Source>
inline constexpr bool has_staged_columns = Source::input_count == 1 &&
                                           column_width<Reducer, Source> >= 8 &&
                                           sizeof(typename Reducer::Accumulator) <= 8 &&
                                           !JoinsAtACost<Reducer>;

// `cell` is this thread's first column in the first of `Rows` staged rows. Its other columns lie a
// warp apart.
template <int Rows, class Reducer, class Source, class T, int Width>
ASSAY_DEVICE void fold_staged_rows(const Reducer& reducer, const Source& source, const T* cell,
                                   int pitch, Index first_row,
                                   Array<typename Reducer::Accumulator, Width>& totals) {
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column) {
    Array<typename Source::Value, Rows> down;
    ASSAY_UNROLL
    for (int row = 0; row < Rows; ++row) {
      down[row] = source.function((cell + row * pitch)[column * warp_lanes]);
    }
    totals[column] = fold(reducer, totals[column], down, AllValid{}, {first_row, 1});
  }
}

// Folds `rows` of the tile whose `count` columns start at `corner`, from this thread's column
// `own`.
template <class Reducer, class Source, class T, int Width>
ASSAY_DEVICE void fold_staged_tile(const Reducer& reducer, const Source& source,
                                   const StagedColumnsGeometry& columns, const T* corner, int count,
                                   Range rows, int own,
                                   Array<typename Reducer::Accumulator, Width>& totals) {
  constexpr int batch = reduce_packs_per_step;
  const Operand& input = source.operands[0];
  const Index stride = input.stride[0];
  const bool wide = can_fetch_wide<pack_width<T>>(corner + rows.begin * stride, input, count) &&
                    can_fetch_wide<pack_width<T>>(corner + (rows.end - 1) * stride, input, count);
  const auto height_from = [&](Index top) {
    return static_cast<int>(smaller<Index>(rows.end - top, columns.staged_rows));
  };
  const auto place_of = [&](Index top, int buffer) {
    return reinterpret_cast<T*>(dynamic_shared_memory() + buffer) +
           place_in_line(corner + top * stride);
  };
  const auto start_rows = [&](Index top, int buffer) {
    const int height = height_from(top);
    const T* from = corner + (top + warp_index()) * stride;
    T* to = place_of(top, buffer) + warp_index() * columns.pitch;
    ASSAY_NO_UNROLL
    for (int row = warp_index(); row < height; row += block_warps()) {
      start_staging(to, from, count, input,
                    wide || can_fetch_wide<pack_width<T>>(from, input, count), lane_index(),
                    warp_lanes);
      from += block_warps() * stride;
      to += block_warps() * columns.pitch;
    }
  };
  // Two buffers take turns, so the next rows are on their way while these are folded.
  int buffer = 0;
  start_rows(rows.begin, buffer);
  close_copies();
  ASSAY_NO_UNROLL
  for (Index top = rows.begin; top < rows.end; top += columns.staged_rows) {
    const int height = height_from(top);
    const T* const staged = place_of(top, buffer);
    buffer = columns.buffer_bytes - buffer;
    if (top + height < rows.end) start_rows(top + height, buffer);
    await_older_copies();
    __syncthreads();
    int row = 0;
    ASSAY_NO_UNROLL
    for (; row + batch <= height; row += batch) {
      fold_staged_rows<batch>(reducer, source, staged + row * columns.pitch + own, columns.pitch,
                              top + row, totals);
    }
    ASSAY_NO_UNROLL
    for (; row < height; ++row) {
      fold_staged_rows<1>(reducer, source, staged + row * columns.pitch + own, columns.pitch,
                          top + row, totals);
    }
    __syncthreads();  // the next rows overwrite these
  }
}

template <class Reducer, class Source>
__global__ void __launch_bounds__(max_block_threads)
    reduce_staged_columns(const __grid_constant__ Reducer reducer,
                          const __grid_constant__ Source source,
                          const __grid_constant__ ReduceGeometry geometry,
                          const __grid_constant__ StagedColumnsGeometry columns) {
  await_previous_launch();
  static_assert(Source::input_count == 1);
  constexpr int width = column_width<Reducer, Source>;
  constexpr int warp_columns = width * warp_lanes;
  const Operand& output = source.operands[Source::output];

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < columns.tiles; tile += gridDim.x) {
    const Division across = divide(tile, columns.column_tiles);
    const Division down = divide(across.quotient, geometry.splits);
    // The last tile and its last warps step back to end with the row, so no thread lacks a column.
    const Range owned = tile_range(columns.columns, across.remainder);
    const Index left = smaller(owned.begin, owned.end - warp_columns);
    const auto count = static_cast<int>(owned.end - left);
    const int first_owned = static_cast<int>(owned.begin - left) + warp_index() * warp_columns;
    const int own = smaller(warp_index() * warp_columns, count - warp_columns) + lane_index();
    const auto corner = advanced(located(typename Source::Place{}, source.operands,
                                         geometry.extents, 2, geometry.extents.rank, down.quotient),
                                 source.operands, 1, left);

    Array<typename Reducer::Accumulator, width> totals;
    ASSAY_UNROLL
    for (int column = 0; column < width; ++column) totals[column] = reducer.identity();
    source.for_each_input([&](int /*input*/, const auto* origin) {
      fold_staged_tile(reducer, source, columns, origin + corner[0], count,
                       tile_range(columns.rows, down.remainder), own, totals);
    });

    const Index position = down.quotient * columns.columns.extent + left + own;
    const Index offset = corner[Source::output] + own * output.stride[1];
    const auto for_each_owned = [&](auto hand_over) {
      ASSAY_UNROLL
      for (int column = 0; column < width; ++column) {
        if (own + column * warp_lanes >= first_owned)
          hand_over(column * warp_lanes, totals[column]);
      }
    };
    // With few rows, deliver's choices would cost as much as the folding does.
    if (geometry.destination == Destination::output && !geometry.wide_output &&
        output.stride[1] == 1) {
      using Result = typename Reducer::Result;
      for_each_owned([&](int ahead, const auto& total) {
        source.template address<Result>(Source::output, offset)[ahead] =
            convert<Result>(reducer.finish(total, geometry.reduced_count));
      });
    } else {
      for_each_owned([&](int ahead, const auto& total) {
        deliver(reducer, geometry, output, position + ahead, offset + ahead * output.stride[1],
                down.remainder, total);
      });
    }
  }
}

}  // namespace assay::detail
