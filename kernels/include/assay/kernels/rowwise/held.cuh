// The row-wise kernel for rows of whole, aligned packs that a group of lanes holds in registers.
#pragma once

#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

// It folds in the order of fold_in_fixed_order, so the two give a row the same bits. The launch
// bounds cap the registers at 80.
template <class Function>
__global__ void __launch_bounds__(sizeof(typename Function::Element) < 8 ? 768
                                                                         : doubled_block_threads,
                                  1)
    rowwise_held(const __grid_constant__ RowSource<Function> source,
                 const __grid_constant__ ParametersOf<Function> parameters,
                 const __grid_constant__ ReduceGeometry geometry,
                 const __grid_constant__ HeldRowwiseGeometry held) {
  using T = typename Function::Element;
  constexpr int width = pack_width<T>;
  const typename Function::Statistic reducer;
  const int lanes = 1 << held.lanes_log2;
  const int column = (thread_index() & (lanes - 1)) * width;
  const int step = lanes * width;

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < held.rows.tiles; tile += gridDim.x) {
    const Index row = tile * held.rows.tile + (thread_index() >> held.lanes_log2);
    const bool exists = row < held.rows.extent;
    const int left = exists ? held.length - column : 0;
    const auto start = row_offsets(source.operands, geometry, exists ? row : 0);
    const T* in = source.template address<const T>(0, start[0] + column);
    T* out = source.template address<T>(1, start[1] + column);

    await_previous_launch();
    Array<Pack<T, width>, held_packs> packs{};
    ASSAY_UNROLL
    for (int pack = 0; pack < held_packs; ++pack, in += step) {
      if (pack * step < left) packs[pack] = load_aligned<width>(in);
    }

    auto total = reducer.identity();
    ASSAY_UNROLL
    for (int pack = 0; pack < held_packs; pack += 2) {
      if (pack * step >= left) break;
      if ((pack + 1) * step < left) {
        total = reducer.fold(total, joined(widened(packs[pack]), widened(packs[pack + 1])),
                             AllValid{}, {});
      } else {
        total = reducer.fold(total, widened(packs[pack]), AllValid{}, {});
      }
    }
    // Each pack's weights are requested a step ahead, since nvcc cannot move a load above a store.
    const auto weights_of = [&](int pack) {
      return weights_at<T, true>(parameters, pack * step < left ? column + pack * step : 0);
    };
    auto weights = weights_of(0);
    const Function function(Function::combine_lanes(total, lanes), held.length, parameters);

    ASSAY_UNROLL
    for (int pack = 0; pack < held_packs; ++pack, out += step) {
      if (pack * step >= left) break;
      const auto results = applied(function, parameters, packs[pack], weights);
      if (pack + 1 < held_packs) weights = weights_of(pack + 1);
      store_aligned(out, results);
    }
    if (exists && column == 0) function.save(parameters, geometry, row);
  }
}

}  // namespace assay::detail
