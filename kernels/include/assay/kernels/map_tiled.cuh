// The map for inputs whose fastest axis is not the output's. They are read along their own fastest
// axis into a square tile of shared memory, and leave it along the output's.
#pragma once

#include "assay/kernels/hardware.cuh"
#include "assay/kernels/source.cuh"

namespace assay::detail {

// A block is this many lines of `transpose_tile_edge` threads.
inline constexpr int tile_lines = max_block_threads / transpose_tile_edge;

template <class T>
ASSAY_DEVICE T* transposed_tile(const Operand& operand) {
  return reinterpret_cast<T*>(dynamic_shared_memory() + operand.tile_offset);
}

template <class T>
ASSAY_DEVICE void stage_tile(const T* corner, const Operand& operand, int columns, int rows) {
  constexpr int steps = transpose_tile_edge / tile_lines;
  const int row = thread_index() % transpose_tile_edge;
  const int line = thread_index() / transpose_tile_edge;
  if (row >= rows) return;
  const T* address = corner + row * operand.stride[1] + line * operand.stride[0];
  T* const tile = transposed_tile<T>(operand) + row * transpose_tile_pitch + line;
  T elements[steps];
  ASSAY_UNROLL
  for (int step = 0; step < steps; ++step) {
    elements[step] = line + step * tile_lines < columns ? load(address) : T{};
    address += tile_lines * operand.stride[0];
  }
  ASSAY_UNROLL
  for (int step = 0; step < steps; ++step) tile[step * tile_lines] = elements[step];
}

template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_tiled(const __grid_constant__ Source source,
              const __grid_constant__ TiledGeometry geometry) {
  await_previous_launch();
  constexpr int rows_per_step = 4;
  const Extents& extents = geometry.extents;
  const int column = thread_index() % transpose_tile_edge;
  const int line = thread_index() / transpose_tile_edge;

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < geometry.tiles; tile += gridDim.x) {
    const Division across = divide(tile, geometry.tiles_across);
    const Division down = divide(across.quotient, geometry.tiles_down);
    const Index left = across.remainder * transpose_tile_edge;
    const Index top = down.remainder * transpose_tile_edge;
    const auto columns =
        static_cast<int>(smaller<Index>(extents.axis[0].divisor - left, transpose_tile_edge));
    const auto rows =
        static_cast<int>(smaller<Index>(extents.axis[1].divisor - top, transpose_tile_edge));
    auto corner =
        located(typename Source::Place{}, source.operands, extents, 2, extents.rank, down.quotient);
    corner = advanced(advanced(corner, source.operands, 0, left), source.operands, 1, top);

    source.for_each_input([&](int input, const auto* origin) {
      const Operand& operand = source.operands[input];
      const int ahead = line * (transpose_tile_edge / tile_lines);
      if (operand.tile_offset < 0 && column < rows && ahead < columns) {
        prefetch(origin + corner[input] + column * operand.stride[1] + ahead * operand.stride[0]);
      }
    });
    source.for_each_input([&](int input, const auto* origin) {
      const Operand& operand = source.operands[input];
      if (operand.tile_offset >= 0) stage_tile(origin + corner[input], operand, columns, rows);
    });
    __syncthreads();

    corner = advanced(corner, source.operands, 0, column);
    ASSAY_NO_UNROLL
    for (int first = line; first < rows && column < columns; first += rows_per_step * tile_lines) {
      typename Source::template Windows<1> elements[rows_per_step];
      ASSAY_UNROLL
      for (int step = 0; step < rows_per_step; ++step) {
        const int row = first + step * tile_lines;
        if (row >= rows) break;
        elements[step] = source.template request_each<1>([&]<class T>(int input, const T* origin) {
          const Operand& operand = source.operands[input];
          return aligned_window(
              Pack<T, 1>{operand.tile_offset >= 0
                             ? transposed_tile<T>(operand)[row * transpose_tile_pitch + column]
                             : origin[corner[input] + row * operand.stride[1]]});
        });
      }
      ASSAY_UNROLL
      for (int step = 0; step < rows_per_step; ++step) {
        const int row = first + step * tile_lines;
        if (row >= rows) break;
        const Index offset =
            corner[Source::output] + row * source.operands[Source::output].stride[1];
        *source.template address<Out>(Source::output, offset) =
            convert<Out>(source.values(elements[step])[0]);
      }
    }
    __syncthreads();  // the next tile overwrites this one
  }
}

}  // namespace assay::detail
