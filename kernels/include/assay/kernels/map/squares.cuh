// The map for aligned operands, some with a fastest axis that is not the output's. A thread loads a
// square of one pack by one pack and turns it over in registers, so it needs no shared memory and
// no barrier.
#pragma once

#include "assay/kernels/map/packed.cuh"

namespace assay::detail {

template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> column_of(const Array<Pack<T, Width>, Width>& square, int column) {
  Pack<T, Width> pack{};
  ASSAY_UNROLL
  for (int row = 0; row < Width; ++row) pack.set(row, square[row][column]);
  return pack;
}

// One input's square, as packs along axis 0 once it is arranged.
template <class T, int Width>
struct Square {
  Array<Pack<T, Width>, Width> packs;

  ASSAY_DEVICE void request(const T* corner, const Operand& operand) {
    const bool is_turned = operand.stride[1] == 1;
    const Index step = is_turned ? operand.stride[0] : operand.stride[1];
    if (is_turned || operand.stride[0] == 1) {
      ASSAY_UNROLL
      for (int line = 0; line < Width; ++line, corner += step)
        packs[line] = load_aligned<Width>(corner);
    } else {
      ASSAY_UNROLL
      for (int line = 0; line < Width; ++line, corner += step)
        packs[line] = repeated<Width>(load(corner));
    }
  }

  ASSAY_DEVICE void arrange(const Operand& operand) {
    if (operand.stride[1] != 1) return;
    const auto loaded = packs;
    ASSAY_UNROLL
    for (int line = 0; line < Width; ++line) packs[line] = column_of(loaded, line);
  }

  // So that a rolled loop needs no run-time index, which would move the packs to local memory.
  ASSAY_DEVICE void drop_two_lines() {
    ASSAY_UNROLL
    for (int line = 0; line + 2 < Width; ++line) packs[line] = packs[line + 2];
  }
};

template <class Out, int Width, class Function, std::size_t... Input, class... In>
ASSAY_DEVICE void map_square(
    const BasicSource<Function, std::index_sequence<Input...>, In...>& source,
    const Offsets<sizeof...(In) + 1>& corner) {
  constexpr int output = sizeof...(In);
  struct : Slot<Input, Square<In, Width>>... {
  } squares;
  (slot<Input>(squares).request(source.template address<const In>(Input, corner[Input]),
                                source.operands[Input]),
   ...);
  (slot<Input>(squares).arrange(source.operands[Input]), ...);

  Out* out = source.template address<Out>(output, corner[output]);
  ASSAY_NO_UNROLL
  for (int pair = 0; pair < Width / 2; ++pair) {
    ASSAY_UNROLL
    for (int line = 0; line < 2; ++line, out += source.operands[output].stride[1]) {
      store_aligned(out, results_of<Out, Width>(
                             source, {{aligned_window(slot<Input>(squares).packs[line])}...}));
    }
    (slot<Input>(squares).drop_two_lines(), ...);
  }
}

template <class Out, class Source, int Width>
__global__ void __launch_bounds__(max_block_threads)
    map_squares(const __grid_constant__ Source source,
                const __grid_constant__ SquaresGeometry geometry) {
  const Extents& extents = geometry.extents;
  const auto [group, lane] = divide_narrow(thread_index(), geometry.lanes_across);
  const auto [later_group, line] = divide_narrow(group, geometry.lanes_down);
  const int column = later_group * static_cast<int>(geometry.lanes_across.divisor) + lane;
  ASSAY_NO_UNROLL
  for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(geometry.grid.tiles);
       tile += gridDim.x) {
    const TilePlace place = place_in(geometry.grid, static_cast<int>(tile));
    const int across = place.across * geometry.tile_width + column;
    const int down = place.down * static_cast<int>(geometry.lanes_down.divisor) + line;
    if (across >= geometry.across || down >= geometry.down) continue;
    const NarrowDivision left = divide_narrow(across, geometry.along_axis[0]);
    const NarrowDivision top = divide_narrow(down, geometry.along_axis[1]);
    auto corner = located_narrow(source.operands, extents, 2, extents.rank,
                                 top.quotient * geometry.further_across + left.quotient);
    ASSAY_UNROLL
    for (int operand = 0; operand <= Source::output; ++operand) {
      const Index* const stride = source.operands[operand].stride;
      corner[operand] =
          stepped(stepped(corner[operand], left.remainder * Width, static_cast<int>(stride[0])),
                  top.remainder * Width, static_cast<int>(stride[1]));
    }
    await_previous_launch();
    map_square<Out, Width>(source, corner);
  }
}

}  // namespace assay::detail
