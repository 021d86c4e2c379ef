// Folding a run of elements that a group of lanes walks together. Each load awaits the previous
// launch itself.
#pragma once

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/functors/reducers.cuh"
#include "assay/kernels/reduce/arguments.hpp"

namespace assay::detail {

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

}  // namespace assay::detail
