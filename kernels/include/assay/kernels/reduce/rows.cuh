// The reduction that gives each output a group of lanes, from one to a whole block, and splits long
// rows across blocks. It takes any strides; a full reduction is one row. It awaits the previous
// launch only at each load, so its index arithmetic overlaps that launch: on an H200, 0.2 us a
// call.
#pragma once

#include "assay/kernels/reduce/deliver.cuh"
#include "assay/kernels/reduce/runs.cuh"

namespace assay::detail {

// One thread's part of a tile.
struct RowShare {
  Index row;
  Index split;
  Range segments;
  Range elements;
  int lane;
  bool exists;
};

ASSAY_DEVICE RowShare row_share(const ReduceGeometry& geometry, const RowsGeometry& rows,
                                Index tile) {
  RowShare share{0, 0, {0, rows.segments.extent}, {0, rows.elements.extent}, 0, false};
  if (geometry.splits.divisor > 1) {
    const Division split = divide(tile, geometry.splits);
    const Division piece = divide(split.remainder, rows.pieces);
    tile = split.quotient;
    share.split = split.remainder;
    share.segments = tile_range(rows.segments, piece.quotient);
    share.elements = tile_range(rows.elements, piece.remainder);
  }
  share.row = tile * rows.rows.tile + (thread_index() >> rows.row_lanes_log2);
  share.lane = thread_index() & ((1 << rows.row_lanes_log2) - 1);
  share.exists = share.row < rows.rows.extent;
  return share;
}

template <class Reducer, class Source>
ASSAY_DEVICE typename Reducer::Accumulator fold_share(const Reducer& reducer, const Source& source,
                                                      const ReduceGeometry& geometry,
                                                      const RowsGeometry& rows,
                                                      const RowShare& share,
                                                      const typename Source::Place& row_start) {
  const int lanes = 1 << rows.segment_lanes_log2;
  const int side_by_side = 1 << (rows.row_lanes_log2 - rows.segment_lanes_log2);
  const auto piece_start = advanced(row_start, source.operands, 0, share.elements.begin);
  auto total = reducer.identity();
  ASSAY_NO_UNROLL
  for (Index segment = share.segments.begin + (share.lane >> rows.segment_lanes_log2);
       segment < share.segments.end; segment += side_by_side) {
    const Run<Source> run{
        located(piece_start, source.operands, geometry.extents, 1, geometry.first_kept, segment),
        segment * rows.elements.extent + share.elements.begin,
        share.elements.end - share.elements.begin, share.lane & (lanes - 1), lanes};
    total = rows.packed ? fold_contiguous_run(reducer, source, run, total)
                        : fold_strided_run(reducer, source, run, total);
  }
  return total;
}

template <class Source>
ASSAY_DEVICE typename Source::Place start_of_row(const Source& source,
                                                 const ReduceGeometry& geometry, Index row) {
  return located(typename Source::Place{}, source.operands, geometry.extents, geometry.first_kept,
                 geometry.extents.rank, row);
}

// Given no number of blocks, nvcc saves registers by waiting for a load before it starts the next.
template <class Reducer, class Source>
inline constexpr int resident_row_blocks = Source::input_count > 2 ||
                                                   sizeof(typename Reducer::Accumulator) > 24
                                               ? 2
                                           : JoinsAtACost<Reducer> &&
                                                   sizeof(typename Source::Value) == 8
                                               ? 3
                                               : 4;

template <class Reducer, class Source>
__global__ void __launch_bounds__(max_block_threads, resident_row_blocks<Reducer, Source>)
    reduce_rows(const __grid_constant__ Reducer reducer, const __grid_constant__ Source source,
                const __grid_constant__ ReduceGeometry geometry,
                const __grid_constant__ RowsGeometry rows) {
  const Index tiles = rows.rows.tiles * geometry.splits.divisor;
  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const RowShare share = row_share(geometry, rows, tile);
    const auto start = start_of_row(source, geometry, share.exists ? share.row : 0);
    if (rows.rows.tiles == 1) {
      source.for_each_input([&](int input, const auto* origin) {
        prefetch(origin + start[input] + share.elements.begin * source.operands[input].stride[0]);
      });
    }
    auto total = share.exists ? fold_share(reducer, source, geometry, rows, share, start)
                              : reducer.identity();
    await_previous_launch();  // for the lanes that loaded nothing
    total = combine_group(reducer, total, 1 << rows.row_lanes_log2);
    if (share.exists && share.lane == 0) {
      deliver(reducer, geometry, source.operands[Source::output], share.row, start[Source::output],
              share.split, total);
    }
  }
}

}  // namespace assay::detail
