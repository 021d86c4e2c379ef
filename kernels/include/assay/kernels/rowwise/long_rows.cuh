// The row-wise kernel for contiguous rows that each take a block, or a cluster of blocks. A block
// reads its piece of the row once, into shared memory. What does not fit there is read twice, the
// second time soon enough that much of it is still in cache.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/rowwise/strided.cuh"

namespace assay::detail {

// Adds this thread's share of `row` to `total`.
template <class Reducer, class T, class Total>
ASSAY_DEVICE Total fold_staged_piece(const Reducer& reducer, const T* staged, StagedRow row,
                                     Total total) {
  constexpr int width = pack_width<T>;
  const auto values_at = [&](int at) { return widened(load_aligned<width>(staged + at)); };
  const int step = block_threads() * width;
  int at = thread_index() * width + (thread_index() * width < row.begin ? step : 0);
  ASSAY_NO_UNROLL
  for (; at + step + width <= row.end; at += 2 * step) {
    total = reducer.fold(total, joined(values_at(at), values_at(at + step)), AllValid{}, {});
  }
  if (at + width <= row.end) total = reducer.fold(total, values_at(at), AllValid{}, {});
  row.for_each_edge<width>(thread_index(), block_threads(), [&](int edge, SomeValid valid) {
    total = reducer.fold(total, values_at(edge), valid, {});
  });
  return total;
}

// Packs are aligned to the output, and each warp's start on one of its lines.
template <class Function, class T>
ASSAY_DEVICE void write_staged_piece(const Function& function,
                                     const ParametersOf<Function>& parameters, const T* first,
                                     Index column, int count, T* out) {
  constexpr int width = pack_width<T>;
  const int head = (width - misalignment<width>(out)) % width;
  const int body_end = head + ((count - head) & -width);
  const int step = block_threads() * width;
  int at = thread_index() * width - place_in_line(out);
  if (at < 0) at += step;
  const auto write_body = [&]<bool Aligned>(std::bool_constant<Aligned>) {
    const auto results_at = [&](int place) {
      const T* const staged = first + place;
      return applied(function, parameters,
                     Aligned ? load_aligned<width>(staged) : fetch_wide<width>(staged).realigned(),
                     weights_at<T, Aligned>(parameters, column + place));
    };
    // Weights leave no registers for a second pack.
    if constexpr (!TakesWeights<Function>) {
      ASSAY_NO_UNROLL
      for (; at + step < body_end; at += 2 * step) {
        const Pack<T, width> results[] = {results_at(at), results_at(at + step)};
        store_aligned(out + at, results[0]);
        store_aligned(out + at + step, results[1]);
      }
    }
    ASSAY_NO_UNROLL
    for (; at < body_end; at += step) store_aligned(out + at, results_at(at));
  };
  if (misalignment<width>(first + head) == 0 && are_weights_aligned<T>(parameters, column + head)) {
    write_body(std::true_type{});
  } else {
    write_body(std::false_type{});
  }
  const int edge = thread_index() < head ? thread_index() : body_end + thread_index() - head;
  if (edge < count) out[edge] = applied_to_one(function, parameters, first[edge], column + edge);
}

// From the total of each block of a cluster to that of them all.
template <class Function, class Total>
ASSAY_DEVICE Total combine_cluster(const Total& own, int blocks, bool has_more_rows) {
  __shared__ Total published;
  if (thread_index() == 0) published = own;
  meet_cluster();
  const int block = lane_index() % most_cluster_blocks;
  const Total other = block < blocks ? *in_cluster_block(&published, block)
                                     : typename Function::Statistic{}.identity();
  const Total all = Function::combine_lanes(other, most_cluster_blocks);
  finish_reading_cluster(has_more_rows);  // the shuffles have used what was read
  return all;
}

// The last packs of a piece, which are whole and aligned.
template <class T, int Count>
struct HeldPacks {
  static constexpr int width = pack_width<T>;
  Array<Pack<T, width>, Count> packs;

  ASSAY_DEVICE static int place_of(int pack) {
    return (pack * block_threads() + thread_index()) * width;
  }

  ASSAY_DEVICE void request(const T* first) {
    ASSAY_UNROLL
    for (int pack = 0; pack < Count; ++pack)
      packs[pack] = load_aligned<width>(first + place_of(pack));
  }

  template <class Reducer, class Total>
  [[nodiscard]] ASSAY_DEVICE Total fold(const Reducer& reducer, Total total) const {
    ASSAY_UNROLL
    for (int pack = 0; pack < Count; pack += 2) {
      total = reducer.fold(total, joined(widened(packs[pack]), widened(packs[pack + 1])),
                           AllValid{}, {});
    }
    return total;
  }

  template <class Function>
  ASSAY_DEVICE void write(const Function& function, const ParametersOf<Function>& parameters,
                          Index column, T* out) const {
    ASSAY_UNROLL
    for (int pack = 0; pack < Count; ++pack) {
      store_aligned(out + place_of(pack),
                    applied(function, parameters, packs[pack],
                            weights_at<T, true>(parameters, column + place_of(pack))));
    }
  }
};

// Each form has a cap on its registers: 40, 80 and 64.
template <class T, LongRow Form>
inline constexpr int resident_long_threads = Form == LongRow::partly_held ? 768
                                             : Form == LongRow::staged && sizeof(T) < 8
                                                 ? sure_resident_threads
                                                 : 1024;

template <LongRow Form>
inline constexpr int most_long_threads =
    Form == LongRow::partly_held ? max_block_threads : doubled_block_threads;

// The staged part of every piece is a pack long or more.
template <class Function, LongRow Form>
__global__ void __launch_bounds__(most_long_threads<Form>,
                                  resident_long_threads<typename Function::Element, Form> /
                                      most_long_threads<Form>)
    rowwise_long(const __grid_constant__ RowSource<Function> source,
                 const __grid_constant__ ParametersOf<Function> parameters,
                 const __grid_constant__ ReduceGeometry geometry,
                 const __grid_constant__ LongRowwiseGeometry rows) {
  await_previous_launch();
  using T = typename Function::Element;
  const typename Function::Statistic reducer;
  constexpr bool is_held = Form == LongRow::partly_held;
  constexpr bool is_reread = Form == LongRow::partly_reread;
  const auto pieces = static_cast<int>(rows.pieces.divisor);

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < rows.tiles; tile += gridDim.x) {
    const auto [row, piece] = divide(tile, rows.pieces);
    const Range elements = tile_range(rows.elements, piece);
    const auto start =
        advanced(start_of_row(source, geometry, row), source.operands, 0, elements.begin);
    const int count = is_reread
                          ? rows.staged
                          : static_cast<int>(elements.end - elements.begin) -
                                (is_held ? long_held_packs * block_threads() * pack_width<T> : 0);
    const Run<RowSource<Function>> rest{advanced(start, source.operands, 0, count), count,
                                        rows.elements.extent - count, thread_index(),
                                        block_threads()};

    const T* const first = start_staging_range(source.template address<const T>(0, start[0]), count,
                                               source.operands[0]);
    HeldPacks<T, long_held_packs> held{};
    if constexpr (is_held) held.request(source.template address<const T>(0, rest.start[0]));
    read_ahead(source.template address<const T>(0, start[0]),
               is_reread ? count : static_cast<int>(elements.end - elements.begin),
               source.operands[0]);
    auto total = reducer.identity();
    if constexpr (is_held) total = held.fold(reducer, total);
    if constexpr (is_reread) total = fold_contiguous_run(reducer, source, rest, total);
    await_copies();
    __syncthreads();

    const auto* const staged = reinterpret_cast<const T*>(dynamic_shared_memory());
    const auto begin = static_cast<int>(first - staged);
    total = Function::combine_lanes(
        fold_staged_piece(reducer, staged, {begin, begin + count}, total), block_threads());
    if (!is_reread && pieces > 1)
      total = combine_cluster<Function>(total, pieces, tile + gridDim.x < rows.tiles);

    const Function function(total, rows.elements.extent, parameters);
    if (thread_index() == 0 && piece == 0) function.save(parameters, geometry, row);
    if constexpr (is_reread) write_run(source, rest, true, function, parameters);
    if constexpr (is_held) {
      held.write(function, parameters, elements.begin + count,
                 source.template address<T>(1, rest.start[1]));
    }
    write_staged_piece(function, parameters, first, elements.begin, count,
                       source.template address<T>(1, start[1]));
    if (!is_reread && pieces > 1) await_cluster_readers();
    __syncthreads();  // the next row overwrites this one
  }
}

}  // namespace assay::detail
