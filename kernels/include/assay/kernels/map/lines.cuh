// The map that turns over an input of narrow elements at any alignment. Its lines go to shared
// memory in aligned packs, and each thread gathers packs of the output from there.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/map/packed.cuh"

namespace assay::detail {

// A place counts lines from the first that the tile stages.
template <class Out, class Source>
struct TileOfLines {
  using Place = typename Source::Place;
  static constexpr int width = Source::template width<Out>;

  const Source& source;
  const LinesGeometry& geometry;
  int left;  // its first line
  int top;   // and its first column
  int columns;
  int shift = 0;  // how far place 0 starts past a pack boundary

  [[nodiscard]] ASSAY_DEVICE int lines() const {
    return static_cast<int>(geometry.extents.axis[0].divisor);
  }
  [[nodiscard]] ASSAY_DEVICE bool is_leader(int input) const {
    return Source::input_count == 1 || input == geometry.leader;
  }
  ASSAY_DEVICE static Place* column_places() {
    return reinterpret_cast<Place*>(dynamic_shared_memory());
  }

  template <class T>
  [[nodiscard]] ASSAY_DEVICE T* line_at(int place) const {
    const auto paddings = static_cast<int>(static_cast<unsigned>(place) / width);
    return reinterpret_cast<T*>(dynamic_shared_memory() + geometry.cells) +
           (shift + place * geometry.pitch + paddings * geometry.padding);
  }

  [[nodiscard]] ASSAY_DEVICE Place place_of(int column) const {
    return located_narrow(source.operands, geometry.extents, 1, geometry.extents.rank,
                          top + column);
  }

  template <class T>
  ASSAY_DEVICE void start_copying_lines(const T* corner, const Operand& operand) {
    constexpr int own_width = pack_width<T>;
    const int first_line = left - geometry.overlap;
    const auto source_of = [&](int place) {
      return moved_by_bytes(corner, first_line + place,
                            static_cast<int>(operand.stride[0]) * int{sizeof(T)});
    };
    shift = misalignment<own_width>(source_of(0));
    const int begin = first_line < 0 ? -first_line : 0;
    const int end = smaller(left + geometry.tile_lines, lines()) - first_line;
    const auto for_each_pack = [&](auto copy) {
      const auto line_packs = static_cast<int>(geometry.line_packs.divisor);
      ASSAY_NO_UNROLL
      for (int pack = begin * line_packs + thread_index(); pack < end * line_packs;
           pack += block_threads()) {
        const auto [place, in_line] = divide_narrow(pack, geometry.line_packs);
        const T* const from = source_of(place);
        const int at = in_line * own_width - misalignment<own_width>(from);
        if (at < columns) copy(line_at<T>(place) + at, from + at, SomeValid{-at, columns - at});
      }
    };
    await_previous_launch();
    if (can_fetch_wide<own_width>(source_of(begin), operand, columns) &&
        can_fetch_wide<own_width>(source_of(end - 1), operand, columns)) {
      for_each_pack([](T* to, const T* from, SomeValid) { start_copy_to_shared(to, from); });
    } else {
      for_each_pack([&](T* to, const T* from, SomeValid valid) {
        start_copying_pack(to, from, operand, valid);
      });
    }
  }

  // The caller synchronises.
  ASSAY_DEVICE void stage(const Place& corner) {
    source.for_each_input([&](int input, const auto* origin) {
      if (is_leader(input)) start_copying_lines(origin + corner[input], source.operands[input]);
    });
    ASSAY_NO_UNROLL
    for (int column = thread_index(); column < columns && !geometry.is_one_run;
         column += block_threads())
      column_places()[column] = place_of(column);
    await_copies();
  }

  // Where the valid part of a pack starts, and how many elements it has before its first jump.
  struct Start {
    int column;
    int place;
    int before_jump;
  };

  template <class T, class Valid>
  [[nodiscard]] ASSAY_DEVICE Pack<T, width> gather(const Start& start, int skipped,
                                                   Valid valid) const {
    const unsigned jumps = geometry.jumps_in_pack << (start.before_jump + skipped);
    const T* cell = line_at<T>(start.place) + (start.column - skipped * geometry.pitch);
    Pack<T, width> pack{};
    ASSAY_UNROLL
    for (int index = 0; index < width; ++index) {
      if (index > 0 && (jumps >> index & 1) != 0) cell += geometry.jump;
      if (valid(index)) pack.set(index, cell[index * geometry.pitch]);
    }
    return pack;
  }

  // The run starts at `place`. `start_of(element)` is where one of its elements is staged.
  template <class StartOf>
  ASSAY_DEVICE void write_pack(const Place& place, int length, int pack, StartOf start_of) const {
    Out* const run = source.template address<Out>(Source::output, place[Source::output]);
    const int first = left + pack * width - misalignment<sector_bytes / sizeof(Out)>(run);
    const SomeValid part{first < 0 ? -first : 0, length - first};
    const auto windows_for = [&]<class Valid>(int skipped, Valid valid) {
      const auto request = [&]<class T>(int input, const T* origin) {
        if (is_leader(input)) return gather<T>(start_of(first + skipped), skipped, valid);
        const Operand& operand = source.operands[input];
        const T* const from = origin + place[input];
        if (operand.stride[0] == 0) return repeated<width>(load(from));
        // In place, another block writes the rest of a partial pack.
        return std::is_same_v<Valid, AllValid> ? load_unaligned<width>(from + first, operand)
                                               : gathered<width>(from + first, 1, valid);
      };
      return source.template request_each<width>(
          [&](int input, const auto* origin) { return aligned_window(request(input, origin)); });
    };
    const bool is_whole = first >= 0 && part.end >= width;
    if (part.first >= width || part.end <= 0) return;
    const auto results = results_of<Out, width>(
        source, is_whole ? windows_for(0, AllValid{}) : windows_for(part.first, part), part);
    if (is_whole) {
      store_aligned(run + first, results);
    } else {
      store_some(run + first, results, part);
    }
  }

  ASSAY_DEVICE void write_columns() const {
    ASSAY_NO_UNROLL
    for (int pack = thread_index(); pack < columns * static_cast<int>(geometry.run_packs.divisor);
         pack += block_threads()) {
      const NarrowDivision at = divide_narrow(pack, geometry.run_packs);
      write_pack(column_places()[at.quotient], lines(), at.remainder, [&](int line) {
        const int place = line - left + geometry.overlap;
        return Start{at.quotient, place, width - (place & (width - 1))};
      });
    }
  }

  ASSAY_DEVICE void write_one_run(const Place& corner) const {
    ASSAY_NO_UNROLL
    for (int pack = thread_index(); pack < static_cast<int>(geometry.run_packs.divisor);
         pack += block_threads()) {
      write_pack(corner, lines() * columns, pack, [&](int element) {
        const NarrowDivision at = divide_narrow(element, geometry.extents.axis[0]);
        return Start{at.quotient, at.remainder, smaller(lines() - at.remainder, width)};
      });
    }
  }
};

template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads, sure_resident_threads / max_block_threads)
    map_lines(const __grid_constant__ Source source,
              const __grid_constant__ LinesGeometry geometry) {
  ASSAY_NO_UNROLL
  for (unsigned turn = blockIdx.x; turn < static_cast<unsigned>(geometry.grid.tiles);
       turn += gridDim.x) {
    if (turn != blockIdx.x) __syncthreads();  // this tile overwrites the last
    const TilePlace place = place_in(geometry.grid, static_cast<int>(turn));
    const auto [plane, in_plane] = divide_narrow(place.down, geometry.plane_tiles);
    const int top = in_plane * geometry.tile_columns;
    TileOfLines<Out, Source> tile{source, geometry, place.across * geometry.tile_lines,
                                  plane * geometry.plane_columns + top,
                                  smaller(geometry.tile_columns, geometry.plane_columns - top)};
    const auto corner = tile.place_of(0);
    tile.stage(corner);
    __syncthreads();
    if (geometry.is_one_run) {
      tile.write_one_run(corner);
    } else {
      tile.write_columns();
    }
  }
}

}  // namespace assay::detail
