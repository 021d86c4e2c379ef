// Softmax for a dense matrix whose rows each take a block. What of a row does not fit in shared
// memory is read twice, the second time soon enough that much of it is still in cache.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/rowwise/rows.cuh"

namespace assay::detail {

// The input and the output are equally far from a pack boundary. Rows that are all staged have
// a form of their own, with fewer registers and so more resident blocks.
template <class T, bool AllStaged>
__global__ void __launch_bounds__(doubled_block_threads,
                                  AllStaged && sizeof(T) < 8
                                      ? sure_resident_threads / doubled_block_threads
                                      : 2)
    softmax_long_rows(const __grid_constant__ Source<Widen, T> source,
                      const __grid_constant__ LongSoftmaxGeometry geometry) {
  await_previous_launch();
  constexpr int width = pack_width<T>;
  const reducers::LogSumExp<T> reducer;
  const T* const staged = reinterpret_cast<const T*>(dynamic_shared_memory());
  const auto pack_at = [&](int at) { return load_aligned<width>(staged + at, false); };
  const int length = geometry.length;
  const int step = block_threads() * width;

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < geometry.rows; tile += gridDim.x) {
    const T* const first = source.template address<const T>(0, tile * length);
    const StagedRow row{place_in_line(first), place_in_line(first) + geometry.staged};
    const int first_whole =
        thread_index() * width + (thread_index() * width < row.begin ? step : 0);
    const Run<Source<Widen, T>> rest{source.flat_place(tile * length + geometry.staged), 0,
                                     length - geometry.staged, thread_index(), block_threads()};
    start_staging_range(first, geometry.staged, source.operands[0]);
    auto total = reducer.identity();
    if constexpr (!AllStaged) total = fold_contiguous_run(reducer, source, rest, total);
    await_copies();
    __syncthreads();

    int at = first_whole;
    ASSAY_NO_UNROLL
    for (; at + step + width <= row.end; at += 2 * step) {
      total = reducer.fold(total, joined(widened(pack_at(at)), widened(pack_at(at + step))),
                           AllValid{}, {});
    }
    if (at + width <= row.end) total = reducer.fold(total, widened(pack_at(at)), AllValid{}, {});
    row.for_each_edge<width>(thread_index(), block_threads(), [&](int edge, SomeValid valid) {
      total = reducer.fold(total, widened(pack_at(edge)), valid, {});
    });
    const Normaliser<T> normalise(combine_exponentials<T>(total, block_threads()));

    if constexpr (!AllStaged) write_softmax_run(source, rest, true, normalise);
    T* const out = source.template address<T>(1, tile * length - row.begin);
    ASSAY_NO_UNROLL
    for (at = first_whole; at + width <= row.end; at += step)
      store_aligned(out + at, normalise(pack_at(at)));
    row.for_each_edge<width>(thread_index(), block_threads(), [&](int edge, SomeValid valid) {
      store_some(out + edge, normalise(pack_at(edge)), valid);
    });
    __syncthreads();  // the next row overwrites this one
  }
}

}  // namespace assay::detail
