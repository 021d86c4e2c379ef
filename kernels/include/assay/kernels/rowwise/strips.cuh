// The kernel for softmax down the long columns of a large input, at any alignment. A block, or a
// cluster of them, reads a strip of columns once, into shared memory. Where no cluster holds one,
// earlier launches have made each column's functor.
#pragma once

#include "assay/kernels/rowwise/strip_places.cuh"

namespace assay::detail {

inline constexpr int totals_in_a_batch = 8;

// Of `total_at(0)` up to `count`. A batch agrees on its peak first, and so is rescaled once.
template <class Statistic, class TotalAt>
ASSAY_DEVICE auto total_of_parts(int count, TotalAt total_at) {
  auto total = Statistic{}.identity();
  ASSAY_NO_UNROLL
  for (int first = 0; first < count; first += totals_in_a_batch) {
    Array<decltype(total), totals_in_a_batch> parts;
    auto peak = total.peak;
    ASSAY_UNROLL
    for (int each = 0; each < totals_in_a_batch; ++each) {
      parts[each] = first + each < count ? total_at(first + each) : Statistic{}.identity();
      peak = reducers::HigherPeak{}(peak, parts[each].peak);
    }
    total = {peak, Statistic::rescaled(total, peak)};
    ASSAY_UNROLL
    for (const auto& part : parts.items) total.sum += Statistic::rescaled(part, peak);
  }
  return total;
}

// Combines the rows of a shared matrix into its first. Each of those cells is left by the thread
// that a loop over the columns gives it to.
template <class Statistic, class Total>
ASSAY_DEVICE void total_columns(Total* cells, int rows, int columns) {
  ASSAY_NO_UNROLL
  do {
    __syncthreads();
    const int kept = rows <= 2 * totals_in_a_batch ? 1 : (rows - 1) / totals_in_a_batch + 1;
    const int step = kept * columns;
    ASSAY_NO_UNROLL
    for (int cell = thread_index(); cell < step; cell += block_threads()) {
      int count = rows;
      if (kept > 1) count = (rows * columns - cell - 1) / step + 1;
      cells[cell] =
          total_of_parts<Statistic>(count, [&](int part) { return cells[cell + part * step]; });
    }
    rows = kept;
  } while (rows > 1);
}

// Every thread of the cluster must call it. The functors are in the order of places_in_step().
template <class Function>
ASSAY_DEVICE const Function* make_functors(const StripShare<Function>& share,
                                           const StripsRowwiseGeometry& strips,
                                           const StripPlace& place, bool has_more_tiles) {
  using Statistic = typename Function::Statistic;
  constexpr int width = StripShare<Function>::width;
  const auto columns = static_cast<int>(strips.step_columns.divisor);
  const auto rows = static_cast<int>(strips.step_rows.divisor);
  const auto blocks = static_cast<int>(strips.pieces.divisor);
  auto* const cells =
      reinterpret_cast<typename Function::Total*>(dynamic_shared_memory() + strips.cells_offset);
  auto* const functors = reinterpret_cast<Function*>(cells + rows * columns);
  if (place.row_lane < strips.row_lanes) {
    const auto totals = share.totals();
    const Array<int, width> places = places_in_step<width>(strips, place);
    ASSAY_UNROLL
    for (int index = 0; index < width; ++index)
      cells[place.row_lane * columns + places[index]] = totals[index];
  }
  total_columns<Statistic>(cells, rows, columns);
  if (blocks > 1) meet_cluster();
  ASSAY_NO_UNROLL
  for (int column = thread_index(); column < columns; column += block_threads()) {
    const auto in_block = [&](int block) { return *in_cluster_block(cells + column, block); };
    functors[column] =
        Function(blocks > 1 ? total_of_parts<Statistic>(blocks, in_block) : cells[column], 0, {});
  }
  if (blocks > 1) finish_reading_cluster(has_more_tiles);  // the functors have used what was read
  __syncthreads();
  return functors;
}

template <class Function>
__global__ void __launch_bounds__(most_strip_threads, 2)
    rowwise_strips(const __grid_constant__ RowSource<Function> source,
                   const __grid_constant__ StripsRowwiseGeometry strips) {
  using T = typename Function::Element;
  constexpr int width = pack_width<T>;
  const auto [row_lane, lane] = divide_narrow(thread_index(), strips.lanes);
  const auto step_rows = static_cast<int>(strips.step_rows.divisor);
  const auto stride_of = [&](int operand) {
    return wide_multiply_add(step_rows, static_cast<int>(source.operands[operand].stride[0]), 0);
  };
  ASSAY_NO_UNROLL
  for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(strips.tiles); tile += gridDim.x) {
    if (tile != blockIdx.x) __syncthreads();  // this tile overwrites the last
    const auto [whole_strip, piece] = divide_narrow(static_cast<int>(tile), strips.pieces);
    const auto [matrix, strip] = divide_narrow(whole_strip, strips.strips);
    const int first_row = piece * strips.steps * step_rows + row_lane;
    const auto start =
        advanced(located_narrow(source.operands, strips.extents, strips.first_matrix_axis,
                                strips.extents.rank, matrix),
                 source.operands, 0, first_row);
    const T* const in = source.template address<const T>(0, start[0]);
    T* const out = source.template address<T>(1, start[1]);
    const int in_step = lane * width - (place_in_line(out) & (strips.alignment - 1));
    const StripPlace place{first_row, row_lane,
                           strip * strips.strip_columns - strips.halo_lanes * width + in_step,
                           in_step};
    const StripShare<Function> share = share_of<Function>(strips, place);

    await_previous_launch();
    if (share.count > 0) {
      const int first = strips.locates_packs
                            ? gathered_offsets<1>(source.operands, strips, place.column)[0]
                            : place.column;
      share.stage(strips.input, in, first, stride_of(0), source.operands[0],
                  [&] { return gathered_offsets<width>(source.operands, strips, place.column); });
    }
    const Function* const functors =
        strips.is_given_functors
            ? static_cast<const Function*>(strips.functors) + Index{matrix} * strips.columns
            : make_functors(share, strips, place,
                            tile + gridDim.x < static_cast<unsigned>(strips.tiles));
    if (share.count > 0 && lane >= strips.halo_lanes &&
        lane < static_cast<int>(strips.lanes.divisor) - strips.halo_lanes) {
      const Array<int, width> places = functor_places<width>(strips, place);
      Array<Function, width> functions;
      ASSAY_UNROLL
      for (int index = 0; index < width; ++index) functions[index] = functors[places[index]];
      share.write(functions, out + place.column, stride_of(1));
    }
    if (!strips.is_given_functors && strips.pieces.divisor > 1) await_cluster_readers();
  }
}

}  // namespace assay::detail
