// The map for a permutation of up to four axes that is not large, at any alignment. Every element
// is read and written alone, and turned over in shared memory. That wastes parts of sectors, but
// takes the fewest instructions.
#pragma once

#include "assay/kernels/map/packed.cuh"

namespace assay::detail {

template <class T, int Steps>
inline constexpr int turned_pitch = turned_pitch_for(Steps, sizeof(T));

// Where a thread starts, and how many steps it may take from there: none outside the tensor.
struct TurnedWalk {
  Array<int, turned_axes> along;
  int steps;
};

struct TurnedWalks {
  TurnedWalk across;
  TurnedWalk down;
};

// A thread reads a few lines of one column, and writes a few columns of one line.
struct TurnedShare {
  int first_line;
  int column;
  int line;
  int first_column;

  // A read that is outside repeats the nearest, so that every cell holds an element.
  [[nodiscard]] ASSAY_DEVICE TurnedWalks walks(const TurnedGeometry& geometry) const {
    const NarrowDivision tile = divide_narrow(static_cast<int>(blockIdx.x), geometry.tiles_across);
    const int left = tile.remainder << geometry.lines_log2;
    const int top = tile.quotient << geometry.columns_log2;
    // This branch also keeps nvcc from putting the wait for the previous launch before all of this.
    if (geometry.is_matrix) {
      const int lines = geometry.extents[0];
      const int columns = geometry.extents[1];
      const int read_line = smaller(left + first_line, lines - 1);
      return {{{{read_line, smaller(top + column, columns - 1)}}, lines - read_line},
              {{{left + line, top + first_column}},
               left + line < lines ? columns - top - first_column : 0}};
    }
    const auto position = [&](int across, int down) {
      const auto [third, first] = divide_narrow(left + across, geometry.padded_extents[0]);
      const auto [fourth, second] = divide_narrow(top + down, geometry.padded_extents[1]);
      return Array<int, turned_axes>{{first, second, third, fourth}};
    };
    Array<int, turned_axes> read = position(first_line, column);
    const Array<int, turned_axes> written = position(line, first_column);
    bool is_inside = true;
    ASSAY_UNROLL
    for (int axis = 0; axis < turned_axes; ++axis) {
      if (axis != 0) read[axis] = smaller(read[axis], geometry.extents[axis] - 1);
      is_inside = is_inside && (axis == 1 || written[axis] < geometry.extents[axis]);
    }
    return {{read, geometry.extents[0] - read[0]},
            {written, is_inside ? geometry.extents[1] - written[1] : 0}};
  }
};

template <class T>
ASSAY_DEVICE T* start_of(const TurnedWalk& walk, T* origin, const int (&strides)[turned_axes]) {
  int offset = 0;
  ASSAY_UNROLL
  for (int axis = 0; axis < turned_axes; ++axis) offset += walk.along[axis] * strides[axis];
  return origin + offset;
}

template <class T, int Steps>
ASSAY_DEVICE void load_cells(Array<T, Steps>& held, const T* cells) {
  constexpr int piece = Steps < pack_width<T> ? Steps : pack_width<T>;
  ASSAY_UNROLL
  for (int first = 0; first < Steps; first += piece) {
    const Pack<T, piece> pack = load_aligned<piece>(cells + first);
    ASSAY_UNROLL
    for (int each = 0; each < piece; ++each) held[first + each] = pack[each];
  }
}

template <class Out, class Source, int Steps>
__global__ void __launch_bounds__(max_block_threads)
    map_turned(const __grid_constant__ Source source,
               const __grid_constant__ TurnedGeometry geometry) {
  const auto is_staged = [&](int input) {
    return Source::input_count == 1 || geometry.cells[input] >= 0;
  };
  const auto cell_at = [&]<class T>(int input, const T* /*origin*/, int line, int column) {
    const int offset = Source::input_count == 1 ? 0 : geometry.cells[input];
    return reinterpret_cast<T*>(dynamic_shared_memory() + offset) + line * turned_pitch<T, Steps> +
           column;
  };
  const int thread = thread_index();
  const TurnedShare share{
      (thread >> geometry.columns_log2) * Steps, thread & ((1 << geometry.columns_log2) - 1),
      thread & ((1 << geometry.lines_log2) - 1), (thread >> geometry.lines_log2) * Steps};
  const TurnedWalks walks = share.walks(geometry);
  Out* const out = start_of(walks.down, source.template address<Out>(Source::output, 0),
                            geometry.strides[Source::output]);

  await_previous_launch();
  typename Source::template Elements<Steps> elements{};
  source.for_each_slot(elements, [&](int input, const auto* origin, auto& held) {
    const auto load_along = [&](const TurnedWalk& walk) {
      load_steps(held, start_of(walk, origin, geometry.strides[input]), geometry.step_bytes[input],
                 walk.steps);
    };
    if (is_staged(input)) {
      load_along(walks.across);
    } else if (walks.down.steps > 0 && geometry.step_bytes[input] != 0) {
      load_along(walks.down);
    } else if (walks.down.steps > 0) {
      const auto constant = load(start_of(walks.down, origin, geometry.strides[input]));
      ASSAY_UNROLL
      for (auto& element : held.items) element = constant;
    }
  });
  source.for_each_slot(elements, [&](int input, const auto* origin, auto& held) {
    if (!is_staged(input)) return;
    ASSAY_UNROLL
    for (int step = 0; step < Steps; ++step)
      *cell_at(input, origin, share.first_line + step, share.column) = held[step];
  });
  __syncthreads();
  if (walks.down.steps <= 0) return;
  source.for_each_slot(elements, [&](int input, const auto* origin, auto& held) {
    if (is_staged(input)) load_cells(held, cell_at(input, origin, share.line, share.first_column));
  });
  Array<Out, Steps> results;
  ASSAY_UNROLL
  for (int step = 0; step < Steps; ++step)
    results[step] = convert<Out>(source.value_of(elements, step));
  store_each(results, FirstValid{walks.down.steps}, [&](int step) {
    return moved_by_bytes(out, step, geometry.step_bytes[Source::output]);
  });
}

}  // namespace assay::detail
