// Folding a run of elements that a group of lanes walks together. Each load awaits the previous
// launch itself.
#pragma once

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/functors/chains.cuh"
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

template <class Source>
inline constexpr int packs_in_flight = Source::input_count == 1 ? reduce_packs_per_step : 2;

// Only the best pack is searched for its element.
template <PicksOneElement Reducer, class Source>
ASSAY_DEVICE void add_whole_packs(RowTotal<Reducer>& total, const Source& source,
                                  const Run<Source>& run, Range body) {
  constexpr int width = Source::template width<>;
  constexpr int in_flight = packs_in_flight<Source>;
  auto best = total.reducer.identity().value;
  typename Source::template Windows<width> best_pack{};
  Index best_element = -1;
  for_each_step<in_flight>(source, run, body, [&](const auto& windows, Index element, int) {
    ASSAY_UNROLL
    for (int step = 0; step < in_flight; ++step) {  // a repeated pack cannot beat itself
      const auto extreme = extreme_in<Reducer>(source, windows[step]);
      if (!Reducer::beats(extreme, best) && (step > 0 || best_element >= 0)) continue;
      best = extreme;
      best_pack = windows[step];
      best_element = element + step * run.lanes * width;
    }
  });
  if (best_element >= 0) total.add(source.values(best_pack), {run.first_index + best_element, 1});
}

// Sixteen elements at a time, or all of a step.
template <JoinsAtACost Reducer, class Source>
ASSAY_DEVICE void add_whole_packs(RowTotal<Reducer>& total, const Source& source,
                                  const Run<Source>& run, Range body) {
  constexpr int width = Source::template width<>;
  constexpr int in_flight = packs_in_flight<Source>;
  const int pack_step = run.lanes * width;
  for_each_step<in_flight>(source, run, body, [&](const auto& windows, Index, int left) {
    const auto pair_from = [&](int step) {
      return joined(source.values(windows[step]), source.values(windows[step + 1]));
    };
    if ((in_flight - 1) * pack_step >= left) {
      ASSAY_UNROLL
      for (int step = 0; step < in_flight - 1; ++step) {
        if (step > 0 && step * pack_step >= left) break;
        total.add(source.values(windows[step]), {});
      }
    } else if constexpr (in_flight == 4 && width <= 4) {
      total.add(joined(pair_from(0), pair_from(2)), {});
    } else {
      ASSAY_UNROLL
      for (int step = 0; step < in_flight; step += 2) total.add(pair_from(step), {});
    }
  });
}

// A repeated pack is dropped without a branch, behind which nvcc would move its load.
template <class Reducer, class Source>
ASSAY_DEVICE void add_whole_packs(RowTotal<Reducer>& total, const Source& source,
                                  const Run<Source>& run, Range body) {
  constexpr int in_flight = packs_in_flight<Source>;
  const int pack_step = run.lanes * Source::template width<>;
  for_each_step<in_flight>(source, run, body, [&](const auto& windows, Index element, int left) {
    ASSAY_UNROLL
    for (int step = 0; step < in_flight; ++step) {
      const bool is_repeat = step > 0 && step * pack_step >= left;
      const auto folded = fold(total.reducer, total.total, source.values(windows[step]), AllValid{},
                               {run.first_index + element + (is_repeat ? 0 : step * pack_step), 1});
      total.total = is_repeat ? total.total : folded;
    }
  });
}

// The elements of a run before and after its whole packs. A lane takes two at a time.
template <class Source>
struct RunEdges {
  const Source& source;
  const Run<Source>& run;
  Range body;
  int count;
  typename Source::template Elements<2> elements{};

  [[nodiscard]] ASSAY_DEVICE Index element_at(int edge) const {
    const auto head = static_cast<int>(body.begin);
    return edge < head ? edge : body.end + (edge - head);
  }

  ASSAY_DEVICE void request(int edge) {
    await_previous_launch();
    source.for_each_slot(elements, [&](int input, const auto* origin, auto& held) {
      held[0] = load(origin + run.start[input] + element_at(edge));
      held[1] = load(origin + run.start[input] + element_at(smaller(edge + run.lanes, count - 1)));
    });
  }

  // The first two have been requested.
  template <class Reducer>
  ASSAY_DEVICE void add_to(RowTotal<Reducer>& total) {
    ASSAY_NO_UNROLL
    for (int edge = run.lane; edge < count; edge += 2 * run.lanes) {
      if (edge != run.lane) request(edge);
      const int here = edge + run.lanes < count ? 2 : 1;
      const Index first = element_at(edge);
      total.add(Array<typename Source::Value, 2>{{source.value_of(elements, 0),
                                                  source.value_of(elements, 1)}},
                {run.first_index + first, element_at(edge + run.lanes) - first}, FirstValid{here},
                here);
    }
  }
};

// Packs are aligned to the first input. The edges are requested first, so that they cost no trip to
// memory of their own.
template <class Reducer, class Source, class Accumulator>
ASSAY_DEVICE Accumulator fold_contiguous_run(const Reducer& reducer, const Source& source,
                                             const Run<Source>& run, const Accumulator& earlier) {
  constexpr int width = Source::template width<>;
  int skipped = 0;
  source.for_each_input([&](int input, const auto* origin) {
    if (input == 0) skipped = misalignment<width>(origin + run.start[0]);
  });
  const Index head = smaller<Index>(skipped == 0 ? 0 : width - skipped, run.length);
  const Index packed = (run.length - head) & -Index{width};
  RunEdges<Source> edges{source, run, {head, head + packed}, static_cast<int>(run.length - packed)};
  if (run.lane < edges.count) edges.request(run.lane);
  RowTotal<Reducer> total{reducer, earlier};
  add_whole_packs(total, source, run, edges.body);
  edges.add_to(total);
  return total.close();
}

}  // namespace assay::detail
