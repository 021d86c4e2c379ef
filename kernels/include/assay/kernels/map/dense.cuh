// The map for operands whose every pack is aligned and contiguous, or is one element repeated:
// dense tensors, and broadcasts, slices and permutations whose rows are whole packs or halves of
// one.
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

template <class Out, int Width, class Source>
ASSAY_DEVICE void map_row_packs(const Source& source, const DenseGeometry& geometry,
                                int first_pack) {
  constexpr bool is_half = Width < Source::template width<Out>;
  constexpr int steps = (is_half ? 2 : 1) * dense_packs_per_thread;
  using Place = std::conditional_t<is_half, typename Source::NarrowPlace, typename Source::Place>;
  const int left = static_cast<int>(geometry.range.packs.extent) - first_pack;
  // A pack past the end repeats the first, which keeps branches from between the loads.
  Array<int, steps> packs;
  ASSAY_UNROLL
  for (int step = 0; step < steps; ++step)
    packs[step] = first_pack + (step * block_threads() < left ? step * block_threads() : 0);
  Place places[steps] = {};
  locate_narrow(places, source.operands, geometry.extents, 0, geometry.extents.rank, packs);

  await_previous_launch(geometry.admission);
  typename Source::template Windows<Width> windows[steps];
  ASSAY_UNROLL
  for (int step = 0; step < steps; ++step) {
    windows[step] = source.template request_each<Width>([&]<class T>(int input, const T* origin) {
      Pack<T, Width> pack{};
      if (source.operands[input].stride[0] == 0) {
        pack.set(0, load(origin + places[step][input]));
      } else {
        pack = load_aligned<Width>(origin + places[step][input]);
      }
      return aligned_window(pack);
    });
  }
  ASSAY_UNROLL
  for (int step = 0; step < steps; ++step) {
    // Only now, so that no load waits for the one before it.
    Source::for_each_window(windows[step], [&](int input, auto& window) {
      if (source.operands[input].stride[0] == 0) window.low = repeated<Width>(window.low[0]);
    });
    const Pack<Out, Width> results = results_of<Out, Width>(source, windows[step]);
    if (step * block_threads() < left)
      store_aligned(source.template address<Out>(Source::output, places[step][Source::output]),
                    results);
  }
}

template <class Out, class Source, bool HasHalfPacks>
__global__ void __launch_bounds__(max_block_threads)
    map_dense(const __grid_constant__ Source source,
              const __grid_constant__ DenseGeometry geometry) {
  constexpr int width = Source::template width<Out>;
  const PackedRange& range = geometry.range;
  begin_launch(geometry.admission);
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
