// The map for operands whose every pack is aligned and contiguous, or is one element repeated:
// dense tensors, and broadcasts, slices and permutations whose rows are whole packs.
#pragma once

#include "assay/kernels/common/hardware.cuh"
#include "assay/kernels/common/source.cuh"
#include "assay/kernels/map/arguments.hpp"

namespace assay::detail {

template <class Out, class Source>
ASSAY_DEVICE void map_element(const Source& source, const typename Source::Place& place) {
  *source.template address<Out>(Source::output, place[Source::output]) =
      convert<Out>(source.value_at(place));
}

// The first block visits the positions of the head and the tail.
template <int Width, class Visit>
ASSAY_DEVICE void for_each_edge(const PackedRange& range, Visit visit) {
  if (blockIdx.x != 0) return;
  const Index packed = range.packs.extent * Width;
  const auto edges = static_cast<int>(range.count - packed);
  ASSAY_NO_UNROLL
  for (int edge = thread_index(); edge < edges; edge += block_threads()) {
    visit(edge < range.head ? edge : packed + edge);
  }
}

// For a flat output. The strides of flat inputs are not in `extents`.
template <class Out, class Source>
ASSAY_DEVICE void map_edges_of_rows(const Source& source, const PackedRange& range,
                                    const Extents& extents) {
  for_each_edge<Source::template width<Out>>(range, [&](Index position) {
    auto place =
        located(typename Source::Place{}, source.operands, extents, 0, extents.rank, position);
    source.for_each_input([&](int input, const auto* /*origin*/) {
      if (source.operands[input].flat) place[input] = position;
    });
    place[Source::output] = position;
    map_element<Out>(source, place);
  });
}

// `count` times `first`, and then `rest`.
template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> two_runs(const T& first, const T& rest, int count) {
  Pack<T, Width> pack = repeated<Width>(first);
  const Pack<T, Width> later = repeated<Width>(rest);
  const int bits = smaller(count, Width) * 8 * static_cast<int>(sizeof(T));
  ASSAY_UNROLL
  for (int word = 0; word < Pack<T, Width>::word_count; ++word) {
    const int own_bits = bits - 32 * word;
    const std::uint32_t others = high_bits_from(own_bits > 0 ? own_bits : 0);
    pack.words[word] = (pack.words[word] & ~others) | (later.words[word] & others);
  }
  return pack;
}

// Calls `map_packs(first)` with the first of each few packs that this thread takes.
template <class MapPacks>
ASSAY_DEVICE void for_each_tile(const PackedRange& range, MapPacks map_packs) {
  ASSAY_NO_UNROLL
  for (Index first = blockIdx.x * range.packs.tile + thread_index(); first < range.packs.extent;
       first += gridDim.x * range.packs.tile) {
    map_packs(first);
  }
}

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
                  to_pack<Out>(source.values(windows[step])));
  }
}

template <class Out, class Source>
ASSAY_DEVICE void map_row_packs(const Source& source, const DenseGeometry& geometry,
                                int first_pack) {
  constexpr int width = Source::template width<Out>;
  const int left = static_cast<int>(geometry.range.packs.extent) - first_pack;
  // A pack past the end repeats the first, which keeps branches from between the loads.
  Array<int, dense_packs_per_thread> packs;
  ASSAY_UNROLL
  for (int step = 0; step < dense_packs_per_thread; ++step)
    packs[step] = first_pack + (step * block_threads() < left ? step * block_threads() : 0);
  typename Source::Place places[dense_packs_per_thread] = {};
  locate_narrow(places, source.operands, geometry.extents, 0, geometry.extents.rank, packs);

  await_previous_launch(geometry.admission);
  typename Source::template Windows<width> windows[dense_packs_per_thread];
  ASSAY_UNROLL
  for (int step = 0; step < dense_packs_per_thread; ++step) {
    windows[step] = source.template request_each<width>([&]<class T>(int input, const T* origin) {
      Pack<T, width> pack{};
      if (source.operands[input].stride[0] == 0) {
        pack.set(0, load(origin + places[step][input]));
      } else {
        pack = load_aligned<width>(origin + places[step][input]);
      }
      return aligned_window(pack);
    });
  }
  ASSAY_UNROLL
  for (int step = 0; step < dense_packs_per_thread; ++step) {
    // Only now, so that no load waits for the one before it.
    Source::for_each_window(windows[step], [&](int input, auto& window) {
      if (source.operands[input].stride[0] == 0) window.low = repeated<width>(window.low[0]);
    });
    const Pack<Out, width> results = to_pack<Out>(source.values(windows[step]));
    if (step * block_threads() < left)
      store_aligned(source.template address<Out>(Source::output, places[step][Source::output]),
                    results);
  }
}

template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_dense(const __grid_constant__ Source source,
              const __grid_constant__ DenseGeometry geometry) {
  constexpr int width = Source::template width<Out>;
  const PackedRange& range = geometry.range;
  begin_launch(geometry.admission);
  if (geometry.extents.rank > 0) {
    for_each_tile(
        range, [&](Index first) { map_row_packs<Out>(source, geometry, static_cast<int>(first)); });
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
