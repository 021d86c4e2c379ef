// Softmax along one axis: the rows reduction finds each row's peak and sum, and the same lanes then
// read the row again, mostly from cache, to write it.
#pragma once

#include "assay/kernels/functors/statistics.cuh"
#include "assay/kernels/reduce/rows.cuh"
#include "assay/kernels/rowwise/arguments.hpp"

namespace assay::detail {

template <class T>
class Normaliser {
 public:
  using Real = Computed<T>;

  Normaliser() = default;
  ASSAY_DEVICE explicit Normaliser(const typename reducers::LogSumExp<T>::Accumulator& row)
      : peak_(row.peak),
        scale_(isfinite(row.peak) ? operations::Div{}(Real{1}, row.sum) : not_a_number<Real>) {}

  ASSAY_DEVICE static Real exponential(Real exponent) {
    if constexpr (std::is_same_v<T, __half>) {
      return flushing_fast_exp(exponent);
    } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
      return __expf(exponent);  // bf16 has float's subnormal range
    } else {
      return operations::Exp{}(exponent);
    }
  }

  ASSAY_DEVICE Real operator()(T element) const {
    return operations::Mul{}(exponential(widen(element) - peak_), scale_);
  }

  template <int Width>
  ASSAY_DEVICE Pack<T, Width> operator()(const Pack<T, Width>& pack) const {
    Array<Real, Width> values;
    ASSAY_UNROLL
    for (int index = 0; index < Width; ++index) values[index] = (*this)(pack[index]);
    return to_pack<T>(values);
  }

 private:
  Real peak_;
  Real scale_;
};

struct HigherPeak {
  template <class Real>
  [[nodiscard]] ASSAY_DEVICE Real combine(Real a, Real b) const {
    return fmax(a, b);
  }
};

// As combine_group, but the lanes agree on their peak first, and so rescale once and not at every
// level.
template <class T, class Accumulator>
ASSAY_DEVICE Accumulator combine_exponentials(const Accumulator& own, int lanes) {
  const auto peak = combine_group(HigherPeak{}, own.peak, lanes);
  return {peak, combine_group(reducers::PlainSum<T>{}, reducers::LogSumExp<T>::rescaled(own, peak),
                              lanes)};
}

// Writes the run's elements in packs aligned to the output, and returns the range that they cover.
template <class T, class Source>
ASSAY_DEVICE Range write_softmax_packs(const Source& source, const Run<Source>& run,
                                       const Normaliser<T>& normalise) {
  constexpr int width = pack_width<T>;
  constexpr int in_flight = 2;
  const T* const in = source.template address<const T>(0, run.start[0]);
  T* const out = source.template address<T>(Source::output, run.start[Source::output]);
  const Index head = smaller<Index>((width - misalignment<width>(out)) % width, run.length);
  const Index body_end = head + ((run.length - head) & -Index{width});
  const int pack_step = run.lanes * width;
  ASSAY_NO_UNROLL
  for (Index first = head + run.lane * width; first < body_end; first += in_flight * pack_step) {
    Window<T, width> windows[in_flight];
    ASSAY_UNROLL
    for (int step = 0; step < in_flight; ++step) {
      const Index element = first + step * pack_step;
      if (element >= body_end) break;
      windows[step] = fetch<width>(in + element, source.operands[0], AllValid{});
    }
    ASSAY_UNROLL
    for (int step = 0; step < in_flight; ++step) {
      const Index element = first + step * pack_step;
      if (element >= body_end) break;
      store_aligned(out + element, normalise(windows[step].realigned()));
    }
  }
  return {head, body_end};
}

template <class T, class Source>
ASSAY_DEVICE void write_softmax_run(const Source& source, const Run<Source>& run,
                                    bool is_contiguous, const Normaliser<T>& normalise) {
  const Range packed = is_contiguous ? write_softmax_packs(source, run, normalise) : Range{0, 0};
  const Index packed_count = packed.end - packed.begin;
  for (Index single = run.lane; single < run.length - packed_count; single += run.lanes) {
    const Index element = single < packed.begin ? single : single + packed_count;
    const auto place = advanced(run.start, source.operands, 0, element);
    *source.template address<T>(1, place[1]) =
        convert<T>(normalise(load(source.template address<const T>(0, place[0]))));
  }
}

// When rows are split, reduce_rows has already left each split's total in the workspace.
template <class T>
__global__ void __launch_bounds__(max_block_threads)
    softmax_rows(const __grid_constant__ Source<Widen, T> source,
                 const __grid_constant__ ReduceGeometry geometry,
                 const __grid_constant__ RowsGeometry rows) {
  await_previous_launch();
  using Reducer = reducers::LogSumExp<T>;
  const Reducer reducer;
  const Index splits = geometry.splits.divisor;
  const int lanes = 1 << rows.row_lanes_log2;
  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < rows.rows.tiles * splits; tile += gridDim.x) {
    const RowShare share = row_share(geometry, rows, tile);
    const auto start = start_of_row(source, geometry, share.exists ? share.row : 0);
    auto total = reducer.identity();
    if (share.exists && splits > 1) {
      const auto* partials = static_cast<const typename Reducer::Accumulator*>(geometry.workspace);
      total = fold_partials(reducer, partials + share.row * splits, splits, share.lane, lanes);
    } else if (share.exists) {
      total = fold_share(reducer, source, geometry, rows, share, start);
    }
    const Normaliser<T> normalise(combine_group(reducer, total, lanes));
    if (!share.exists) continue;

    const Run<Source<Widen, T>> run{advanced(start, source.operands, 0, share.elements.begin), 0,
                                    share.elements.end - share.elements.begin, share.lane, lanes};
    write_softmax_run(source, run, rows.packed && source.operands[1].stride[0] == 1, normalise);
  }
}

}  // namespace assay::detail
