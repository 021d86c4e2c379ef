// The reduction for short rows, or the columns of small matrices, that lie close together. A block
// reads many as one contiguous range into shared memory, and each thread then folds whole ones.
#pragma once

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/reduce/deliver.cuh"
#include "assay/kernels/reduce/walk_rows.cuh"

namespace assay::detail {

template <int Count, class Source, class T>
ASSAY_DEVICE Array<typename Source::Value, Count> values_from(const Source& source,
                                                              const T* first) {
  Array<typename Source::Value, Count> values;
  ASSAY_UNROLL
  for (int element = 0; element < Count; ++element)
    values[element] = source.function(first[element]);
  return values;
}

// A loop over so few elements would cost more than their bytes do.
inline constexpr int longest_unrolled_row = 7;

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

// The row is longer than those.
template <class Reducer, class Source, class T>
ASSAY_DEVICE typename Reducer::Accumulator fold_staged_row(const Reducer& reducer,
                                                           const Source& source, const T* row,
                                                           const ShortRowsGeometry& rows) {
  RowTotal<Reducer> total{reducer};
  if (rows.aligned) {
    constexpr int width = pack_width<T>;
    const auto add_pack = [&](int first, auto valid, int count) {
      const typename Source::template Windows<width> window{
          {aligned_window(load_aligned<width>(row + first))}};
      total.add(source.values(window, valid), {first, 1}, valid, count);
    };
    const int body = rows.length & -width;
    // Neighbouring threads start at different packs, which spreads them over the banks.
    int first = thread_index() * width & rows.rotation_mask;
    const auto next_pack = [&] {
      const int taken = first;
      first = first + width == body ? 0 : first + width;
      return taken;
    };
    int left = body;
    if constexpr (JoinsAtACost<Reducer> && width < 8) {
      ASSAY_NO_UNROLL
      for (; left >= 8; left -= 8) {
        Array<typename Source::Value, 8> values;
        ASSAY_UNROLL
        for (int at = 0; at < 8; at += width) {
          const auto pack = load_aligned<width>(row + next_pack());
          ASSAY_UNROLL
          for (int element = 0; element < width; ++element)
            values[at + element] = source.function(pack[element]);
        }
        total.add(values, {});
      }
    }
    ASSAY_NO_UNROLL
    for (; left > 0; left -= width) add_pack(next_pack(), AllValid{}, width);
    if (body < rows.length) add_pack(body, FirstValid{rows.length - body}, rows.length - body);
    return total.close();
  }
  if constexpr (PicksOneElement<Reducer>) {
    return pick_in_order<Reducer>(source, row, rows.length);
  } else {
    constexpr int batch = 4;
    total.add(values_from<2 * batch>(source, row), {0, 1});
    int first = 2 * batch;
    ASSAY_NO_UNROLL
    for (; first + 2 * batch <= rows.length; first += 2 * batch)
      total.add(values_from<2 * batch>(source, row + first), {first, 1});
    if (((rows.length - first) & batch) != 0) {
      total.add(values_from<batch>(source, row + first), {first, 1});
      first += batch;
    }
    if (rows.length - first == 1) total.add(values_from<1>(source, row + first), {first, 1});
    if (rows.length - first == 2) total.add(values_from<2>(source, row + first), {first, 1});
    if (rows.length - first == 3) total.add(values_from<3>(source, row + first), {first, 1});
    return total.close();
  }
}

template <class Reducer, class Source, class T>
ASSAY_DEVICE typename Reducer::Accumulator fold_staged_column(const Reducer& reducer,
                                                              const Source& source, const T* next,
                                                              int length) {
  const auto step = static_cast<int>(source.operands[0].stride[0]);
  return fold_rows<1, 2 * element_rows_per_step, false>(
      reducer, length, {0, 1}, [&]<int Rows>(std::integral_constant<int, Rows>, int /*turn*/) {
        Array<T, Rows> elements;
        ASSAY_UNROLL
        for (int row = 0; row < Rows; ++row, next += step) elements[row] = *next;
        return
            [&source, elements](int row, int /*output*/) { return source.function(elements[row]); };
      })[0];
}

// Of `count` staged rows, whose outputs start at `first`.
template <class Reducer, class Source, class T>
ASSAY_DEVICE void write_rows(const Reducer& reducer, const Source& source,
                             const ReduceGeometry& geometry, const ShortRowsGeometry& rows,
                             const T* staged, int count, Index first) {
  const Operand& output = source.operands[Source::output];
  const auto for_each_row = [&](auto fold_row) {
    Index offset = first + thread_index() * output.stride[1];
    ASSAY_NO_UNROLL
    for (int row = thread_index(); row < count; row += block_threads()) {
      write_result(reducer, geometry, output, offset, fold_row(staged + row * rows.pitch));
      offset += block_threads() * output.stride[1];
    }
  };
  if (rows.length > longest_unrolled_row) {
    for_each_row([&](const T* row) { return fold_staged_row(reducer, source, row, rows); });
    return;
  }
  with_constant<1, longest_unrolled_row>(rows.length, [&](auto length) {
    for_each_row([&](const T* row) {
      return total_of(reducer, values_from<decltype(length)::value>(source, row));
    });
  });
}

// The same for matrices.
template <class Reducer, class Source, class T>
ASSAY_DEVICE void write_columns(const Reducer& reducer, const Source& source,
                                const ReduceGeometry& geometry, const ShortRowsGeometry& rows,
                                const T* staged, int count, Index first) {
  const Operand& output = source.operands[Source::output];
  ASSAY_NO_UNROLL
  for (int each = thread_index(); each < count * static_cast<int>(rows.width.divisor);
       each += block_threads()) {
    const auto [matrix, column] = divide_narrow(each, rows.width);
    const Index offset = stepped(stepped(first, matrix, static_cast<int>(output.stride[2])), column,
                                 static_cast<int>(output.stride[1]));
    write_result(
        reducer, geometry, output, offset,
        fold_staged_column(reducer, source, staged + matrix * rows.pitch + column, rows.length));
  }
}

template <class Reducer, class Source, bool AreMatrices>
__global__ void __launch_bounds__(max_block_threads)
    reduce_short_rows(const __grid_constant__ Reducer reducer,
                      const __grid_constant__ Source source,
                      const __grid_constant__ ReduceGeometry geometry,
                      const __grid_constant__ ShortRowsGeometry rows) {
  static_assert(Source::input_count == 1);
  const Operand& output = source.operands[Source::output];
  source.for_each_input([&](int input, const auto* origin) {
    ASSAY_NO_UNROLL
    for (Index tile = blockIdx.x; tile < rows.tiles; tile += gridDim.x) {
      // Planes vary fastest: where their results interleave, the cache then joins the writes.
      const Division place =
          rows.planes.divisor == 1 ? Division{tile, 0} : divide(tile, rows.planes);
      const Range range = tile_range(rows.rows, place.quotient);
      const auto count = static_cast<int>(range.end - range.begin);
      const auto corner = located(typename Source::Place{}, source.operands, geometry.extents,
                                  AreMatrices ? 3 : 2, geometry.extents.rank, place.remainder);
      await_previous_launch();
      const auto* staged =
          stage_range(origin + corner[input] + range.begin * rows.pitch,
                      (count - 1) * rows.pitch + rows.span, source.operands[input]);
      __syncthreads();
      if constexpr (AreMatrices) {
        write_columns(reducer, source, geometry, rows, staged, count,
                      corner[Source::output] + range.begin * output.stride[2]);
      } else {
        write_rows(reducer, source, geometry, rows, staged, count,
                   corner[Source::output] + range.begin * output.stride[1]);
      }
      __syncthreads();  // the next tile overwrites this one
    }
  });
}

}  // namespace assay::detail
