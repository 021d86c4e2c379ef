// The map for any permutation, an element at a time. An input whose fastest axes are not the
// output's is read along its own into a tile of shared memory, and leaves it along the output's.
// Each side of a tile may cover several axes, so the block first lists the offsets along them.
#pragma once

#include "assay/kernels/common/hardware.cuh"
#include "assay/kernels/common/source.cuh"
#include "assay/kernels/map/arguments.hpp"

namespace assay::detail {

template <int InputWords>
inline constexpr int tiled_steps = tiled_steps_for(InputWords);

// A narrower cell would share its bank with a neighbour.
template <class T>
struct alignas(sizeof(T) < 4 ? 4 : alignof(T)) TileCell {
  T element;
};

// One thread's elements of a tile, in one of the two orders.
struct TileShare {
  int held;    // its place along the side that it does not walk
  int walked;  // and where it starts along the other
  int left;    // elements that the tile has from there on
  int cell;
};

ASSAY_DEVICE TileShare share_of(const TileOrder& order, int held_first, int walked_first) {
  const auto [slow, fast] = divide_narrow(thread_index(), order.fast_lanes);
  const int held = order.walks_fast ? slow : fast;
  const int walked = order.walks_fast ? fast : slow;
  const bool exists = held < smaller(order.held.tile, order.held.count - held_first) &&
                      walked < static_cast<int>(order.step.divisor);
  if (!exists) return {};
  return {held, walked, smaller(order.walked.tile, order.walked.count - walked_first) - walked,
          held * order.held.cell_stride + walked * order.walked.cell_stride};
}

// Lists the offsets along the walked side for the operands that go in `order`, so that one load
// gives a thread those of four steps.
template <class Source, class GoesInOrder>
ASSAY_DEVICE void list_offsets(const Source& source, const TiledGeometry& geometry,
                               const TileOrder& order, int first, GoesInOrder goes_in_order) {
  const TileSide& side = order.walked;
  const auto step = static_cast<int>(order.step.divisor);
  const int last = smaller(side.tile, side.count - first) - 1;
  ASSAY_NO_UNROLL
  for (int entry = thread_index(); entry < step * tiled_steps<Source::input_words>;
       entry += block_threads()) {
    const auto [group, lane] = divide_narrow(entry / listed_together, order.step);
    const int steps = group * listed_together + entry % listed_together;
    // A step past the end repeats the last, which keeps branches from between the loads.
    const int position = (side.is_one_axis ? 0 : first) + smaller(lane + steps * step, last);
    typename Source::NarrowPlace places[1] = {};
    locate_narrow(places, source.operands, geometry.extents, side.first_axis, side.end_axis,
                  Array<int, 1>{{position}});
    ASSAY_UNROLL
    for (int operand = 0; operand <= Source::output; ++operand) {
      if (goes_in_order(operand))
        reinterpret_cast<int*>(dynamic_shared_memory() + geometry.lists[operand])[entry] =
            places[0][operand];
    }
  }
}

template <int Steps>
ASSAY_DEVICE Array<int, Steps> listed_offsets(int list, int lane, int lanes) {
  const auto* const listed = reinterpret_cast<const int*>(dynamic_shared_memory() + list);
  Array<int, Steps> offsets;
  ASSAY_UNROLL
  for (int first = 0; first < Steps; first += listed_together) {
    const auto some =
        load_aligned<listed_together>(listed + first * lanes + lane * listed_together);
    ASSAY_UNROLL
    for (int each = 0; each < listed_together; ++each) offsets[first + each] = some[each];
  }
  return offsets;
}

template <class Out, class Source>
ASSAY_DEVICE void map_tile(const Source& source, const TiledGeometry& geometry, int tile) {
  constexpr int steps = tiled_steps<Source::input_words>;
  const auto is_staged = [&](int operand) {
    return operand < Source::output && (Source::input_count == 1 || geometry.cells[operand] >= 0);
  };
  const NarrowDivision across = divide_narrow(tile, geometry.tiles_across);
  const NarrowDivision down = divide_narrow(across.quotient, geometry.tiles_down);
  const auto plane = located_narrow(source.operands, geometry.extents, geometry.first_plane,
                                    geometry.extents.rank, down.quotient);

  // Find this thread's elements, in both orders.
  typename Source::Place starts;
  const auto prepare = [&](const TileOrder& order, bool stages) {
    const auto first_of = [&](const TileSide& side) {
      return (side.first_axis == 0 ? across.remainder : down.remainder) * side.tile;
    };
    const auto goes_in_order = [&](int operand) { return is_staged(operand) == stages; };
    list_offsets(source, geometry, order, first_of(order.walked), goes_in_order);
    const TileShare share = share_of(order, first_of(order.held), first_of(order.walked));
    typename Source::Place places[1] = {plane};
    locate_narrow(places, source.operands, geometry.extents, order.held.first_axis,
                  order.held.end_axis, Array<int, 1>{{first_of(order.held) + share.held}});
    ASSAY_UNROLL
    for (int operand = 0; operand <= Source::output; ++operand) {
      if (!goes_in_order(operand)) continue;
      starts[operand] =
          stepped(places[0][operand], order.walked.is_one_axis ? first_of(order.walked) : 0,
                  static_cast<int>(source.operands[operand].stride[order.walked.first_axis]));
    }
    return share;
  };
  const TileShare reading = prepare(geometry.reading, true);
  const TileShare writing = prepare(geometry.writing, false);
  const auto reading_step = static_cast<int>(geometry.reading.step.divisor);
  const auto writing_step = static_cast<int>(geometry.writing.step.divisor);
  __syncthreads();

  // Request every input.
  await_previous_launch();
  typename Source::template Elements<steps> elements;
  source.for_each_slot(elements, [&]<class T>(int input, const T* origin, auto& held) {
    const auto offsets = listed_offsets<steps>(geometry.lists[input],
                                               is_staged(input) ? reading.walked : writing.walked,
                                               is_staged(input) ? reading_step : writing_step);
    ASSAY_UNROLL
    for (int step = 0; step < steps; ++step)
      held[step] = load(moved_by_bytes(origin + starts[input], offsets[step], sizeof(T)));
  });

  // Turn the staged ones over. There are cells to write for the steps past the end too.
  const auto for_each_cell = [&](const TileOrder& order, const TileShare& share, int last,
                                 auto visit) {
    source.for_each_slot(elements, [&]<class T>(int input, const T* /*origin*/, auto& held) {
      if (!is_staged(input)) return;
      auto* const cells =
          reinterpret_cast<TileCell<T>*>(dynamic_shared_memory() + geometry.cells[input]) +
          share.cell;
      ASSAY_UNROLL
      for (int step = 0; step < steps; ++step)
        visit(cells[smaller(step, last) * order.cell_step].element, held[step]);
    });
  };
  if (reading.left > 0)
    for_each_cell(geometry.reading, reading, steps, [](auto& cell, auto& held) { cell = held; });
  __syncthreads();
  if (writing.left <= 0) return;
  const int last = divide_narrow(writing.left - 1, geometry.writing.step).quotient;
  for_each_cell(geometry.writing, writing, last, [](auto& cell, auto& held) { held = cell; });

  // Past the end, the inputs' elements are from different places.
  Array<Out, steps> results{};
  ASSAY_UNROLL
  for (int step = 0; step < steps; ++step) {
    if (Source::takes_any_element || step <= last)
      results[step] = convert<Out>(source.value_of(elements, step));
  }
  const auto offsets =
      listed_offsets<steps>(geometry.lists[Source::output], writing.walked, writing_step);
  Out* const out = source.template address<Out>(Source::output, starts[Source::output]);
  store_each(results, FirstValid{last + 1},
             [&](int step) { return moved_by_bytes(out, offsets[step], sizeof(Out)); });
}

template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_tiled(const __grid_constant__ Source source,
              const __grid_constant__ TiledGeometry geometry) {
  ASSAY_NO_UNROLL
  for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(geometry.tiles);
       tile += gridDim.x) {
    if (tile != blockIdx.x) __syncthreads();  // this tile overwrites the last
    map_tile<Out>(source, geometry, static_cast<int>(tile));
  }
}

}  // namespace assay::detail
