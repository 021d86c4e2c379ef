// The reduction for a dense matrix whose rows are a few packs or less. A block reads many rows as
// one contiguous range into shared memory, and each thread then folds whole rows.
#pragma once

#include "assay/kernels/deliver.cuh"
#include "assay/kernels/reducers.cuh"
#include "assay/kernels/source.cuh"
#include "assay/kernels/stage.cuh"

namespace assay::detail {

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
  constexpr int batch = 4;
  ASSAY_NO_UNROLL
  for (int first = 0; first < rows.length; first += batch) {
    const SomeValid valid{0, rows.length - first};
    Array<typename Source::Value, batch> values{};
    ASSAY_UNROLL
    for (int element = 0; element < batch; ++element) {
      if (valid(element)) values[element] = source.function(row[first + element]);
    }
    total = fold(reducer, total, values, valid, {first, 1});
  }
  return total;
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
          const auto pair = reducer.combine(lifted(row, 0), lifted(row, 1));
          return rows.length == 2 ? pair : reducer.combine(pair, lifted(row, 2));
        });
      } else {
        for_each_row([&](const auto* row) { return fold_staged_row(reducer, source, row, rows); });
      }
      __syncthreads();  // the next tile overwrites this one
    }
  });
}

}  // namespace assay::detail
