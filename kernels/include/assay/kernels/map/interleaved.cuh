// The map that interleaves a few long lines of one input, such as the channels of an image. They go
// to shared memory in aligned packs, and each thread gathers packs of the output from there.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/map/packed.cuh"

namespace assay::detail {

// Returns where the first line starts.
template <class T>
ASSAY_DEVICE const T* stage_lines(const T* corner, const Operand& operand,
                                  const InterleavedGeometry& geometry, int lines, int columns) {
  constexpr int width = pack_width<T>;
  T* const staged = reinterpret_cast<T*>(dynamic_shared_memory()) + misalignment<width>(corner);
  const bool wide =
      can_fetch_wide<width>(corner, operand, columns) &&
      can_fetch_wide<width>(corner + (lines - 1) * operand.stride[0], operand, columns);
  ASSAY_NO_UNROLL
  for (int pack = thread_index(); pack < lines * static_cast<int>(geometry.line_packs.divisor);
       pack += block_threads()) {
    const auto [line, pack_in_line] = divide_narrow(pack, geometry.line_packs);
    const T* const from = corner + line * operand.stride[0];
    T* const to = staged + line * geometry.pitch;
    const int at = pack_in_line * width - misalignment<width>(from);
    if (at >= columns) continue;
    if (wide || can_fetch_wide<width>(from + at, operand)) {
      start_copy_to_shared(to + at, from + at);
    } else {
      store_to_shared(to + at, load_some<width>(from + at, SomeValid{-at, columns - at}));
    }
  }
  await_copies();
  __syncthreads();
  return staged;
}

template <class Out, class Source, class T>
ASSAY_DEVICE void write_interleaved(const Source& source, const InterleavedGeometry& geometry,
                                    const T* staged, Out* out, int count) {
  constexpr int width = Source::template width<Out>;
  const Divider& by_lines = geometry.extents.axis[0];
  const auto lines = static_cast<int>(by_lines.divisor);
  ASSAY_NO_UNROLL
  for (int first = thread_index() * width - misalignment<sector_bytes / sizeof(Out)>(out);
       first < count; first += block_threads() * width) {
    if (first < 0 || first + width > count) {
      ASSAY_NO_UNROLL
      for (int at = first < 0 ? 0 : first; at < smaller(first + width, count); ++at) {
        const auto [column, line] = divide_narrow(at, by_lines);
        out[at] = convert<Out>(source.function(staged[line * geometry.pitch + column]));
      }
      continue;
    }
    auto [column, line] = divide_narrow(first, by_lines);
    const T* cell = staged + line * geometry.pitch + column;
    Pack<T, width> pack{};
    ASSAY_UNROLL
    for (int index = 0; index < width; ++index) {
      pack.set(index, *cell);
      const bool wraps = ++line == lines;
      cell += wraps ? 1 - (lines - 1) * geometry.pitch : geometry.pitch;
      if (wraps) line = 0;
    }
    store_aligned(out + first, results_of<Out, width>(source, {{aligned_window(pack)}}));
  }
}

template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_interleaved(const __grid_constant__ Source source,
                    const __grid_constant__ InterleavedGeometry geometry) {
  static_assert(Source::input_count == 1);
  const Extents& extents = geometry.extents;
  const auto lines = static_cast<int>(extents.axis[0].divisor);
  ASSAY_NO_UNROLL
  for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(geometry.tiles);
       tile += gridDim.x) {
    const auto [plane, in_plane] = divide_narrow(static_cast<int>(tile), geometry.plane_tiles);
    const int top = in_plane * geometry.tile_columns;
    const int columns =
        smaller(static_cast<int>(extents.axis[1].divisor) - top, geometry.tile_columns);
    const auto corner = advanced(located_narrow(source.operands, extents, 2, extents.rank, plane),
                                 source.operands, 1, top);
    await_previous_launch();
    source.for_each_input([&](int input, const auto* origin) {
      write_interleaved(
          source, geometry,
          stage_lines(origin + corner[input], source.operands[input], geometry, lines, columns),
          source.template address<Out>(Source::output, corner[Source::output]), lines * columns);
    });
    __syncthreads();  // the next tile overwrites this one
  }
}

}  // namespace assay::detail
