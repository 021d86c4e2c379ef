// The row-wise kernel for a dense matrix with several rows to a block, which reads them once into
// shared memory. Groups of lanes find each row's total; the block then writes the tile as one
// contiguous range.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/rowwise/weighed_columns.cuh"

namespace assay::detail {

// The row is elements [begin, end) of `staged`, which starts on a pack boundary, and is at least a
// pack long.
template <class Function, class T>
ASSAY_DEVICE typename Function::Total fold_staged_run(const T* staged, int begin, int end, int lane,
                                                      int lanes) {
  constexpr int width = pack_width<T>;
  const typename Function::Statistic reducer;
  const int body_begin = (begin + width - 1) & -width;
  const int body_end = end & -width;
  const int body = body_end - body_begin;
  auto total = reducer.identity();
  const auto fold_body = [&](auto place_of) {
    const auto values_at = [&](int at) {
      return widened(load_aligned<width>(staged + body_begin + place_of(at)));
    };
    int at = lane * width;
    ASSAY_NO_UNROLL
    for (; at + lanes * width < body; at += 2 * lanes * width) {
      total =
          reducer.fold(total, joined(values_at(at), values_at(at + lanes * width)), AllValid{}, {});
    }
    if (at < body) total = reducer.fold(total, values_at(at), AllValid{}, {});
  };
  // Eight packs cover the banks. Rows of fewer lanes start at different packs, to spread over them.
  if (lanes >= 8 || body < 8 * width) {
    fold_body([](int at) { return at; });
  } else {
    const int rotation = ((thread_index() - lane) * width - body_begin) & (7 * width);
    fold_body([&](int at) { return at + rotation - (at + rotation >= body ? body : 0); });
  }
  if (lanes < 2 * width) {
    StagedRow{begin, end}.for_each_edge<width>(lane, lanes, [&](int edge, SomeValid valid) {
      total = reducer.fold(total, widened(load_aligned<width>(staged + edge)), valid, {});
    });
  } else if (const int edge = begin + lane + (begin + lane < body_begin ? 0 : body); edge < end) {
    // A third of the instructions of a masked pack.
    total = reducer.fold(total, widened(Pack<T, 1>{staged[edge]}), AllValid{}, {});
  }
  return total;
}

// Writes the whole packs of [begin, end) to the same places of `out`. Those across two rows must
// already hold their results.
template <class Function, class T>
ASSAY_DEVICE void write_whole_packs(const T* staged, int begin, int end, int length,
                                    const Function* functions,
                                    const ParametersOf<Function>& parameters, T* out) {
  constexpr int width = pack_width<T>;
  const int pack_step = block_threads() * width;
  const int rows_per_step = pack_step / length;
  int at = ((begin + width - 1) & -width) + thread_index() * width;
  int row = (at - begin) / length;
  int column = at - begin - row * length;
  ASSAY_NO_UNROLL
  for (; at + width <= end; at += pack_step) {
    Pack<T, width> pack = load_aligned<width>(staged + at);
    if (column + width <= length)
      pack = applied(functions[row], parameters, pack, weights_at<T>(parameters, column));
    store_aligned(out + at, pack);
    row += rows_per_step;
    column += pack_step - rows_per_step * length;
    if (column >= length) {
      column -= length;
      ++row;
    }
  }
}

// Replaces each pack across two rows with its results, and writes the tile's head and tail. Rows
// are at least a pack long, so no pack has parts of three.
template <class Function, class T>
ASSAY_DEVICE void apply_across_rows(T* staged, int begin, int rows, int length,
                                    const Function* functions,
                                    const ParametersOf<Function>& parameters, T* out) {
  constexpr int width = pack_width<T>;
  ASSAY_NO_UNROLL
  for (int row = thread_index(); row <= rows; row += block_threads()) {
    const int at = (begin + row * length) & -width;
    const int boundary = begin + row * length - at;
    if (boundary == 0) continue;
    const Pack<T, width> pack = load_aligned<width>(staged + at);
    const Function earlier = functions[row > 0 ? row - 1 : 0];
    const Function later = functions[smaller(row, rows - 1)];
    Array<Computed<T>, width> values;
    ASSAY_UNROLL
    for (int index = 0; index < width; ++index) {
      values[index] = Function(index < boundary ? earlier : later)(widen(pack[index]));
    }
    const auto weights = parameters.template weights<width>([&](const Operand& along_row) {
      Pack<T, width> wrapped{};
      ASSAY_UNROLL
      for (int index = 0; index < width; ++index) {
        const int column = index - boundary;
        wrapped.set(index, in_column<T>(along_row, column < 0 ? column + length : column));
      }
      return wrapped;
    });
    parameters.weigh(values, weights);
    const Pack<T, width> results = to_pack<T>(values);
    if (row > 0 && row < rows) {
      store_to_shared(staged + at, results);
    } else {
      store_some(out + at, results, row == 0 ? SomeValid{boundary, width} : SomeValid{0, boundary});
    }
  }
}

// The input and the output are equally far from a pack boundary.
template <class Function>
__global__ void __launch_bounds__(max_block_threads, sure_resident_threads / max_block_threads)
    rowwise_staged(const __grid_constant__ RowSource<Function> source,
                   const __grid_constant__ ParametersOf<Function> parameters,
                   const __grid_constant__ ReduceGeometry whole,
                   const __grid_constant__ StagedRowwiseGeometry geometry) {
  await_previous_launch();
  using T = typename Function::Element;
  const typename Function::Statistic reducer;
  const int length = geometry.length;
  const int lanes = 1 << geometry.lanes_log2;
  const int lane = thread_index() & (lanes - 1);
  T* const staged = reinterpret_cast<T*>(dynamic_shared_memory());
  auto* const functions =
      reinterpret_cast<Function*>(dynamic_shared_memory() + geometry.statistics_offset);

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < geometry.rows.tiles; tile += gridDim.x) {
    const Range rows = tile_range(geometry.rows, tile);
    const auto count = static_cast<int>(rows.end - rows.begin);
    const Index first = rows.begin * length;
    const T* const in = source.template address<const T>(0, first);
    const auto begin =
        static_cast<int>(start_staging_range(in, count * length, source.operands[0]) - staged);
    read_ahead(in, count * length, source.operands[0]);
    await_copies();
    __syncthreads();
    ASSAY_NO_UNROLL
    for (int first_row = 0; first_row < count;
         first_row += block_threads() >> geometry.lanes_log2) {
      const int row = first_row + (thread_index() >> geometry.lanes_log2);
      auto total = reducer.identity();
      if (row < count) {
        total = fold_staged_run<Function>(staged, begin + row * length, begin + (row + 1) * length,
                                          lane, lanes);
      }
      total = Function::combine_lanes(total, lanes);
      if (row >= count || lane != 0) continue;
      const Function function(total, length, parameters);
      functions[row] = function;
      function.save(parameters, whole, rows.begin + row);
    }
    __syncthreads();
    T* const out = source.template address<T>(1, first);
    if (!TakesWeights<Function> || !geometry.goes_down) {
      apply_across_rows(staged, begin, count, length, functions, parameters, out - begin);
      __syncthreads();
      write_whole_packs(staged, begin, begin + count * length, length, functions, parameters,
                        out - begin);
    } else if constexpr (TakesWeights<Function>) {
      replace_down_columns(staged + begin, count, geometry, functions, parameters);
      meet_for_bulk_store();
      write_long_range(out, staged + begin, count * length);
    }
    __syncthreads();  // the next tile overwrites this one
  }
}

}  // namespace assay::detail
