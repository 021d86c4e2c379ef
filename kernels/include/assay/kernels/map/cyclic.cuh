// The map for a contiguous output whose inputs are contiguous at any alignment, or repeat with one
// period: a bias, a colour, a scalar. It does far less index arithmetic than the strided map.
#pragma once

#include "assay/kernels/map/dense.cuh"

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
    const int end =
        static_cast<int>(smaller(range.packs.extent - first_pack, range.packs.tile)) * width;
    // Prefetches keep memory busy while the loop below stays rolled and light on registers.
    source.for_each_input([&](int input, const auto* origin) {
      if (!geometry.prefetches || !source.operands[input].flat) return;
      ASSAY_UNROLL
      for (int step = 1; step < dense_packs_per_thread; ++step) {
        if (step * pack_step < end) prefetch(origin + first + step * pack_step);
      }
    });
    auto phase = static_cast<int>(divide(first, geometry.period).remainder);
    ASSAY_NO_UNROLL
    for (int ahead = 0; ahead < end; ahead += pack_step) {
      const auto windows = source.template request_each<width>([&](int input, const auto* origin) {
        const Operand& operand = source.operands[input];
        // Plain loads: a flat input may be the output.
        return operand.flat ? fetch_wide<width>(origin + first + ahead, false)
                            : aligned_window(load_cyclic<width>(origin, operand, phase, period));
      });
      store_aligned(source.template address<Out>(Source::output, first + ahead),
                    to_pack<Out>(source.values(windows)));
      phase += geometry.phase_step;
      if (phase >= period) phase -= period;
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
