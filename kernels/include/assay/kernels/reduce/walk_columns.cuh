// One thread's walk down a pack of adjacent columns.
#pragma once

#include "assay/kernels/common/source.cuh"
#include "assay/kernels/functors/chains.cuh"
#include "assay/kernels/reduce/arguments.hpp"

namespace assay::detail {

// Rows that a thread requests before it uses the first. More 64-bit values would spill.
template <class Source>
inline constexpr int column_rows_per_step = Source::input_count == 1 &&
                                                    Source::template width<> > 1 &&
                                                    sizeof(typename Source::Value) < 8
                                                ? 2 * reduce_packs_per_step
                                                : reduce_packs_per_step;

// A thread's rows are a whole number of packs apart, so the aligned pack at its place holds the
// same columns in each of them, though rows start anywhere. Some may lie outside the strip.
template <class Source, int Width>
struct ColumnWalk {
  const Source& source;
  const ReduceGeometry& geometry;
  const ColumnsGeometry& columns;
  typename Source::Place start;  // of the pack, in the matrix's first row
  Index first_row;
  int turns;
  int first_column;
  SomeValid in_strip;

  [[nodiscard]] ASSAY_DEVICE int row_step() const {
    return static_cast<int>(columns.row_lanes.divisor) * columns.fold;
  }

  [[nodiscard]] ASSAY_DEVICE Indices indices_of(int column) const {
    const int in_fold =
        columns.fold == 1 ? 0 : divide_narrow(first_column + column, columns.width).quotient;
    return {first_row * columns.fold + in_fold, row_step()};
  }

  // For one reduced axis.
  [[nodiscard]] ASSAY_DEVICE typename Source::Place place_of(int turn) const {
    return advanced(start, source.operands, 0,
                    wide_multiply_add(turn, row_step(), first_row * columns.fold));
  }

  // Only a lone input has packs that reach past its columns, and only its first and last rows can
  // then leave its span.
  [[nodiscard]] ASSAY_DEVICE bool is_inside(int turn) const {
    bool inside = true;
    if constexpr (Source::input_count == 1 && Width > 1) {
      if (in_strip.first <= 0 && in_strip.end >= Width) return true;
      source.for_each_input([&](int input, const auto* origin) {
        inside = can_fetch_wide<Width>(origin + place_of(turn)[input], source.operands[input]);
      });
    }
    return inside;
  }

  [[nodiscard]] ASSAY_DEVICE typename Source::template Windows<Width> request(
      const typename Source::Place& place) const {
    return source.template request_each<Width>([&](int input, const auto* origin) {
      return aligned_window(load_aligned<Width>(origin + place[input]));
    });
  }

  // `count` rows from `turn` on, along any reduced axes. The others repeat the first, which keeps
  // branches from between the loads.
  template <int Rows>
  ASSAY_DEVICE void request_some(typename Source::template Windows<Width> (&windows)[Rows],
                                 int turn, int count) const {
    const bool is_linear = geometry.first_kept == 1;
    Array<int, Rows> positions;
    typename Source::Place places[Rows];
    ASSAY_UNROLL
    for (int row = 0; row < Rows; ++row) {
      positions[row] = (is_linear ? 0 : static_cast<int>(first_row) + turn * row_step()) +
                       (row < count ? row * row_step() : 0);
      places[row] = is_linear ? place_of(turn) : start;
    }
    locate_narrow(places, source.operands, geometry.extents, 0, geometry.first_kept, positions);
    ASSAY_UNROLL
    for (int row = 0; row < Rows; ++row) windows[row] = request(places[row]);
  }

  template <class Reducer, int Rows, class Valid>
  ASSAY_DEVICE void add(const Reducer& reducer, Chains<Reducer, Width>& chains,
                        const typename Source::template Windows<Width> (&windows)[Rows],
                        Valid valid, int count) const {
    Array<typename Source::Value, Width> values[Rows];
    ASSAY_UNROLL
    for (int row = 0; row < Rows; ++row) {
      values[row] = source.values(windows[row], in_strip);
    }
    chains.template add<Rows>(
        reducer, valid, count, [&](int row, int column) { return values[row][column]; },
        [&](int column) { return indices_of(column); });
  }

  // A reducer with registers to spare requests each step before it folds the one before, so that
  // memory does not wait for its arithmetic.
  template <bool RunsAhead, class Reducer>
  ASSAY_DEVICE void fold(const Reducer& reducer, Chains<Reducer, Width>& chains) const {
    constexpr int rows = column_rows_per_step<Source>;
    using Step = Array<typename Source::template Windows<Width>, rows>;
    const bool starts_inside = is_inside(0);
    const int inside_end = is_inside(turns - 1) ? turns : turns - 1;
    auto place = place_of(0);
    // Returns how many rows it takes.
    const auto request_step = [&](Step& step, int turn) {
      const bool is_alone = (turn == 0 && !starts_inside) || turn == inside_end;
      const int count = is_alone ? 1 : smaller(inside_end - turn, rows);
      if (count == rows && geometry.first_kept == 1) {
        ASSAY_UNROLL
        for (auto& window : step.items) {
          window = request(place);
          place = advanced(place, source.operands, 0, row_step());
        }
        return count;
      }
      if (is_alone) {
        const auto alone = source.template request_each<Width>([&](int input, const auto* origin) {
          return aligned_window(load_some<Width>(origin + place[input], in_strip));
        });
        ASSAY_UNROLL
        for (auto& window : step.items) window = alone;
      } else {
        request_some(step.items, turn, count);
      }
      place = place_of(turn + count);
      return count;
    };
    Step later{};
    int later_count = 0;
    ASSAY_NO_UNROLL
    while (chains.turns < turns) {
      Step step = later;
      int count = later_count;
      if constexpr (!RunsAhead) {
        count = request_step(step, chains.turns);
      } else if (chains.turns + count < turns) {
        later_count = request_step(later, chains.turns + count);
      }
      if (count == rows) {
        add(reducer, chains, step.items, AllValid{}, rows);
      } else if (count > 0) {
        add(reducer, chains, step.items, FirstValid{count}, count);
      }
    }
  }
};

}  // namespace assay::detail
