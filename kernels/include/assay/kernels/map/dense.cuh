// The map for contiguous operands that reach a pack boundary at the same element.
#pragma once

#include "assay/kernels/common/hardware.cuh"
#include "assay/kernels/common/source.cuh"
#include "assay/kernels/map/arguments.hpp"

namespace assay::detail {

template <class Out, class Source>
ASSAY_DEVICE void map_element(const Source& source, const typename Source::Place& place) {
  *source.template address<Out>(Source::output, place[Source::output]) =
      convert<Out>(source.template value_at<true>(place));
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

template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_dense(const __grid_constant__ Source source, const __grid_constant__ PackedRange range) {
  constexpr int width = Source::template width<Out>;
  Index first_pack = blockIdx.x * range.packs.tile + thread_index();
  // The time of so few blocks is all latency. They start ahead of their turn and bring their
  // arguments into cache, where a larger grid would only crowd out the launch before it.
  constexpr unsigned few_blocks = 64;
  if (gridDim.x <= few_blocks) admit_next_launch();
  if (gridDim.x <= few_blocks && first_pack < range.packs.extent) {
    source.for_each_input(
        [&](int /*input*/, const auto* origin) { prefetch(origin + first_pack * width); });
    prefetch(source.template address<Out>(Source::output, first_pack * width));
  }
  await_previous_launch<false>();

  ASSAY_NO_UNROLL
  for (; first_pack < range.packs.extent; first_pack += gridDim.x * range.packs.tile) {
    typename Source::template Windows<width> windows[dense_packs_per_thread];
    ASSAY_UNROLL
    for (int step = 0; step < dense_packs_per_thread; ++step) {
      const Index pack = first_pack + step * block_threads();
      if (pack >= range.packs.extent) break;
      windows[step] = source.template request_each<width>([&](int input, const auto* origin) {
        return aligned_window(load_aligned<width>(origin + range.head + pack * width,
                                                  !source.operands[input].in_place));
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

  for_each_edge<width>(
      range, [&](Index position) { map_element<Out>(source, Source::flat_place(position)); });
}

}  // namespace assay::detail
