// The map for operands whose every pack is aligned and contiguous, or is one element repeated:
// dense tensors, and broadcasts, slices and permutations whose rows are whole packs or halves of
// one. Two or four rows may be interleaved.
#pragma once

#include "assay/kernels/map/packed.cuh"

namespace assay::detail {

template <class Out, class Source>
ASSAY_DEVICE void map_flat_packs(const Source& source, const PackedRange& range, Index first_pack) {
  constexpr int width = Source::template width<Out>;
  typename Source::template Windows<width> windows[dense_packs_per_thread];
  ASSAY_UNROLL
  for (int step = 0; step < dense_packs_per_thread; ++step) {
    const Index pack = first_pack + step * block_threads();
    if (pack >= range.packs.extent) break;
    windows[step] = source.template request_each<width>([&](int /*input*/, const auto* origin) {
      return aligned_window(load_aligned<width>(origin + range.head + pack * width));
    });
  }
  ASSAY_UNROLL
  for (int step = 0; step < dense_packs_per_thread; ++step) {
    const Index pack = first_pack + step * block_threads();
    if (pack >= range.packs.extent) break;
    store_aligned(source.template address<Out>(Source::output, range.head + pack * width),
                  results_of<Out, width>(source, windows[step]));
  }
}

// A pack past the end repeats the first, which keeps branches from between the loads.
template <class Place, int Steps, class Source>
ASSAY_DEVICE void locate_packs(Place (&places)[Steps], const Source& source,
                               const DenseGeometry& geometry, int first_pack, int left) {
  Array<int, Steps> packs;
  ASSAY_UNROLL
  for (int step = 0; step < Steps; ++step)
    packs[step] = first_pack + (step * block_threads() < left ? step * block_threads() : 0);
  locate_narrow(places, source.operands, geometry.extents, 0, geometry.extents.rank, packs);
}

// Of an input that repeats along its rows, only the first element.
template <int Width, class Source, class OffsetOf>
ASSAY_DEVICE auto request_row_packs(const Source& source, OffsetOf offset_of) {
  return source.template request_each<Width>([&]<class T>(int input, const T* origin) {
    Pack<T, Width> pack{};
    if (source.operands[input].stride[0] == 0) {
      pack.set(0, load(origin + offset_of(input)));
    } else {
      pack = load_aligned<Width>(origin + offset_of(input));
    }
    return aligned_window(pack);
  });
}

// A step of its own, so that no load waits for the one before it.
template <class Out, int Width, class Source>
ASSAY_DEVICE Pack<Out, Width> results_of_row_packs(
    const Source& source, typename Source::template Windows<Width>& windows) {
  Source::for_each_window(windows, [&](int input, auto& window) {
    if (source.operands[input].stride[0] == 0) window.low = repeated<Width>(window.low[0]);
  });
  return results_of<Out, Width>(source, windows);
}

template <class Out, int Width, class Source>
ASSAY_DEVICE void map_row_packs(const Source& source, const DenseGeometry& geometry,
                                int first_pack) {
  constexpr bool is_half = Width < Source::template width<Out>;
  constexpr int steps = (is_half ? 2 : 1) * dense_packs_per_thread;
  using Place = std::conditional_t<is_half, typename Source::NarrowPlace, typename Source::Place>;
  const int left = static_cast<int>(geometry.range.packs.extent) - first_pack;
  Place places[steps] = {};
  locate_packs(places, source, geometry, first_pack, left);

  await_previous_launch(geometry.admission);
  typename Source::template Windows<Width> windows[steps];
  ASSAY_UNROLL
  for (int step = 0; step < steps; ++step)
    windows[step] =
        request_row_packs<Width>(source, [&](int input) { return places[step][input]; });
  ASSAY_UNROLL
  for (int step = 0; step < steps; ++step) {
    const auto results = results_of_row_packs<Out, Width>(source, windows[step]);
    if (step * block_threads() < left)
      store_aligned(source.template address<Out>(Source::output, places[step][Source::output]),
                    results);
  }
}

template <class Out, int Parts, class Source>
ASSAY_DEVICE void map_zipped_packs(const Source& source, const DenseGeometry& geometry,
                                   int first_pack) {
  constexpr int width = Source::template width<Out> / Parts;
  const int left = static_cast<int>(geometry.range.packs.extent) - first_pack;
  typename Source::NarrowPlace places[dense_packs_per_thread] = {};
  locate_packs(places, source, geometry, first_pack, left);

  await_previous_launch(geometry.admission);
  typename Source::template Windows<width> windows[dense_packs_per_thread][Parts];
  ASSAY_UNROLL
  for (int step = 0; step < dense_packs_per_thread; ++step) {
    ASSAY_UNROLL
    for (int part = 0; part < Parts; ++part) {
      windows[step][part] = request_row_packs<width>(source, [&](int input) {
        return places[step][input] + part * geometry.part_steps[input];
      });
    }
  }
  ASSAY_UNROLL
  for (int step = 0; step < dense_packs_per_thread; ++step) {
    Pack<Out, Parts * width> zipped{};
    ASSAY_UNROLL
    for (int part = 0; part < Parts; ++part) {
      const auto results = results_of_row_packs<Out, width>(source, windows[step][part]);
      ASSAY_UNROLL
      for (int index = 0; index < width; ++index) zipped.set(index * Parts + part, results[index]);
    }
    if (step * block_threads() < left)
      store_aligned(source.template address<Out>(Source::output, places[step][Source::output]),
                    zipped);
  }
}

template <class Out, class Source, bool HasHalfPacks>
__global__ void __launch_bounds__(max_block_threads)
    map_dense(const __grid_constant__ Source source,
              const __grid_constant__ DenseGeometry geometry) {
  constexpr int width = Source::template width<Out>;
  const PackedRange& range = geometry.range;
  begin_launch(geometry.admission);
  if constexpr (HasHalfPacks) {
    if (geometry.zipped_parts != 0) {
      return for_each_tile(range, [&](Index first) {
        if (geometry.zipped_parts == 2)
          map_zipped_packs<Out, 2>(source, geometry, static_cast<int>(first));
        if (geometry.zipped_parts == 4)
          map_zipped_packs<Out, 4>(source, geometry, static_cast<int>(first));
      });
    }
  }
  if (HasHalfPacks || geometry.extents.rank > 0) {
    for_each_tile(range, [&](Index first) {
      map_row_packs<Out, HasHalfPacks ? width / 2 : width>(source, geometry,
                                                           static_cast<int>(first));
    });
    return;
  }

  // Blocks that start ahead of their turn bring their arguments into cache.
  const Index first_pack = blockIdx.x * range.packs.tile + thread_index();
  if (geometry.admission == Admission::at_start && first_pack < range.packs.extent) {
    source.for_each_input(
        [&](int /*input*/, const auto* origin) { prefetch(origin + first_pack * width); });
    prefetch(source.template address<Out>(Source::output, first_pack * width));
  }
  await_previous_launch(geometry.admission);
  for_each_tile(range, [&](Index first) { map_flat_packs<Out>(source, range, first); });
  for_each_edge<width>(
      range, [&](Index position) { map_element<Out>(source, Source::flat_place(position)); });
}

}  // namespace assay::detail
