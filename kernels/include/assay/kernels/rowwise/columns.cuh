// The row-wise kernel for an input that is contiguous along a kept axis, such as over the channels
// of NCHW. A thread walks down a pack of adjacent columns and keeps its last few rows in registers,
// so short columns are read once. The threads that share columns meet in shared memory.
#pragma once

#include "assay/kernels/common/group.cuh"
#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

// One thread's rows of a pack of columns, in steps. Only the last step may be short.
template <class Function, int Width>
struct HeldColumns {
  using T = typename Function::Element;
  using Totals = Array<typename Function::Total, Width>;
  static constexpr int rows = held_rows(Width, sizeof(T));
  // Rows are folded in parts, so that a short step skips most of what it lacks.
  static constexpr int part = rows < 8 ? rows : Width > 1 ? 4 : 8;

  const T* in;
  Index in_step;
  Index earlier_steps;
  int last_count;
  Index first_row;
  int row_step;
  Array<Pack<T, Width>, rows> packs;

  template <class Valid>
  ASSAY_DEVICE void load_step(Index step, Valid valid) {
    const T* next = in + step * rows * in_step;
    ASSAY_UNROLL
    for (int row = 0; row < rows; ++row, next += in_step) {
      packs[row] = valid(row) ? load_aligned<Width>(next) : Pack<T, Width>{};
    }
  }

  ASSAY_DEVICE void fold_step(Totals& totals, int count) const {
    const auto fold_part = [&](int first, auto valid) {
      ASSAY_UNROLL
      for (int column = 0; column < Width; ++column) {
        Array<Computed<T>, part> down;
        ASSAY_UNROLL
        for (int row = 0; row < part; ++row) down[row] = widen(packs[first + row][column]);
        totals[column] = typename Function::Statistic{}.fold(totals[column], down, valid, {});
      }
    };
    ASSAY_UNROLL
    for (int first = 0; first < rows; first += part) {
      if (first < count) fold_part(first, FirstValid{count - first});
    }
  }

  ASSAY_DEVICE void write_step(const Array<Function, Width>& functions,
                               const ParametersOf<Function>& parameters, Index step, T* out,
                               Index out_step, int count) const {
    out += step * rows * out_step;
    ASSAY_UNROLL
    for (int row = 0; row < rows; ++row, out += out_step) {
      if (row >= count) break;
      Array<Computed<T>, Width> values = widened(packs[row]);
      ASSAY_UNROLL
      for (int column = 0; column < Width; ++column)
        values[column] = functions[column](values[column]);
      parameters.weigh(
          values, weights_in<T, Width>(parameters, first_row + (step * rows + row) * row_step));
      store_aligned(out, to_pack<T>(values));
    }
  }

  ASSAY_DEVICE void fold(Totals& totals) {
    ASSAY_NO_UNROLL
    for (Index step = 0; step < earlier_steps; ++step) {
      load_step(step, AllValid{});
      fold_step(totals, rows);
    }
    load_last_step();
    fold_step(totals, last_count);
  }

  // For a thread that holds whole columns, of at most `Length` rows. It takes one exponential for
  // each element in place of two, and a missing row counts for nothing as -inf.
  template <int Length>
  ASSAY_DEVICE void replace_columns(T* out, Index out_step) {
    const T* next = in;
    ASSAY_UNROLL
    for (int row = 0; row < Length; ++row, next += in_step) {
      packs[row] = row < last_count ? load_aligned<Width>(next)
                                    : repeated<Width>(convert<T>(Computed<T>{lowest<Computed<T>>}));
    }
    Array<Computed<T>, Width> results[Length];
    ASSAY_UNROLL
    for (int column = 0; column < Width; ++column) {
      OwnRow<Computed<T>, Length> own;
      ASSAY_UNROLL
      for (int row = 0; row < Length; ++row) own.values[row] = widen(packs[row][column]);
      Function::replace_row(own, {});
      ASSAY_UNROLL
      for (int row = 0; row < Length; ++row) results[row][column] = own.values[row];
    }
    ASSAY_UNROLL
    for (int row = 0; row < Length; ++row, out += out_step) {
      if (row < last_count) store_aligned(out, to_pack<T>(results[row]));
    }
  }

  ASSAY_DEVICE void load_last_step() { load_step(earlier_steps, SomeValid{0, last_count}); }

  // From the step that is held back to the first, since the latest is the likeliest to be in cache.
  ASSAY_DEVICE void write(const Array<Function, Width>& functions,
                          const ParametersOf<Function>& parameters, T* out, Index out_step) {
    write_step(functions, parameters, earlier_steps, out, out_step, last_count);
    ASSAY_NO_UNROLL
    for (Index step = earlier_steps - 1; step >= 0; --step) {
      load_step(step, AllValid{});
      write_step(functions, parameters, step, out, out_step, rows);
    }
  }
};

// Gives every thread the totals of all the threads that share its `lane`.
template <class Reducer, class Total, int Width>
ASSAY_DEVICE void share_totals(Array<Total, Width>& totals, int lane, int lanes, int row_lane,
                               int row_lanes) {
  auto* const cells = reinterpret_cast<Total*>(dynamic_shared_memory());
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column) {
    if (row_lane < row_lanes) cells[(row_lane * Width + column) * lanes + lane] = totals[column];
  }
  __syncthreads();
  combine_down(Reducer{}, cells, row_lanes, Width * lanes);
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column) totals[column] = cells[column * lanes + lane];
  __syncthreads();  // the next tile overwrites the cells
}

// With a Width above 1, every pack of the input and the output is aligned.
template <class Function, int Width>
__global__ void __launch_bounds__(max_block_threads,
                                  Width > 1 || sizeof(typename Function::Element) == 8 ? 3 : 4)
    rowwise_columns(const __grid_constant__ RowSource<Function> source,
                    const __grid_constant__ ParametersOf<Function> parameters,
                    const __grid_constant__ ReduceGeometry geometry,
                    const __grid_constant__ RowwiseColumnsGeometry columns) {
  using T = typename Function::Element;
  using Total = typename Function::Total;
  using Held = HeldColumns<Function, Width>;
  const RowwisePass pass = columns.pass;
  const auto lanes = static_cast<int>(columns.packs.tile);
  const NarrowDivision in_block = divide_narrow(thread_index(), columns.lanes);
  const int lane = in_block.remainder;
  const int row_lane = in_block.quotient;
  const auto row_lanes = static_cast<int>(columns.row_lanes.divisor);
  const Index splits = columns.rows.tiles;

  ASSAY_NO_UNROLL
  for (Index turn = blockIdx.x; turn < columns.packs.tiles * splits; turn += gridDim.x) {
    // What the last launch read last is still in cache.
    const Index tile = pass == RowwisePass::write ? columns.packs.tiles * splits - 1 - turn : turn;
    const auto [split, pack_tile] =
        splits == 1 ? Division{0, tile} : divide(tile, columns.pack_tiles);
    const Index pack = pack_tile * lanes + lane;
    const bool exists = pack < columns.packs.extent && row_lane < row_lanes;
    const Index first_column = exists ? pack * Width : 0;
    const Range rows = tile_range(columns.rows, split);
    const Index left = exists ? rows.end - rows.begin - row_lane : 0;
    const auto start =
        advanced(located_quickly(source.operands, geometry.extents, geometry.first_kept,
                                 geometry.extents.rank, first_column),
                 source.operands, 0, rows.begin + (left > 0 ? row_lane : 0));
    const Index later_rows = left > 0 ? divide(left - 1, columns.row_lanes).quotient : 0;
    Held held{source.template address<const T>(0, start[0]),
              row_lanes * source.operands[0].stride[0],
              later_rows / Held::rows,
              left > 0 ? static_cast<int>(later_rows % Held::rows) + 1 : 0,
              rows.begin + row_lane,
              row_lanes,
              {}};
    const auto partial = [&](int column) -> Total* {
      return static_cast<Total*>(geometry.workspace) + (first_column + column) * splits;
    };

    await_previous_launch();
    if constexpr (!TakesWeights<Function> && Width > 1) {
      if (row_lanes == 1 && columns.rows.extent <= Held::rows) {
        // An idle thread would divide by nothing, which takes its warp down a slow path.
        if (!exists) continue;
        with_constant<1, Held::rows / 2>(
            static_cast<int>(columns.rows.extent + 1) / 2, [&](auto pairs) {
              held.template replace_columns<2 * decltype(pairs)::value>(
                  source.template address<T>(1, start[1]), source.operands[1].stride[0]);
            });
        continue;
      }
    }
    typename Held::Totals totals;
    if (pass == RowwisePass::write) {
      held.load_last_step();
      ASSAY_UNROLL
      for (int column = 0; column < Width; ++column) totals[column] = *partial(column);
    } else {
      ASSAY_UNROLL
      for (int column = 0; column < Width; ++column)
        totals[column] = typename Function::Statistic{}.identity();
      held.fold(totals);
      if (row_lanes > 1)
        share_totals<typename Function::Statistic>(totals, lane, lanes, row_lane, row_lanes);
    }
    if (!exists) continue;
    if (pass != RowwisePass::totals) {
      Array<Function, Width> functions;
      ASSAY_UNROLL
      for (int column = 0; column < Width; ++column) {
        functions[column] = Function(totals[column], columns.rows.extent, parameters);
        if (held.first_row == 0)
          functions[column].save(parameters, geometry, first_column + column);
      }
      held.write(functions, parameters, source.template address<T>(1, start[1]),
                 row_lanes * source.operands[1].stride[0]);
    } else if (row_lane == 0) {
      ASSAY_UNROLL
      for (int column = 0; column < Width; ++column) partial(column)[split] = totals[column];
    }
  }
}

}  // namespace assay::detail
