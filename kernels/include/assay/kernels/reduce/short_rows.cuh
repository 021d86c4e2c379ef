// The reduction for a dense matrix whose rows are a few packs or less. A block reads many rows as
// one contiguous range into shared memory, and each thread then folds whole rows.
#pragma once

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/functors/reducers.cuh"
#include "assay/kernels/reduce/deliver.cuh"

namespace assay::detail {

template <int Count, class Reducer, class Source, class T, class Accumulator>
ASSAY_DEVICE Accumulator fold_elements(const Reducer& reducer, const Source& source, const T* row,
                                       int first, const Accumulator& total) {
  Array<typename Source::Value, Count> values;
  ASSAY_UNROLL
  for (int element = 0; element < Count; ++element)
    values[element] = source.function(row[first + element]);
  return fold(reducer, total, values, AllValid{}, {first, 1});
}

// In rising order a tie needs no look at the indices.
template <PicksOneElement Reducer, class Source, class T>
ASSAY_DEVICE typename Reducer::Accumulator pick_in_order(const Source& source, const T* row,
                                                         int length) {
  using Value = decltype(Reducer::Accumulator::value);
  Value best{source.function(row[0])};
  int place = 0;
  ASSAY_UNROLL_FOUR
  for (int element = 1; element < length; ++element) {
    const Value value{source.function(row[element])};
    if (!Reducer::beats(value, best)) continue;
    best = value;
    place = element;
  }
  return {best, place};
}

// The row has four elements or more.
template <class Reducer, class Source, class T>
ASSAY_DEVICE typename Reducer::Accumulator fold_staged_row(const Reducer& reducer,
                                                           const Source& source, const T* row,
                                                           const ShortRowsGeometry& rows) {
  auto total = reducer.identity();
  if (rows.whole_packs) {
    constexpr int width = pack_width<T>;
    // Neighbouring threads start at different packs, which spreads them over the banks.
    int first = thread_index() * width & ((rows.length & -rows.length) - 1);
    ASSAY_NO_UNROLL
    for (int left = rows.length; left > 0; left -= width) {
      const typename Source::template Windows<width> window{
          {aligned_window(load_aligned<width>(row + first, false))}};
      total = fold(reducer, total, source.values(window), AllValid{}, {first, 1});
      first = first + width == rows.length ? 0 : first + width;
    }
    return total;
  }
  if constexpr (PicksOneElement<Reducer>) {
    return pick_in_order<Reducer>(source, row, rows.length);
  } else {
    constexpr int batch = 4;
    int first = rows.length % batch;
    if (first == 1) total = fold_elements<1>(reducer, source, row, 0, total);
    if (first == 2) total = fold_elements<2>(reducer, source, row, 0, total);
    if (first == 3) total = fold_elements<3>(reducer, source, row, 0, total);
    total = fold_elements<batch>(reducer, source, row, first, total);
    ASSAY_NO_UNROLL
    for (first += batch; first < rows.length; first += batch) {
      total = fold_elements<batch>(reducer, source, row, first, total);
    }
    return total;
  }
}

template <class Reducer, class Source>
__global__ void __launch_bounds__(max_block_threads)
    reduce_short_rows(const __grid_constant__ Reducer reducer,
                      const __grid_constant__ Source source,
                      const __grid_constant__ ReduceGeometry geometry,
                      const __grid_constant__ ShortRowsGeometry rows) {
  await_previous_launch();
  static_assert(Source::input_count == 1);
  const Operand& output = source.operands[Source::output];
  source.for_each_input([&](int input, const auto* origin) {
    ASSAY_NO_UNROLL
    for (Index tile = blockIdx.x; tile < rows.rows.tiles; tile += gridDim.x) {
      const Range range = tile_range(rows.rows, tile);
      const auto count = static_cast<int>(range.end - range.begin);
      const auto* staged = stage_range(origin + range.begin * rows.length, count * rows.length,
                                       source.operands[input]);
      __syncthreads();
      const auto for_each_row = [&](auto fold_row) {
        Index offset = (range.begin + thread_index()) * output.stride[1];
        ASSAY_NO_UNROLL
        for (int row = thread_index(); row < count; row += block_threads()) {
          write_result(reducer, geometry, output, offset, fold_row(staged + row * rows.length));
          offset += block_threads() * output.stride[1];
        }
      };
      // A loop over so few elements would cost more than their bytes do.
      const auto lifted = [&](const auto* row, int element) {
        return reducer.lift(source.function(row[element]), element);
      };
      if (rows.length == 1) {
        for_each_row([&](const auto* row) { return lifted(row, 0); });
      } else if (rows.length <= 3) {
        for_each_row([&](const auto* row) {
          if constexpr (JoinsAtACost<Reducer>) {
            return rows.length == 2 ? fold_elements<2>(reducer, source, row, 0, reducer.identity())
                                    : fold_elements<3>(reducer, source, row, 0, reducer.identity());
          } else {
            const auto pair = reducer.combine(lifted(row, 0), lifted(row, 1));
            return rows.length == 2 ? pair : reducer.combine(pair, lifted(row, 2));
          }
        });
      } else {
        for_each_row([&](const auto* row) { return fold_staged_row(reducer, source, row, rows); });
      }
      __syncthreads();  // the next tile overwrites this one
    }
  });
}

}  // namespace assay::detail
