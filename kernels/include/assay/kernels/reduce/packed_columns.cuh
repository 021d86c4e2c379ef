// The reduction down one axis of matrices whose rows are whole, aligned packs. It is the columns
// kernel without its strips, folds and splits, and so starts and ends in far fewer
// instructions. An input in the cache can then have many threads with a few rows each.
#pragma once

#include "assay/kernels/functors/exponentials.cuh"
#include "assay/kernels/reduce/columns.cuh"
#include "assay/kernels/reduce/elements.cuh"

namespace assay::detail {

// It is worth its code only for the named reductions of floats, and gains nothing where the totals
// need more than 64 registers, or exponentials in f64.
template <class Reducer, class Source>
inline constexpr bool has_packed_columns = Source::input_count == 1 &&
                                           is_named_for_floats<Source> &&
                                           (column_chain_bytes<Reducer, Source> <= 64) &&
                                           !std::is_same_v<Reducer, reducers::LogSumExp<double>>;

// The extents are narrow, and so are the bytes between a thread's rows.
template <class Reducer, class Source>
__global__ void __launch_bounds__(doubled_block_threads, 2)
    reduce_packed_columns(const __grid_constant__ Reducer reducer,
                          const __grid_constant__ Source source,
                          const __grid_constant__ ReduceGeometry geometry,
                          const __grid_constant__ PackedColumnsGeometry columns) {
  using Accumulator = typename Reducer::Accumulator;
  constexpr int width = column_width<Reducer, Source>;
  constexpr int rows = reduce_packs_per_step;
  const TileTotals<Accumulator, width> totals{
      reinterpret_cast<Accumulator*>(dynamic_shared_memory()), columns.lanes};
  const auto place_of = [&](int position) {
    typename Source::Place place[1] = {};
    locate_narrow(place, source.operands, geometry.extents, 1, geometry.extents.rank,
                  Array<int, 1>{{position}});
    return place[0];
  };

  ASSAY_NO_UNROLL
  for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(columns.tiles); tile += gridDim.x) {
    if (tile != blockIdx.x) __syncthreads();  // this tile overwrites the last
    const int cells = columns.lanes * width;
    const int left = static_cast<int>(tile) * cells;
    const int row_lane = kept_in_loop(thread_index()) >> columns.lanes_log2;
    const int lane = thread_index() & (columns.lanes - 1);
    const bool exists = left + lane * width < columns.outputs;
    const int turns = exists ? columns.most_turns - (row_lane < columns.longer_lanes ? 0 : 1) : 0;
    const Index first = stepped(place_of(left + lane * width)[0], row_lane,
                                static_cast<int>(source.operands[0].stride[0]));
    const auto indices_of = [&](int /*column*/) { return Indices{row_lane, columns.row_lanes}; };
    Chains<Reducer, width> chains(reducer);
    // Rows past `count` repeat the first, which keeps branches from between the loads.
    const auto add_rows = [&](auto valid, int count) {
      typename Source::template Windows<width> windows[rows];
      ASSAY_UNROLL
      for (int row = 0; row < rows; ++row) {
        windows[row] = source.template request_each<width>([&](int /*input*/, const auto* origin) {
          return aligned_window(load_aligned<width>(moved_by_bytes(
              origin + first, chains.turns + (valid(row) ? row : 0), columns.step_bytes)));
        });
      }
      Array<typename Source::Value, width> values[rows];
      ASSAY_UNROLL
      for (int row = 0; row < rows; ++row) values[row] = source.values(windows[row]);
      chains.template add<rows>(
          reducer, valid, count, [&](int row, int column) { return values[row][column]; },
          indices_of);
    };

    await_previous_launch();
    ASSAY_NO_UNROLL
    while (chains.turns + rows <= turns) add_rows(AllValid{}, rows);
    if (const int rest = turns - chains.turns; rest > 0) add_rows(FirstValid{rest}, rest);

    const auto own = chains.totals(reducer, indices_of);
    ASSAY_UNROLL
    for (int column = 0; column < width; ++column)
      totals.in_pack(row_lane, lane, column) = own[column];
    __syncthreads();
    const int height = combine_down(reducer, totals.cells, columns.row_lanes, cells, 4);
    ASSAY_NO_UNROLL
    for (int cell = thread_index(); cell < smaller(cells, columns.outputs - left);
         cell += block_threads()) {
      write_result(reducer, geometry, source.operands[Source::output],
                   place_of(left + cell)[Source::output],
                   combine_four(reducer, &totals.at(0, cell), cells, height * cells));
    }
  }
}

}  // namespace assay::detail
