// The map for a contiguous output whose inputs are contiguous at any alignment, or repeat with one
// period: a bias, a colour, a scalar. It does far less index arithmetic than the strided map.
#pragma once

#include "assay/kernels/map_dense.cuh"

namespace assay::detail {

// A repeating input comes from cache, so single loads are cheap enough where a pack wraps.
template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> load_cyclic(const T* origin, const Operand& operand, int phase,
                                        int period) {
  const auto step = static_cast<int>(operand.stride[0]);
  if (step == 1 && phase + Width <= period && misalignment<Width>(origin + phase) == 0) {
    return load_aligned<Width>(origin + phase);
  }
  Pack<T, Width> pack{};
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) {
    pack.set(index, load(origin + phase * step));
    phase = phase + 1 == period ? 0 : phase + 1;
  }
  return pack;
}

// The planner leaves a head and a tail long enough that every window lies inside its operand.
template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_cyclic(const __grid_constant__ Source source,
               const __grid_constant__ CyclicGeometry geometry) {
  await_previous_launch();
  constexpr int width = Source::template width<Out>;
  const PackedRange& range = geometry.range;
  const auto period = static_cast<int>(geometry.period.divisor);

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < range.packs.tiles; tile += gridDim.x) {
    const Index first_pack = tile * range.packs.tile + thread_index();
    const Index first = range.head + first_pack * width;
    const int pack_step = block_threads() * width;
    const auto packs_left =
        static_cast<int>(smaller(range.packs.extent - first_pack, range.packs.tile));
    typename Source::template Windows<width> windows[dense_packs_per_thread] = {};
    ASSAY_UNROLL
    for (int step = 0; step < dense_packs_per_thread; ++step) {
      // Plain loads: one of these inputs may be the output.
      source.for_each_window(windows[step], [&](int input, const auto* origin, auto& window) {
        if (step * block_threads() >= packs_left || !source.operands[input].flat) return;
        window = fetch_wide<width>(origin + first + step * pack_step, false);
      });
    }
    ASSAY_UNROLL
    for (int step = 0; step < dense_packs_per_thread; ++step) {
      source.for_each_window(windows[step], [&](int input, const auto* origin, auto& window) {
        if (step * block_threads() >= packs_left || source.operands[input].flat) return;
        const auto phase =
            static_cast<int>(divide(first + step * pack_step, geometry.period).remainder);
        window.low = load_cyclic<width>(origin, source.operands[input], phase, period);
      });
    }
    ASSAY_UNROLL
    for (int step = 0; step < dense_packs_per_thread; ++step) {
      if (step * block_threads() >= packs_left) break;
      store_aligned(source.template address<Out>(Source::output, first + step * pack_step),
                    to_pack<Out>(source.values(windows[step])));
    }
  }

  for_each_edge<width>(range, [&](Index position) {
    auto place = Source::flat_place(position);
    source.for_each_input([&](int input, const auto* /*origin*/) {
      const Operand& operand = source.operands[input];
      if (!operand.flat)
        place[input] = divide(position, geometry.period).remainder * operand.stride[0];
    });
    map_element<Out>(source, place);
  });
}

}  // namespace assay::detail
