// The row-wise kernel for any strides: the rows reduction finds each row's total, and the same
// lanes then read the row again, mostly from cache, to write it.
#pragma once

#include "assay/kernels/reduce/rows.cuh"
#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

// Writes the run's elements in packs aligned to the output, and returns the range that they cover.
template <bool IsLong, class Function, class Source, class T = typename Function::Element>
ASSAY_DEVICE Range write_packs(const Source& source, const Run<Source>& run,
                               const Function& function, const ParametersOf<Function>& parameters) {
  constexpr int width = pack_width<T>;
  constexpr int in_flight = 2;
  const T* const in = source.template address<const T>(0, run.start[0]);
  T* const out = source.template address<T>(Source::output, run.start[Source::output]);
  const Index head = smaller<Index>((width - misalignment<width>(out)) % width, run.length);
  const Index body_end = head + ((run.length - head) & -Index{width});
  const int pack_step = run.lanes * width;
  Index first = head + run.lane * width;
  if (IsLong && !TakesWeights<Function> && misalignment<width>(in + head) == 0) {
    constexpr int batch = reduce_packs_per_step;
    ASSAY_NO_UNROLL
    for (; first + (batch - 1) * pack_step < body_end; first += batch * pack_step) {
      Array<Pack<T, width>, batch> packs;
      ASSAY_UNROLL
      for (int step = 0; step < batch; ++step)
        packs[step] = load_aligned<width>(in + first + step * pack_step);
      ASSAY_UNROLL
      for (int step = 0; step < batch; ++step) {
        store_aligned(out + first + step * pack_step,
                      applied(function, parameters, packs[step], weights_at<T>(parameters, 0)));
      }
    }
  }
  ASSAY_NO_UNROLL
  for (; first < body_end; first += in_flight * pack_step) {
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
      store_aligned(out + element, applied(function, parameters, windows[step].realigned(),
                                           weights_at<T>(parameters, run.first_index + element)));
    }
  }
  return {head, body_end};
}

template <bool IsLong = false, class Function, class Source, class T = typename Function::Element>
ASSAY_DEVICE void write_run(const Source& source, const Run<Source>& run, bool is_contiguous,
                            const Function& function, const ParametersOf<Function>& parameters) {
  const Range packed =
      is_contiguous ? write_packs<IsLong>(source, run, function, parameters) : Range{0, 0};
  const Index packed_count = packed.end - packed.begin;
  for (Index single = run.lane; single < run.length - packed_count; single += run.lanes) {
    const Index element = single < packed.begin ? single : single + packed_count;
    const auto place = advanced(run.start, source.operands, 0, element);
    *source.template address<T>(1, place[1]) =
        applied_to_one(function, parameters, load(source.template address<const T>(0, place[0])),
                       run.first_index + element);
  }
}

// A lane's share of a whole row, in packs counted from the row's start, whatever its alignment and
// its stride: two packs at a time, then one, and last the part of one.
template <class Reducer, class T>
ASSAY_DEVICE typename Reducer::Accumulator fold_in_fixed_order(const Reducer& reducer,
                                                               const T* first,
                                                               const Operand& operand, Index length,
                                                               int lane, int lanes) {
  constexpr int width = pack_width<T>;
  const Index stride = operand.stride[0];
  const auto request = [&](Index at) {
    return stride == 1 ? fetch<width>(first + at, operand, AllValid{})
                       : aligned_window(gathered<width>(first + at * stride, stride));
  };
  const int step = lanes * width;
  auto total = reducer.identity();
  Index at = lane * width;
  ASSAY_NO_UNROLL
  for (; at + step + width <= length; at += 2 * step) {
    const Window<T, width> windows[] = {request(at), request(at + step)};
    total = reducer.fold(total,
                         joined(widened(windows[0].realigned()), widened(windows[1].realigned())),
                         AllValid{}, {});
  }
  if (at + width <= length)
    total = reducer.fold(total, widened(request(at).realigned()), AllValid{}, {});
  if (const FirstValid tail{static_cast<int>(length % width)}; lane == 0 && tail.count > 0)
    total = reducer.fold(
        total, widened(gathered<width>(first + (length - tail.count) * stride, stride, tail)), tail,
        {});
  return total;
}

// When rows are split, reduce_rows has already left each split's total in the workspace.
template <class Function, bool IsSplit>
__global__ void __launch_bounds__(sizeof(typename Function::Element) == 8 ? doubled_block_threads
                                  : IsSplit                               ? 1024
                                                                          : 768,
                                  1)
    rowwise_strided(const __grid_constant__ RowSource<Function> source,
                    const __grid_constant__ ParametersOf<Function> parameters,
                    const __grid_constant__ ReduceGeometry geometry,
                    const __grid_constant__ StridedRowwiseGeometry strided) {
  const RowsGeometry& rows = strided.rows;
  using Reducer = typename Function::Statistic;
  const Reducer reducer;
  const Index splits = geometry.splits.divisor;
  const int lanes = 1 << rows.row_lanes_log2;
  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < rows.rows.tiles * splits; tile += gridDim.x) {
    const RowShare share = row_share(geometry, rows, tile);
    const auto start = start_of_row(source, geometry, share.exists ? share.row : 0);
    auto total = reducer.identity();
    await_previous_launch();
    if constexpr (IsSplit) {
      const auto* partials = static_cast<const typename Reducer::Accumulator*>(geometry.workspace);
      if (share.exists)
        total = fold_partials(reducer, partials + share.row * splits, splits, share.lane, lanes);
    } else if (share.exists && strided.has_fixed_order) {
      total = fold_in_fixed_order(
          reducer, source.template address<const typename Function::Element>(0, start[0]),
          source.operands[0], geometry.reduced_count, share.lane, lanes);
    } else if (share.exists) {
      total = fold_share(reducer, source, geometry, rows, share, start);
    }
    const Function function(Function::combine_lanes(total, lanes), geometry.reduced_count,
                            parameters);
    if (!share.exists) continue;
    if (share.lane == 0 && share.split == 0) function.save(parameters, geometry, share.row);

    const Run<RowSource<Function>> run{
        advanced(start, source.operands, 0, share.elements.begin), share.elements.begin,
        share.elements.end - share.elements.begin, share.lane, lanes};
    write_run<IsSplit>(source, run, strided.writes_packs, function, parameters);
  }
}

}  // namespace assay::detail
