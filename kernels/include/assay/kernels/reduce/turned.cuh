// A tile of outputs that is read along the input's fastest axes, and written along the output's.
#pragma once

#include "assay/kernels/reduce/deliver.cuh"

namespace assay::detail {

template <class Reducer>
struct TurnedCell {
  Finished<Reducer> result;
  int offset;
};

// A thread's share is every `block_threads()`th output, in either order.
class TurnedTile {
 public:
  ASSAY_DEVICE TurnedTile(const TurnedOutputs& turned, int tile) : turned_(turned) {
    const TilePlace place = place_in(turned.grid, tile);
    first_column_ = place.across * static_cast<int>(turned.tile_columns.divisor);
    first_line_ = place.down * static_cast<int>(turned.tile_lines.divisor);
    columns_ =
        smaller(turned.columns - first_column_, static_cast<int>(turned.tile_columns.divisor));
    lines_ = smaller(turned.lines - first_line_, static_cast<int>(turned.tile_lines.divisor));
  }

  // One outside the tile repeats the nearest, which keeps branches from between the loads.
  [[nodiscard]] ASSAY_DEVICE int position_of(int output) const {
    const auto [line, column] = divide_narrow(place_of(output), turned_.tile_columns);
    return (first_column_ + smaller(column, columns_ - 1)) * turned_.lines + first_line_ +
           smaller(line, lines_ - 1);
  }

  // Every thread of the block must call it.
  template <class Reducer, int Outputs, class CellOf>
  ASSAY_DEVICE void write(CellOf cell_of, const ReduceGeometry& geometry,
                          const Operand& operand) const {
    auto* const cells = reinterpret_cast<TurnedCell<Reducer>*>(dynamic_shared_memory());
    // An odd pitch spreads the columns over the banks.
    const int pitch = static_cast<int>(turned_.tile_lines.divisor) | 1;
    ASSAY_UNROLL
    for (int output = 0; output < Outputs; ++output) {
      const auto [line, column] = divide_narrow(place_of(output), turned_.tile_columns);
      const TurnedCell<Reducer> cell = cell_of(output);
      if (line < lines_) cells[column * pitch + line] = cell;
    }
    __syncthreads();
    ASSAY_UNROLL
    for (int output = 0; output < Outputs; ++output) {
      const auto [column, line] = divide_narrow(place_of(output), turned_.tile_lines);
      if (column >= columns_ || line >= lines_) continue;
      const TurnedCell<Reducer> cell = cells[column * pitch + line];
      write_finished<Reducer>(geometry, operand, cell.offset, cell.result);
    }
    __syncthreads();  // the next tile overwrites the cells
  }

 private:
  ASSAY_DEVICE static int place_of(int output) { return thread_index() + output * block_threads(); }

  const TurnedOutputs& turned_;
  int first_column_;
  int first_line_;
  int columns_;
  int lines_;
};

}  // namespace assay::detail
