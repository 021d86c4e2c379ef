// The map for one input whose fastest axis is not the output's, such as between NCHW and NHWC. A
// tile of any proportions goes to shared memory in aligned packs, and each thread gathers aligned
// packs of the output from there.
#pragma once

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/map/arguments.hpp"

namespace assay::detail {

// A tile is lines, one for each position on axis 0, of columns. Its own lines begin at `own`.
struct TileExtent {
  int own;
  int lines;
  int columns;
};

// The input's tile. `Width` is that of the output's packs.
template <class T, int Width>
struct InputTile {
  const StagedInput& staged;
  const Operand& operand;
  const T* corner;

  [[nodiscard]] ASSAY_DEVICE T* staged_line(int line) const {
    return reinterpret_cast<T*>(dynamic_shared_memory()) + misalignment<pack_width<T>>(corner) +
           line * staged.pitch +
           static_cast<int>(static_cast<unsigned>(line) / Width) * staged.skew;
  }

  ASSAY_DEVICE void start_staging(const TileExtent& tile) const {
    constexpr int width = pack_width<T>;
    const int count = staged.is_one_run ? tile.lines * tile.columns : tile.columns;
    const int runs = staged.is_one_run ? 1 : tile.lines;
    const bool wide =
        can_fetch_wide<width>(corner, operand, count) &&
        can_fetch_wide<width>(corner + (runs - 1) * operand.stride[0], operand, count);
    ASSAY_NO_UNROLL
    for (int pack = thread_index(); pack < runs * static_cast<int>(staged.run_packs.divisor);
         pack += block_threads()) {
      const auto [run, pack_in_run] = divide_narrow(pack, staged.run_packs);
      const T* const from = corner + run * operand.stride[0];
      const int at = pack_in_run * width - misalignment<width>(from);
      if (at >= count) continue;
      if (wide || can_fetch_wide<width>(from + at, operand)) {
        start_copy_to_shared(staged_line(run) + at, from + at);
      } else {
        store_to_shared(staged_line(run) + at,
                        load_some<width>(from + at, SomeValid{-at, count - at}));
      }
    }
  }

  // For a whole pack within one column, which starts on a multiple of Width lines if `is_aligned`.
  [[nodiscard]] ASSAY_DEVICE Pack<T, Width> gather_straight(int line, int column,
                                                            bool is_aligned) const {
    Pack<T, Width> pack{};
    const T* const cell = staged_line(line) + column;
    const int skewed_from = is_aligned ? Width : Width - line % Width;
    ASSAY_UNROLL
    for (int index = 0; index < Width; ++index)
      pack.set(index, cell[index * staged.pitch + (index >= skewed_from ? staged.skew : 0)]);
    return pack;
  }

  // For a whole pack that runs over several columns of a few lines, which have no skew.
  [[nodiscard]] ASSAY_DEVICE Pack<T, Width> gather_interleaved(int line, int column,
                                                               int lines) const {
    Pack<T, Width> pack{};
    const T* cell = staged_line(line) + column;
    const int wrap = 1 - (lines - 1) * staged.pitch;
    ASSAY_UNROLL
    for (int index = 0; index < Width; ++index) {
      pack.set(index, *cell);
      const bool wraps = ++line == lines;
      cell += wraps ? wrap : staged.pitch;
      if (wraps) line = 0;
    }
    return pack;
  }

  // After the last line it goes on from the first, one column further.
  [[nodiscard]] ASSAY_DEVICE Pack<T, Width> gather_wrapping(int line, int column, int lines,
                                                            SomeValid valid) const {
    Pack<T, Width> pack{};
    ASSAY_UNROLL
    for (int index = 0; index < Width; ++index) {
      if (valid(index)) pack.set(index, staged_line(line)[column]);
      if (++line == lines) {
        line = 0;
        ++column;
      }
    }
    return pack;
  }

  [[nodiscard]] ASSAY_DEVICE Pack<T, Width> gather(int line, int column, int lines, SomeValid valid,
                                                   bool is_straight, bool is_aligned) const {
    if (is_straight)
      return is_aligned ? gather_straight(line, column, true)
                        : gather_straight(line, column, false);
    if (staged.skew == 0 && valid.first <= 0 && valid.end >= Width)
      return gather_interleaved(line, column, lines);
    return gather_wrapping(line, column, lines, valid);
  }
};

template <class Out, class Source>
ASSAY_DEVICE void write_transposed(const Source& source, const TransposedGeometry& geometry,
                                   const typename Source::Place& corner, const TileExtent& tile) {
  constexpr int width = Source::template width<Out>;
  const Operand& output = source.operands[Source::output];
  Out* const out = source.template address<Out>(Source::output, corner[Source::output]);
  const bool is_one_run = geometry.is_one_output_run;
  const int run_length = is_one_run ? tile.lines * tile.columns : tile.lines;
  const int packs = is_one_run
                        ? (run_length + misalignment<width>(out) + width - 1) / width
                        : static_cast<int>(geometry.across.divisor * geometry.down.divisor) / width;
  ASSAY_NO_UNROLL
  for (int pack = thread_index(); pack < packs; pack += block_threads()) {
    // A few lanes go along a run and the next few take the next, which is kind to the banks.
    const int lanes_log2 = geometry.lanes_across_log2;
    const NarrowDivision group =
        is_one_run ? NarrowDivision{pack, 0} : divide_narrow(pack >> lanes_log2, geometry.down);
    Out* const run = out + group.remainder * output.stride[1];
    const int first = tile.own +
                      ((group.quotient << lanes_log2) + (pack & ((1 << lanes_log2) - 1))) * width -
                      misalignment<width>(run + tile.own);
    if (group.remainder >= tile.columns || first >= run_length) continue;

    const SomeValid valid{-first, run_length - first};
    const NarrowDivision at = is_one_run && first > 0 ? divide_narrow(first, geometry.across)
                                                      : NarrowDivision{group.remainder, first};
    const bool is_whole = first >= 0 && valid.end >= width;
    const bool is_straight = is_whole && !is_one_run;
    const auto windows =
        source.template request_each<width>([&]<class T>(int input, const T* origin) {
          const InputTile<T, width> part{geometry.input, source.operands[input],
                                         origin + corner[input]};
          return aligned_window(part.gather(at.remainder, at.quotient, tile.lines, valid,
                                            is_straight, geometry.overlap == 0));
        });
    const Pack<Out, width> results = to_pack<Out>(source.values(windows, valid));
    if (is_whole) {
      store_aligned(run + first, results);
    } else {
      store_some(run + first, results, valid);
    }
  }
}

// The output has a stride of 1 along axis 0.
template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_transposed(const __grid_constant__ Source source,
                   const __grid_constant__ TransposedGeometry geometry) {
  static_assert(Source::input_count == 1);
  const Extents& extents = geometry.extents;
  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < geometry.tiles; tile += gridDim.x) {
    const NarrowDivision across = divide_narrow(static_cast<int>(tile), geometry.tiles_across);
    const NarrowDivision down = divide_narrow(across.quotient, geometry.tiles_down);
    const Index left = across.remainder * geometry.across.divisor;
    const Index top = down.remainder * geometry.down.divisor;
    const int own = left > 0 ? geometry.overlap : 0;
    const TileExtent extent{
        own,
        own + static_cast<int>(smaller(extents.axis[0].divisor - left, geometry.across.divisor)),
        static_cast<int>(smaller(extents.axis[1].divisor - top, geometry.down.divisor))};
    auto corner = located_quickly(source.operands, extents, 2, extents.rank, down.quotient);
    corner = advanced(advanced(corner, source.operands, 0, left - own), source.operands, 1, top);

    await_previous_launch();
    source.for_each_input([&]<class T>(int input, const T* origin) {
      const InputTile<T, Source::template width<Out>> part{geometry.input, source.operands[input],
                                                           origin + corner[input]};
      part.start_staging(extent);
    });
    await_copies();
    __syncthreads();
    write_transposed<Out>(source, geometry, corner, extent);
    __syncthreads();  // the next tile overwrites this one
  }
}

}  // namespace assay::detail
