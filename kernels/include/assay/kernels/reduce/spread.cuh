// The reduction that spreads a row's elements evenly over its lanes, however its axes lie, and
// counts in ints. So a thread starts soon and has all its loads in flight together, which decides
// the time of a small input and of short segments.
#pragma once

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/common/spread.cuh"
#include "assay/kernels/functors/chains.cuh"
#include "assay/kernels/reduce/deliver.cuh"

namespace assay::detail {

template <class Source>
inline constexpr bool has_spread_packs = Source::input_count == 1 && Source::template width<> > 1;

// One lane's part of one split of a row.
template <class Reducer, class Source>
struct SpreadLane {
  const Source& source;
  const ReduceGeometry& geometry;
  const SpreadGeometry& spread;
  typename Source::Place start;
  int lane;
  int split;
  RowTotal<Reducer> total;

  struct Items {
    int first;
    int end;
  };

  [[nodiscard]] ASSAY_DEVICE Items share_of(const SpreadItems& items) const {
    const int first = split * items.in_split;
    return {first, smaller(first + items.in_split, items.in_row)};
  }

  // Takes the next `Count` elements of each lane. One past the end repeats the last, which keeps
  // branches from between the loads.
  template <int Count, bool AreAllThere>
  ASSAY_DEVICE void add_elements(Items items) {
    const int lanes = spread.threads.lanes;
    const int first = items.first + lane;
    Array<int, Count> positions;
    int count = 0;
    ASSAY_UNROLL
    for (int step = 0; step < Count; ++step) {
      const bool is_there = AreAllThere || first + step * lanes < items.end;
      positions[step] = is_there ? first + step * lanes : items.end - 1;
      count += is_there ? 1 : 0;
    }
    typename Source::NarrowPlace places[Count] = {};
    locate_narrow(places, source.operands, geometry.extents, 0, geometry.first_kept, positions);

    await_previous_launch();
    typename Source::template Elements<Count> elements;
    source.for_each_slot(elements, [&]<class T>(int input, const T* origin, auto& held) {
      ASSAY_UNROLL
      for (int step = 0; step < Count; ++step)
        held[step] = load(moved_by_bytes(origin + start[input], places[step][input], sizeof(T)));
    });
    Array<typename Source::Value, Count> values;
    ASSAY_UNROLL
    for (int step = 0; step < Count; ++step) values[step] = source.value_of(elements, step);
    if constexpr (AreAllThere) {
      total.add(values, {first, lanes});
    } else if (count > 0) {
      total.add(values, {first, lanes}, FirstValid{count}, count);
    }
  }

  ASSAY_DEVICE void add_all_elements() {
    constexpr int most = Source::input_words > 2 ? 4 : spread_elements_per_step;
    const int lanes = spread.threads.lanes;
    Items items = share_of(spread.singles);
    ASSAY_NO_UNROLL
    for (; items.first + most * lanes <= items.end; items.first += most * lanes)
      add_elements<most, true>(items);
    if (items.first + most / 2 * lanes < items.end) {
      add_elements<most, false>(items);
    } else if (items.first < items.end) {
      add_elements<most / 2, false>(items);
    }
  }

  template <class T>
  struct Item {
    const T* address;
    int index;
  };

  // `column_of(place, head)` is for an item's place among those of its segment, which has `head`
  // elements before its first aligned pack.
  template <int Count, class T, class ColumnOf>
  ASSAY_DEVICE Array<Item<T>, Count> find_items(const T* row, const SpreadItems& kind, Items items,
                                                ColumnOf column_of) const {
    Array<int, Count> places;
    Array<int, Count> segments{};
    typename Source::NarrowPlace starts[Count] = {};
    ASSAY_UNROLL
    for (int step = 0; step < Count; ++step)
      places[step] = smaller(items.first + lane + step * spread.threads.lanes, items.end - 1);
    Array<Item<T>, Count> found;
    const auto place_all = [&] {
      ASSAY_UNROLL
      for (int step = 0; step < Count; ++step) {
        const T* const segment = moved_by_bytes(row, starts[step][0], sizeof(T));
        const int column =
            column_of(places[step], -misalignment<pack_width<T>>(segment) & (pack_width<T> - 1));
        found[step] = {
            moved_by_bytes(segment, column, sizeof(T)),
            segments[step] * static_cast<int>(geometry.extents.axis[0].divisor) + column};
      }
    };
    if (geometry.first_kept == 1) {
      place_all();  // nvcc finds that they share one segment
    } else {
      ASSAY_UNROLL
      for (int step = 0; step < Count; ++step) {
        const NarrowDivision place = divide_narrow(places[step], kind.in_segment);
        segments[step] = place.quotient;
        places[step] = place.remainder;
      }
      locate_narrow(starts, source.operands, geometry.extents, 1, geometry.first_kept, segments);
      place_all();
    }
    return found;
  }

  // Every segment has the same number of aligned packs, and of single elements around them.
  template <class T>
  ASSAY_DEVICE void add_all_packs(const T* row) {
    constexpr int width = pack_width<T>;
    constexpr int most_packs = reduce_packs_per_step;
    constexpr int most_singles = spread_edges_per_step;
    const int lanes = spread.threads.lanes;
    const int packed = static_cast<int>(spread.packs.in_segment.divisor) * width;
    Items packs = share_of(spread.packs);
    Items singles = share_of(spread.singles);
    ASSAY_NO_UNROLL
    while (packs.first < packs.end || singles.first < singles.end) {
      const auto is_there = [&](Items items, int step) {
        return items.first + lane + step * lanes < items.end;
      };
      const auto pack_items = find_items<most_packs>(
          row, spread.packs, packs, [](int pack, int head) { return head + pack * width; });
      Array<Item<T>, most_singles> single_items{};
      if (singles.first < singles.end) {
        single_items = find_items<most_singles>(
            row, spread.singles, singles,
            [&](int single, int head) { return single < head ? single : single + packed; });
      }

      await_previous_launch();
      typename Source::template Windows<width> windows[most_packs] = {};
      typename Source::template Elements<most_singles> elements{};
      ASSAY_UNROLL
      for (int step = 0; step < most_packs; ++step) {
        if (is_there(packs, step))
          slot<0>(windows[step]).low = load_aligned<width>(pack_items[step].address);
      }
      ASSAY_UNROLL
      for (int step = 0; step < most_singles; ++step) {
        if (is_there(singles, step)) slot<0>(elements)[step] = load(single_items[step].address);
      }

      ASSAY_UNROLL
      for (int step = 0; step < most_packs; ++step) {
        if (!is_there(packs, step)) break;
        total.add(source.values(windows[step]), {pack_items[step].index, 1});
      }
      ASSAY_UNROLL
      for (int step = 0; step < most_singles; ++step) {
        if (!is_there(singles, step)) break;
        total.add(Array<typename Source::Value, 1>{{source.value_of(elements, step)}},
                  {single_items[step].index, 1});
      }
      packs.first += most_packs * lanes;
      singles.first += most_singles * lanes;
    }
  }
};

// The extents are narrow, and the offsets within a row fit an int.
template <class Reducer, class Source>
__global__ void __launch_bounds__(
    doubled_block_threads,
    Source::input_words > 2 || sizeof(typename Reducer::Accumulator) > 24 ? 1 : 2)
    reduce_spread(const __grid_constant__ Reducer reducer, const __grid_constant__ Source source,
                  const __grid_constant__ ReduceGeometry geometry,
                  const __grid_constant__ SpreadGeometry spread) {
  const SpreadPlace place = place_in(spread.threads);
  ASSAY_NO_UNROLL
  for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(spread.tiles); tile += gridDim.x) {
    const auto [split, row_tile] = divide_narrow(static_cast<int>(tile), spread.row_tiles);
    const int row = row_tile * spread.threads.rows + place.row;
    const bool exists = row < spread.rows;
    typename Source::Place start[1] = {};
    locate_narrow(start, source.operands, geometry.extents, geometry.first_kept,
                  geometry.extents.rank, Array<int, 1>{{exists ? row : spread.rows - 1}});

    SpreadLane<Reducer, Source> lane{source,     geometry, spread,   start[0],
                                     place.lane, split,    {reducer}};
    if (!has_spread_packs<Source> || spread.packs.in_row == 0) {
      lane.add_all_elements();
    } else if constexpr (has_spread_packs<Source>) {
      source.for_each_input(
          [&](int input, const auto* origin) { lane.add_all_packs(origin + start[0][input]); });
    }
    const auto total = combine_spread(
        reducer, spread.threads, lane.total.close(),
        [&](const auto& own, int lanes) { return combine_group(reducer, own, lanes); });
    if (exists && place.lane == 0) {
      deliver(reducer, geometry, source.operands[Source::output], row, start[0][Source::output],
              split, total);
    }
  }
}

}  // namespace assay::detail
