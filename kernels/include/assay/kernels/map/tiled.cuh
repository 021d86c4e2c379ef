// The map for any permutation at any alignment. The inputs are read an element at a time, along
// their own fastest axes, into a tile of shared memory. They leave it in packs that fill whole
// sectors of the output.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/map/packed.cuh"

namespace assay::detail {

template <class T>
inline constexpr int tiled_parts = tiled_parts_for(sizeof(T));

// The cells around a run may be unwritten, and nothing is computed from such bits.
template <class T, int Width>
ASSAY_DEVICE Pack<T, Width> only_valid(Pack<T, Width> pack, SomeValid valid) {
  ASSAY_UNROLL
  for (int word = 0; word < Pack<T, Width>::word_count; ++word) {
    const auto bits_from = [&](int index) {
      const int first = smaller(index, Width) * 8 * int{sizeof(T)} - 32 * word;
      return high_bits_from(first > 0 ? first : 0);
    };
    pack.words[word] &= bits_from(valid.first) & ~bits_from(valid.end);
  }
  return pack;
}

template <class Out, class Source>
struct MappedTile {
  using Place = typename Source::Place;
  static constexpr int width = Source::template width<Out>;
  static constexpr int sector = sector_bytes / sizeof(Out);

  const Source& source;
  const TiledGeometry& geometry;
  int left;  // its first line
  int top;   // and its first column
  int columns;

  [[nodiscard]] ASSAY_DEVICE bool is_staged(int input) const {
    return Source::input_count == 1 || geometry.inputs[input] == TiledInput::staged;
  }

  template <class T>
  ASSAY_DEVICE static T* in_shared(int offset) {
    return reinterpret_cast<T*>(dynamic_shared_memory() + offset);
  }

  // Of the staged lines. One past either end repeats the nearest, which keeps branches from between
  // the loads.
  [[nodiscard]] ASSAY_DEVICE int line_at(int place) const {
    const int line = smaller(left - geometry.overlap + place,
                             smaller(left + geometry.tile_lines, geometry.lines) - 1);
    return line < 0 ? 0 : line;
  }

  // Lines on several axes take too long for each thread to locate.
  ASSAY_DEVICE void list_lines() const {
    ASSAY_NO_UNROLL
    for (int entry = thread_index();
         entry < geometry.parts * geometry.column_lanes * lines_in_a_part;
         entry += block_threads()) {
      typename Source::NarrowPlace places[1] = {};
      locate_narrow(places, source.operands, geometry.extents, 0, geometry.first_down,
                    Array<int, 1>{{line_at(entry)}});
      ASSAY_UNROLL
      for (int input = 0; input < Source::input_count; ++input) {
        if (is_staged(input)) in_shared<int>(geometry.lists[input])[entry] = places[0][input];
      }
    }
    __syncthreads();
  }

  template <class T>
  ASSAY_DEVICE void stage_column(int input, const T* column, int lane, T* cells) const {
    const auto for_each_part = [&](auto visit) {
      int first = kept_in_loop(lane * lines_in_a_part);
      ASSAY_UNROLL
      for (int part = 0; part < tiled_parts<T>; ++part) {
        if (part > 0 && part >= geometry.parts) break;
        visit(part, first);
        first = kept_in_loop(first + geometry.column_lanes * lines_in_a_part);
      }
    };
    Array<T, lines_in_a_part> held[tiled_parts<T>] = {};  // or they stay live around the loop
    if (geometry.first_down == 1) {
      const int line_step = static_cast<int>(source.operands[input].stride[0]) * int{sizeof(T)};
      for_each_part([&](int part, int first) {
        ASSAY_UNROLL
        for (int each = 0; each < lines_in_a_part; ++each)
          held[part][each] = load(moved_by_bytes(column, line_at(first + each), line_step));
      });
    } else {
      for_each_part([&](int part, int first) {
        const auto offsets =
            load_aligned<lines_in_a_part>(in_shared<const int>(geometry.lists[input]) + first);
        ASSAY_UNROLL
        for (int each = 0; each < lines_in_a_part; ++each)
          held[part][each] = load(moved_by_bytes(column, offsets[each], sizeof(T)));
      });
    }
    // Only the columns of one run have no spare cells between them.
    if (geometry.is_one_run) {
      for_each_part([&](int part, int first) {
        ASSAY_UNROLL
        for (int each = 0; each < lines_in_a_part; ++each) {
          if (first + each < geometry.lines) cells[first + each] = held[part][each];
        }
      });
    } else if (geometry.has_aligned_parts) {
      // Single cells of columns that start alike would conflict four ways in the banks.
      constexpr int piece = sizeof(T) == 8 ? 2 : lines_in_a_part;
      for_each_part([&](int part, int first) {
        ASSAY_UNROLL
        for (int start = 0; start < lines_in_a_part; start += piece) {
          Pack<T, piece> pack{};
          ASSAY_UNROLL
          for (int each = 0; each < piece; ++each) pack.set(each, held[part][start + each]);
          store_to_shared(cells + first + start, pack);
        }
      });
    } else {
      for_each_part([&](int part, int first) {
        ASSAY_UNROLL
        for (int each = 0; each < lines_in_a_part; ++each) cells[first + each] = held[part][each];
      });
    }
  }

  ASSAY_DEVICE void stage() const {
    const auto [slow, fast] = divide_narrow(thread_index(), geometry.fast_lanes);
    const int column = geometry.lanes_go_across ? slow : fast;
    const int lane = geometry.lanes_go_across ? fast : slow;
    if (geometry.first_down > 1) list_lines();
    if (lane >= geometry.column_lanes || column >= columns) return;
    const Place place = located_narrow(source.operands, geometry.extents, geometry.first_down,
                                       geometry.extents.rank, top + column);
    if (lane == 0) in_shared<Place>(0)[column] = place;
    const Out* const run = source.template address<Out>(Source::output, place[Source::output]) -
                           (geometry.is_one_run ? column * geometry.lines : 0);
    const int first_cell = column * geometry.pitch + geometry.first_cell +
                           misalignment<sector>(run) - geometry.overlap;

    await_previous_launch();
    const auto keeps_constant = [&](int input) {
      return lane == 0 && Source::input_count > 1 && geometry.inputs[input] == TiledInput::constant;
    };
    typename Source::template Elements<1> constants{};
    source.for_each_slot(constants, [&]<class T>(int input, const T* origin, auto& held) {
      if (keeps_constant(input)) held[0] = load(origin + place[input]);
      if (Source::input_count > 1 && source.operands[input].is_prefetched)
        prefetch(origin + place[input] + line_at(lane * (line_bytes / int{sizeof(T)})));
    });
    source.for_each_input([&]<class T>(int input, const T* origin) {
      if (is_staged(input))
        stage_column(input, origin + place[input], lane,
                     in_shared<T>(geometry.cells[input]) + first_cell);
    });
    source.for_each_slot(constants, [&]<class T>(int input, const T* /*origin*/, auto& held) {
      if (keeps_constant(input)) in_shared<T>(geometry.cells[input])[column] = held[0];
    });
  }

  ASSAY_DEVICE static bool is_whole(SomeValid valid) {
    return valid.first == 0 && valid.end >= width;
  }

  // `from` is where a contiguous input has it.
  template <class T>
  ASSAY_DEVICE Pack<T, width> pack_of(int input, const T* from, int run, int cell,
                                      SomeValid valid) const {
    const T* const cells = in_shared<T>(geometry.cells[input]);
    if (is_staged(input)) {
      const auto staged = load_aligned<width>(cells + cell);
      return is_whole(valid) ? staged : only_valid(staged, valid);
    }
    if (geometry.inputs[input] == TiledInput::constant) return repeated<width>(cells[run]);
    // In place, another block writes the rest of a partial pack.
    return is_whole(valid) ? load_unaligned<width>(from, source.operands[input])
                           : gathered<width>(from, 1, valid);
  }

  ASSAY_DEVICE void write() const {
    const int length = geometry.is_one_run ? geometry.lines * columns : geometry.lines;
    const int packs =
        static_cast<int>(geometry.run_packs.divisor) * (geometry.is_one_run ? 1 : columns);
    ASSAY_NO_UNROLL
    for (int pack = thread_index(); pack < packs; pack += block_threads()) {
      const NarrowDivision at = divide_narrow(pack, geometry.run_packs);
      const Place& place = in_shared<Place>(0)[at.quotient];
      Out* const run = source.template address<Out>(Source::output, place[Source::output]);
      const int first = left + at.remainder * width - misalignment<sector>(run);
      const SomeValid valid{first < 0 ? -first : 0, length - first};
      if (valid.first >= width || valid.end <= 0) continue;
      const int cell = at.quotient * geometry.pitch + geometry.first_cell + at.remainder * width;
      const auto windows =
          source.template request_each<width>([&]<class T>(int input, const T* origin) {
            return aligned_window(
                pack_of(input, origin + place[input] + first, at.quotient, cell, valid));
          });
      const Pack<Out, width> results = results_of<Out, width>(source, windows, valid);
      if (is_whole(valid)) {
        store_aligned(run + first, results);
      } else {
        store_some(run + first, results, valid);
      }
    }
  }
};

template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads, Source::input_words <= 3 ? 4 : 2)
    map_tiled(const __grid_constant__ Source source,
              const __grid_constant__ TiledGeometry geometry) {
  ASSAY_NO_UNROLL
  for (unsigned turn = blockIdx.x; turn < static_cast<unsigned>(geometry.grid.tiles);
       turn += gridDim.x) {
    if (turn != blockIdx.x) __syncthreads();  // this tile overwrites the last
    const TilePlace place = place_in(geometry.grid, static_cast<int>(turn));
    const auto [plane, in_plane] = divide_narrow(place.down, geometry.plane_tiles);
    const int top = in_plane * geometry.tile_columns;
    const MappedTile<Out, Source> tile{
        source, geometry, place.across * geometry.tile_lines, plane * geometry.plane_columns + top,
        smaller(geometry.tile_columns, geometry.plane_columns - top)};
    tile.stage();
    await_previous_launch();  // for the threads that loaded nothing
    __syncthreads();
    tile.write();
  }
}

}  // namespace assay::detail
