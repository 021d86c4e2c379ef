// The reduction that gives each output a group of lanes, from one to a whole block, and splits long
// rows across blocks. It takes any strides; a full reduction is one row. It awaits the previous
// launch only at each load, so its index arithmetic overlaps that launch: on an H200, 0.2 us a
// call.
#pragma once

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/functors/reducers.cuh"
#include "assay/kernels/reduce/deliver.cuh"

namespace assay::detail {

// One thread's part of a tile.
struct RowShare {
  Index row;
  Index split;
  Range segments;
  Range elements;
  int lane;
  bool exists;
};

ASSAY_DEVICE RowShare row_share(const ReduceGeometry& geometry, const RowsGeometry& rows,
                                Index tile) {
  RowShare share{0, 0, {0, rows.segments.extent}, {0, rows.elements.extent}, 0, false};
  if (geometry.splits.divisor > 1) {
    const Division split = divide(tile, geometry.splits);
    const Division piece = divide(split.remainder, rows.pieces);
    tile = split.quotient;
    share.split = split.remainder;
    share.segments = tile_range(rows.segments, piece.quotient);
    share.elements = tile_range(rows.elements, piece.remainder);
  }
  share.row = tile * rows.rows.tile + (thread_index() >> rows.row_lanes_log2);
  share.lane = thread_index() & ((1 << rows.row_lanes_log2) - 1);
  share.exists = share.row < rows.rows.extent;
  return share;
}

// A run of elements along axis 0 that `lanes` threads walk together.
template <class Source>
struct Run {
  typename Source::Place start;
  Index first_index;
  Index length;
  int lane;
  int lanes;
};

template <class Reducer, class Source, class Accumulator>
ASSAY_DEVICE Accumulator fold_strided_run(const Reducer& reducer, const Source& source,
                                          const Run<Source>& run, Accumulator total) {
  await_previous_launch();
  ASSAY_NO_UNROLL
  for (Index first = run.lane; first < run.length; first += reduce_packs_per_step * run.lanes) {
    Array<typename Source::Value, reduce_packs_per_step> values{};
    SomeValid valid{0, 0};
    ASSAY_UNROLL
    for (int step = 0; step < reduce_packs_per_step; ++step) {
      const Index element = first + step * run.lanes;
      if (element >= run.length) continue;
      values[step] = source.value_at(advanced(run.start, source.operands, 0, element));
      valid.end = step + 1;
    }
    total = fold(reducer, total, values, valid, {run.first_index + first, run.lanes});
  }
  return total;
}

// Calls `visit(windows, element, left)` for this lane's packs in `body`, a few at a time and in
// rising order. The packs of the first input are aligned. Those `left` or more elements after the
// first repeat it, which keeps branches from between the loads.
template <int InFlight, class Source, class Visit>
ASSAY_DEVICE void for_each_step(const Source& source, const Run<Source>& run, Range body,
                                Visit visit) {
  constexpr int width = Source::template width<>;
  const int pack_step = run.lanes * width;
  ASSAY_NO_UNROLL
  for (Index first = body.begin + run.lane * width; first < body.end;
       first += InFlight * pack_step) {
    const auto left = static_cast<int>(smaller<Index>(body.end - first, InFlight * pack_step));
    await_previous_launch();
    typename Source::template Windows<width> windows[InFlight];
    ASSAY_UNROLL
    for (int step = 0; step < InFlight; ++step) {
      const int ahead = step * pack_step < left ? step * pack_step : 0;
      windows[step] = source.template request_each<width>([&](int input, const auto* origin) {
        const auto* address = origin + run.start[input] + first + ahead;
        return input == 0 ? aligned_window(load_aligned<width>(address))
                          : fetch<width>(address, source.operands[input], AllValid{});
      });
    }
    visit(windows, first, left);
  }
}

template <class Reducer, class Source, class Windows>
ASSAY_DEVICE auto extreme_in(const Source& source, const Windows& windows) {
  if constexpr (OneOf<Source, detail::Source<Widen, __half>,
                      detail::Source<Widen, __nv_bfloat16>>) {
    return Reducer::extreme_of(slot<0>(windows).low);
  } else {
    return Reducer::extreme_of(source.values(windows), AllValid{});
  }
}

template <class Reducer, class Source, class Accumulator>
ASSAY_DEVICE Accumulator fold_whole_packs(const Reducer& reducer, const Source& source,
                                          const Run<Source>& run, Range body, Accumulator total) {
  constexpr int width = Source::template width<>;
  constexpr int in_flight = Source::input_count == 1 ? reduce_packs_per_step : 2;
  const int pack_step = run.lanes * width;
  if constexpr (PicksOneElement<Reducer>) {
    // Only the best pack is searched for its element.
    auto best = reducer.identity().value;
    typename Source::template Windows<width> best_pack{};
    Index best_element = -1;
    for_each_step<in_flight>(source, run, body, [&](const auto& windows, Index element, int) {
      ASSAY_UNROLL
      for (int step = 0; step < in_flight; ++step) {  // a repeated pack cannot beat itself
        const auto extreme = extreme_in<Reducer>(source, windows[step]);
        if (!Reducer::beats(extreme, best) && (step > 0 || best_element >= 0)) continue;
        best = extreme;
        best_pack = windows[step];
        best_element = element + step * pack_step;
      }
    });
    if (best_element < 0) return total;
    return fold(reducer, total, source.values(best_pack), AllValid{},
                {run.first_index + best_element, 1});
  } else {
    for_each_step<in_flight>(source, run, body, [&](const auto& windows, Index element, int left) {
      if constexpr (JoinsAtACost<Reducer>) {
        if ((in_flight - 1) * pack_step < left) {
          ASSAY_UNROLL
          for (int step = 0; step < in_flight; step += 2) {
            total = fold(reducer, total,
                         joined(source.values(windows[step]), source.values(windows[step + 1])),
                         AllValid{}, {});
          }
          return;
        }
      }
      ASSAY_UNROLL
      for (int step = 0; step < in_flight; ++step) {
        // Cheap folds drop a repeated pack without a branch, behind which nvcc would move its load.
        const bool is_repeat = step > 0 && step * pack_step >= left;
        if (JoinsAtACost<Reducer> && (is_repeat || step == in_flight - 1)) break;
        const auto folded =
            fold(reducer, total, source.values(windows[step]), AllValid{},
                 {run.first_index + element + (is_repeat ? 0 : step * pack_step), 1});
        total = is_repeat ? total : folded;
      }
    });
    return total;
  }
}

// Packs are aligned to the first input. The head and the tail are packs too, with the elements
// outside the run masked off.
template <class Reducer, class Source, class Accumulator>
ASSAY_DEVICE Accumulator fold_contiguous_run(const Reducer& reducer, const Source& source,
                                             const Run<Source>& run, Accumulator total) {
  constexpr int width = Source::template width<>;
  int skipped = 0;
  source.for_each_input([&](int input, const auto* origin) {
    if (input == 0) skipped = misalignment<width>(origin + run.start[0]);
  });
  const Index head = smaller<Index>(skipped == 0 ? 0 : width - skipped, run.length);
  const Index body_end = head + ((run.length - head) & -Index{width});
  total = fold_whole_packs(reducer, source, run, {head, body_end}, total);
  if (head == 0 && body_end == run.length) return total;
  ASSAY_NO_UNROLL
  for (int edge = run.lane; edge < 2; edge += run.lanes) {
    const Index element = edge == 0 ? -skipped : body_end;
    const SomeValid valid = edge == 0 ? SomeValid{skipped, skipped + static_cast<int>(head)}
                                      : SomeValid{0, static_cast<int>(run.length - body_end)};
    if (valid.first == valid.end) continue;
    await_previous_launch();
    const auto window = source.template request_each<width>([&](int input, const auto* origin) {
      return fetch<width>(origin + run.start[input] + element, source.operands[input], valid);
    });
    total =
        fold(reducer, total, source.values(window, valid), valid, {run.first_index + element, 1});
  }
  return total;
}

template <class Reducer, class Source>
ASSAY_DEVICE typename Reducer::Accumulator fold_share(const Reducer& reducer, const Source& source,
                                                      const ReduceGeometry& geometry,
                                                      const RowsGeometry& rows,
                                                      const RowShare& share,
                                                      const typename Source::Place& row_start) {
  const int lanes = 1 << rows.segment_lanes_log2;
  const int side_by_side = 1 << (rows.row_lanes_log2 - rows.segment_lanes_log2);
  const auto piece_start = advanced(row_start, source.operands, 0, share.elements.begin);
  auto total = reducer.identity();
  ASSAY_NO_UNROLL
  for (Index segment = share.segments.begin + (share.lane >> rows.segment_lanes_log2);
       segment < share.segments.end; segment += side_by_side) {
    const Run<Source> run{
        located(piece_start, source.operands, geometry.extents, 1, geometry.first_kept, segment),
        segment * rows.elements.extent + share.elements.begin,
        share.elements.end - share.elements.begin, share.lane & (lanes - 1), lanes};
    total = rows.packed ? fold_contiguous_run(reducer, source, run, total)
                        : fold_strided_run(reducer, source, run, total);
  }
  return total;
}

template <class Source>
ASSAY_DEVICE typename Source::Place start_of_row(const Source& source,
                                                 const ReduceGeometry& geometry, Index row) {
  return located(typename Source::Place{}, source.operands, geometry.extents, geometry.first_kept,
                 geometry.extents.rank, row);
}

// Given no number of blocks, nvcc saves registers by waiting for a load before it starts the next.
template <class Reducer, class Source>
__global__ void __launch_bounds__(
    max_block_threads,
    Source::input_count <= 2 && sizeof(typename Reducer::Accumulator) <= 16 ? 4 : 2)
    reduce_rows(const __grid_constant__ Reducer reducer, const __grid_constant__ Source source,
                const __grid_constant__ ReduceGeometry geometry,
                const __grid_constant__ RowsGeometry rows) {
  const Index tiles = rows.rows.tiles * geometry.splits.divisor;
  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const RowShare share = row_share(geometry, rows, tile);
    const auto start = start_of_row(source, geometry, share.exists ? share.row : 0);
    if (rows.rows.tiles == 1) {
      source.for_each_input([&](int input, const auto* origin) {
        prefetch(origin + start[input] + share.elements.begin * source.operands[input].stride[0]);
      });
    }
    auto total = share.exists ? fold_share(reducer, source, geometry, rows, share, start)
                              : reducer.identity();
    await_previous_launch();  // for the lanes that loaded nothing
    total = combine_group(reducer, total, 1 << rows.row_lanes_log2);
    if (share.exists && share.lane == 0) {
      deliver(reducer, geometry, source.operands[Source::output], share.row, start[Source::output],
              share.split, total);
    }
  }
}

}  // namespace assay::detail
