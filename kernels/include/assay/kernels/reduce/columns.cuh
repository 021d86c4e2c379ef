// The reduction for tall inputs that are contiguous along a kept axis. A thread walks down a pack
// of adjacent columns; the threads that share columns meet in shared memory.
#pragma once

#include "assay/kernels/reduce/deliver.cuh"
#include "assay/kernels/reduce/walk_columns.cuh"

namespace assay::detail {

// A thread holds a total for each column of its pack; these limits keep them in registers.
template <class Reducer, class Source>
inline constexpr int column_width = std::min({Source::template width<>, 8,
                                              sizeof(typename Reducer::Accumulator) <= 20   ? 8
                                              : sizeof(typename Reducer::Accumulator) <= 40 ? 2
                                                                                            : 1});

template <class Reducer, class Source>
inline constexpr std::size_t column_chain_bytes =
    sizeof(Chain<Reducer>) * column_width<Reducer, Source>;

// Caps the registers at 80 where that is enough: more resident threads keep more loads in flight.
// An exponential in f64 takes too long for that.
template <class Reducer, class Source>
inline constexpr bool has_light_columns =
    Source::input_count == 1 && column_chain_bytes<Reducer, Source> <= 32 &&
    !(JoinsAtACost<Reducer> && sizeof(typename Source::Value) == 8);

template <class Reducer, class Source>
inline constexpr int resident_column_threads = has_light_columns<Reducer, Source> ? 768 : 512;

// With 128 registers, a second step of loads may fit.
template <class Reducer, class Source>
inline constexpr bool columns_run_ahead =
    Source::takes_any_element && !has_light_columns<Reducer, Source> &&
    column_chain_bytes<Reducer, Source> <= 64;

// The totals of a tile in shared memory, with a row for each row lane. In a row, the same column of
// every pack lies together, so that neighbouring threads write neighbouring cells.
template <class Accumulator, int Width>
struct TileTotals {
  Accumulator* cells;
  int packs;

  [[nodiscard]] ASSAY_DEVICE Accumulator& in_pack(int row, int pack, int column) const {
    return cells[(row * Width + column) * packs + pack];
  }
  [[nodiscard]] ASSAY_DEVICE Accumulator& at(int row, unsigned column) const {
    return in_pack(row, static_cast<int>(column / Width), static_cast<int>(column % Width));
  }
};

// The rows of a matrix before the first that starts on a pack boundary, where folding begins.
template <int Width, class Source>
ASSAY_DEVICE int head_rows(const Source& source, const ColumnsGeometry& columns,
                           const typename Source::Place& corner) {
  int skipped = 0;
  source.for_each_input([&](int input, const auto* origin) {
    skipped = misalignment<Width>(origin + corner[input]);
  });
  // In units of Width / fold a row's length is odd, and so its own inverse modulo 8.
  static_assert(Width <= 8);
  return -(skipped * columns.fold / Width) * columns.folded_packs & (columns.fold - 1);
}

// A column of a narrow matrix lies several times in a folded row.
template <class Reducer, class Accumulator, int Width>
ASSAY_DEVICE Accumulator unfolded(const Reducer& reducer, const ColumnsGeometry& columns,
                                  const TileTotals<Accumulator, Width>& totals, int cell) {
  Accumulator total = totals.at(0, cell);
  ASSAY_NO_UNROLL
  for (int row = 1; row < columns.fold; ++row)
    total =
        reducer.combine(total, totals.at(0, row * static_cast<int>(columns.width.divisor) + cell));
  return total;
}

// Adds the rows of an output that lie before the folded ones, and after them.
template <int Width, class Reducer, class Source, class Accumulator>
ASSAY_DEVICE Accumulator with_loose_rows(const Reducer& reducer, const Source& source,
                                         const ReduceGeometry& geometry,
                                         const ColumnsGeometry& columns, int output,
                                         Accumulator total) {
  const auto [matrix, column] = divide_narrow(output, columns.width);
  const auto corner = located_narrow(source.operands, geometry.extents, geometry.first_kept + 1,
                                     geometry.extents.rank, matrix);
  const auto top = advanced(corner, source.operands, geometry.first_kept, column);
  const int head = head_rows<Width>(source, columns, corner);
  const auto rows = static_cast<int>(geometry.reduced_count);
  const int tail = (rows - head) & (columns.fold - 1);
  ASSAY_NO_UNROLL
  for (int end = 0; end < 2; ++end) {
    const int count = end == 0 ? head : tail;
    const int first = end == 0 ? 0 : rows - tail;
    if (count == 0) continue;
    Array<typename Source::Value, Width> values;
    ASSAY_UNROLL
    for (int row = 0; row < Width; ++row)
      values[row] =
          source.value_at(advanced(top, source.operands, 0, first + smaller(row, count - 1)));
    total = fold(reducer, total, values, FirstValid{count}, {first, 1});
  }
  return total;
}

// The extents are narrow, and the tiles and the strips are counted in ints.
template <class Reducer, class Source>
__global__ void __launch_bounds__(resident_column_threads<Reducer, Source>, 1)
    reduce_columns(const __grid_constant__ Reducer reducer, const __grid_constant__ Source source,
                   const __grid_constant__ ReduceGeometry geometry,
                   const __grid_constant__ ColumnsGeometry columns) {
  using Accumulator = typename Reducer::Accumulator;
  constexpr int width = column_width<Reducer, Source>;
  const Operand& output = source.operands[Source::output];
  const int column_axis = geometry.first_kept;
  const auto matrix_width = static_cast<int>(columns.width.divisor);
  const auto strip_width = static_cast<int>(columns.strip_width.divisor);
  const auto row_lanes = static_cast<int>(columns.row_lanes.divisor);
  const auto tile_strips = static_cast<int>(columns.strips.tile);
  const auto strips = static_cast<int>(columns.strips.extent);
  auto* const targets = reinterpret_cast<ColumnTarget*>(dynamic_shared_memory());
  const TileTotals<Accumulator, width> totals{reinterpret_cast<Accumulator*>(targets + tile_strips),
                                              tile_strips * strip_width / width};

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < columns.strips.tiles * columns.rows.tiles;
       tile += gridDim.x) {
    // Find this thread's strip.
    const auto [row_lane, lane] = divide_narrow(thread_index(), columns.lanes);
    const auto [strip_in_tile, lane_in_strip] = divide_narrow(lane, columns.strip_lanes);
    const auto [split, strip_tile] = divide_narrow(static_cast<int>(tile), columns.strip_tiles);
    const int strip = strip_tile * tile_strips + strip_in_tile;
    const auto [matrix, strip_in_row] =
        divide_narrow(smaller(strip, strips - 1), columns.strips_per_row);
    const int left = strip_in_row * strip_width;
    const int own_columns =
        strip < strips ? smaller(matrix_width * columns.fold - left, strip_width) : 0;
    const auto corner = located_narrow(source.operands, geometry.extents, column_axis + 1,
                                       geometry.extents.rank, matrix);
    if (row_lane == 0 && lane_in_strip == 0) {
      targets[strip_in_tile] = {wide_multiply_add(matrix, matrix_width, left),
                                corner[Source::output] + left * output.stride[column_axis],
                                own_columns};
    }

    // Walk down its pack of the strip.
    const int head = head_rows<width>(source, columns, corner);
    Range rows = tile_range(columns.rows, split);
    if (head > columns.leftover_rows) rows.end = smaller(rows.end, columns.rows.extent - 1);
    const Index first_row = rows.begin + row_lane;
    int first = lane_in_strip * width;
    auto start = advanced(corner, source.operands, 0, head);
    source.for_each_input([&](int input, const auto* origin) {
      if (!columns.aligned)
        first -= misalignment<width>(origin + corner[input] + left +
                                     first_row * source.operands[input].stride[0]);
      start[input] += left + first;
    });
    const int turns =
        divide_narrow(static_cast<int>(rows.end - first_row) + row_lanes - 1, columns.row_lanes)
            .quotient;
    const ColumnWalk<Source, width> walk{source,
                                         geometry,
                                         columns,
                                         start,
                                         first_row,
                                         turns,
                                         head * matrix_width + left + first,
                                         {-first, own_columns - first}};
    Chains<Reducer, width> chains(reducer);
    await_previous_launch();
    if (row_lane < row_lanes && own_columns > 0 && first < own_columns && first_row < rows.end)
      walk.template fold<columns_run_ahead<Reducer, Source>>(reducer, chains);

    // Combine the threads that share columns.
    const auto own = chains.totals(reducer, [&](int column) { return walk.indices_of(column); });
    if (row_lane < row_lanes && columns.aligned) {
      ASSAY_UNROLL
      for (int column = 0; column < width; ++column)
        totals.in_pack(row_lane, lane, column) = own[column];
    } else if (row_lane < row_lanes) {
      ASSAY_UNROLL
      for (int column = 0; column < width; ++column) {
        if (SomeValid{-first, strip_width - first}(column))
          totals.at(row_lane, strip_in_tile * strip_width + first + column) = own[column];
      }
    }
    __syncthreads();
    // The last four rows need no barrier of their own.
    const int height = combine_down(reducer, totals.cells, row_lanes, totals.packs * width,
                                    columns.fold == 1 ? 4 : 1);

    ASSAY_NO_UNROLL
    for (int each = thread_index();; each += block_threads()) {
      // A folded matrix has its outputs at the first cells of its row.
      const auto [matrix_in_tile, column_in_matrix] = divide_narrow(each, columns.width);
      const int cell = matrix_in_tile * matrix_width * columns.fold + column_in_matrix;
      if (cell >= totals.packs * width) break;
      const auto [cell_strip, column] = divide_narrow(cell, columns.strip_width);
      const ColumnTarget& target = targets[cell_strip];
      if (column >= target.columns) continue;
      Accumulator total = columns.fold == 1
                              ? combine_four(reducer, &totals.at(0, cell), totals.packs * width,
                                             height * totals.packs * width)
                              : unfolded(reducer, columns, totals, cell);
      if (columns.has_loose_rows && split == 0) {
        total = with_loose_rows<width>(reducer, source, geometry, columns,
                                       static_cast<int>(target.output) + column, total);
      }
      deliver(reducer, geometry, output, target.output + column,
              target.offset + column * output.stride[column_axis], split, total);
    }
    __syncthreads();  // the next tile overwrites the totals and the targets
  }
}

}  // namespace assay::detail
