// One thread's walk down a pack of adjacent columns.
#pragma once

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/functors/reducers.cuh"
#include "assay/kernels/reduce/arguments.hpp"

namespace assay::detail {

// Narrow packs need more loads in flight, and a costly fold is better spread over more rows, unless
// they are 64-bit values, which would spill.
template <class Reducer, class Source, int Width>
inline constexpr int aligned_rows_per_step =
    Source::input_count == 1 && Source::template width<> > 1 &&
            (Width < Source::template width<> ||
             ((JoinsAtACost<Reducer> || PicksOneElement<Reducer>)&&sizeof(typename Source::Value) <
              8))
        ? 2 * reduce_packs_per_step
        : reduce_packs_per_step;

// One lane's columns, and where each lies in a folded row.
template <class Source>
struct ColumnPack {
  typename Source::Place start;
  Index first_column;

  [[nodiscard]] ASSAY_DEVICE Index logical_row(const ColumnsGeometry& columns, Index row,
                                               int column) const {
    if (columns.fold == 1) return row;
    return row * columns.fold + divide(first_column + column, columns.width).quotient;
  }
};

// Calls `visit(column, values)` with `Rows` rows of each column, which `request` loads.
template <int Rows, int Width, class Source, class Request, class Visit>
ASSAY_DEVICE void for_each_column(const Source& source, Request request, Visit visit) {
  typename Source::template Windows<Width> windows[Rows];
  ASSAY_UNROLL
  for (int step = 0; step < Rows; ++step) {
    windows[step] = source.template request_each<Width>(
        [&](int input, const auto* origin) { return request(step, input, origin); });
  }
  Array<typename Source::Value, Width> values[Rows];
  ASSAY_UNROLL
  for (int step = 0; step < Rows; ++step) values[step] = source.values(windows[step]);
  ASSAY_UNROLL
  for (int column = 0; column < Width; ++column) {
    Array<typename Source::Value, Rows> down;
    ASSAY_UNROLL
    for (int step = 0; step < Rows; ++step) down[step] = values[step][column];
    visit(column, down);
  }
}

// Folds rows that are `columns.row_lanes` apart, from row `first` on.
template <int Rows, class Reducer, class Source, int Width, class Valid, class Request>
ASSAY_DEVICE void fold_column_rows(const Reducer& reducer, const Source& source,
                                   const ColumnsGeometry& columns, const ColumnPack<Source>& pack,
                                   Index first, Valid valid, Request request,
                                   Array<typename Reducer::Accumulator, Width>& totals) {
  for_each_column<Rows, Width>(source, request, [&](int column, const auto& down) {
    totals[column] =
        fold(reducer, totals[column], down, valid,
             {pack.logical_row(columns, first, column), Index{columns.row_lanes} * columns.fold});
  });
}

// Folds as many whole steps of aligned rows along one axis as `rows` has, into totals that are
// still the identity. Returns the first row that is left.
template <class Reducer, class Source, int Width>
ASSAY_DEVICE Index fold_whole_steps(const Reducer& reducer, const Source& source,
                                    const ColumnsGeometry& columns, const ColumnPack<Source>& pack,
                                    Range rows,
                                    Array<typename Reducer::Accumulator, Width>& totals) {
  constexpr int in_flight = aligned_rows_per_step<Reducer, Source, Width>;
  const int row_step = columns.row_lanes * columns.fold;
  auto place = advanced(pack.start, source.operands, 0, rows.begin * columns.fold);
  const auto request = [&](int step, int input, const auto* origin) {
    return aligned_window(load_aligned<Width>(origin + place[input] +
                                              step * row_step * source.operands[input].stride[0]));
  };
  Index first = rows.begin;
  const auto for_each_step = [&](Index end, auto fold_step) {
    ASSAY_NO_UNROLL
    for (; first + (in_flight - 1) * columns.row_lanes < end;
         first += in_flight * columns.row_lanes) {
      fold_step();
      place = advanced(place, source.operands, 0, in_flight * row_step);
    }
  };
  if constexpr (PicksOneElement<Reducer>) {
    // In rising order a tie needs no look at the indices, and a 32-bit count can stand for them.
    Array<int, Width> best_turn{};
    int turn = 0;
    for_each_step(rows.begin + smaller<Index>(rows.end - rows.begin, highest<int>), [&] {
      for_each_column<in_flight, Width>(source, request, [&](int column, const auto& down) {
        ASSAY_UNROLL
        for (int step = 0; step < in_flight; ++step) {
          if (!Reducer::beats(down[step], totals[column].value)) continue;
          totals[column].value = {down[step]};
          best_turn[column] = turn + step;
        }
      });
      turn += in_flight;
    });
    if (turn == 0) return first;
    ASSAY_UNROLL
    for (int column = 0; column < Width; ++column) {
      totals[column].index = pack.logical_row(
          columns, rows.begin + Index{best_turn[column]} * columns.row_lanes, column);
    }
  } else {
    for_each_step(rows.end, [&] {
      fold_column_rows<in_flight>(reducer, source, columns, pack, first, AllValid{}, request,
                                  totals);
    });
  }
  return first;
}

// Folds every `columns.row_lanes`th row of `rows`.
template <class Reducer, class Source, int Width>
ASSAY_DEVICE void fold_columns(const Reducer& reducer, const Source& source,
                               const ReduceGeometry& geometry, const ColumnsGeometry& columns,
                               const ColumnPack<Source>& pack, Range rows,
                               Array<typename Reducer::Accumulator, Width>& totals) {
  constexpr int in_flight = reduce_packs_per_step;
  const auto place_of = [&](Index row) {
    return located(pack.start, source.operands, geometry.extents, 0, geometry.first_kept,
                   row * columns.fold);
  };
  const auto can_fetch = [&](const typename Source::Place& place) {
    bool inside = true;
    source.for_each_input([&](int input, const auto* origin) {
      inside &= can_fetch_wide<Width>(origin + place[input], source.operands[input]);
    });
    return inside;
  };
  // Along one axis, only the rows at the ends can be near the ends of a span.
  const bool all_inside =
      columns.aligned || (geometry.first_kept == 1 && can_fetch(place_of(rows.begin)) &&
                          can_fetch(place_of(rows.end - 1)));
  Index first = columns.aligned && geometry.first_kept == 1
                    ? fold_whole_steps(reducer, source, columns, pack, rows, totals)
                    : rows.begin;
  ASSAY_NO_UNROLL
  while (first < rows.end) {
    // A step past the end repeats the row before it, which keeps branches from between the loads.
    const auto left =
        static_cast<int>(smaller<Index>(rows.end - first, in_flight * columns.row_lanes));
    typename Source::Place places[in_flight] = {place_of(first)};
    SomeValid valid{0, 1};
    ASSAY_UNROLL
    for (int step = 1; step < in_flight; ++step) {
      const int ahead = step * columns.row_lanes;
      places[step] = places[step - 1];
      if (ahead >= left) continue;
      valid.end = step + 1;
      places[step] = geometry.first_kept > 1 ? place_of(first + ahead)
                                             : advanced(places[step], source.operands, 0,
                                                        columns.row_lanes * columns.fold);
    }
    bool is_inside = true;
    if (!all_inside) {
      ASSAY_UNROLL
      for (const auto& place : places) is_inside &= can_fetch(place);
    }
    if (columns.aligned) {
      fold_column_rows<in_flight>(
          reducer, source, columns, pack, first, valid,
          [&](int step, int input, const auto* origin) {
            return aligned_window(load_aligned<Width>(origin + places[step][input]));
          },
          totals);
    } else if (is_inside) {
      fold_column_rows<in_flight>(
          reducer, source, columns, pack, first, valid,
          [&](int step, int input, const auto* origin) {
            return fetch_wide<Width>(origin + places[step][input]);
          },
          totals);
    } else {
      valid.end = 1;
      fold_column_rows<1>(
          reducer, source, columns, pack, first, valid,
          [&](int /*step*/, int input, const auto* origin) {
            return fetch<Width>(origin + places[0][input], source.operands[input], AllValid{});
          },
          totals);
    }
    first += valid.end * columns.row_lanes;
  }
}

}  // namespace assay::detail
