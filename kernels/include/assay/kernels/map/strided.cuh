// The map for any strides. Neighbouring threads take neighbouring positions, one element at a time,
// so alignment does not matter.
#pragma once

#include "assay/kernels/map/dense.cuh"

namespace assay::detail {

template <int Width>
inline constexpr int strided_elements = strided_elements_per_thread(Width);

// `left` positions remain from `first` on.
template <class Out, class Source>
ASSAY_DEVICE void map_narrow_elements(const Source& source, const Extents& extents, int first,
                                      int left) {
  constexpr int count = strided_elements<Source::template width<Out>>;
  // A position past the end repeats the first, which keeps branches from between the loads.
  Array<int, count> positions;
  ASSAY_UNROLL
  for (int step = 0; step < count; ++step)
    positions[step] = first + (step * block_threads() < left ? step * block_threads() : 0);
  typename Source::NarrowPlace places[count] = {};
  locate_narrow(places, source.operands, extents, 0, extents.rank, positions);

  await_previous_launch();
  typename Source::template Elements<count> elements;
  source.for_each_slot(elements, [&](int input, const auto* origin, auto& held) {
    ASSAY_UNROLL
    for (int step = 0; step < count; ++step) held[step] = load(origin + places[step][input]);
  });
  ASSAY_UNROLL
  for (int step = 0; step < count; ++step) {
    const Out result = convert<Out>(source.value_of(elements, step));
    if (step * block_threads() < left)
      *source.template address<Out>(Source::output, places[step][Source::output]) = result;
  }
}

template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_strided(const __grid_constant__ Source source,
                const __grid_constant__ StridedGeometry geometry) {
  const Extents& extents = geometry.extents;
  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < geometry.elements.tiles; tile += gridDim.x) {
    const Range range = tile_range(geometry.elements, tile);
    const Index first = range.begin + thread_index();
    if (geometry.narrow && first < range.end) {
      map_narrow_elements<Out>(source, extents, static_cast<int>(first),
                               static_cast<int>(range.end - first));
      continue;
    }
    await_previous_launch();
    ASSAY_NO_UNROLL
    for (Index position = first; position < range.end; position += block_threads()) {
      map_element<Out>(source, located(typename Source::Place{}, source.operands, extents, 0,
                                       extents.rank, position));
    }
  }
}

}  // namespace assay::detail
