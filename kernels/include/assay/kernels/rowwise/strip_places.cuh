// Which elements of a strip are a thread's, and where their totals and functors lie.
#pragma once

#include "assay/kernels/rowwise/strip_share.cuh"

namespace assay::detail {

// Where a thread stands in its tile.
struct StripPlace {
  int first_row;
  int row_lane;
  int column;   // of its first element, which may lie outside the row
  int in_step;  // the same, counted from the strip's first column
};

template <int Width>
ASSAY_DEVICE Array<int, Width> nearest_columns(const StripsRowwiseGeometry& strips, int first) {
  Array<int, Width> columns;
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index)
    columns[index] = smaller(first + index < 0 ? 0 : first + index, strips.columns - 1);
  return columns;
}

// Which of a step's columns the thread's are. Those before the strip join its last ones: in a flat
// matrix they are the same columns, and in any other, no lane writes either.
template <int Width>
ASSAY_DEVICE Array<int, Width> places_in_step(const StripsRowwiseGeometry& strips,
                                              const StripPlace& place) {
  const auto lanes = static_cast<int>(strips.lanes.divisor);
  Array<int, Width> places;
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) {
    const int at = place.in_step + index;
    places[index] = at < 0 ? at + lanes * Width : at;
  }
  if (strips.is_flat) return places;
  // This order spreads the lanes over the banks.
  ASSAY_UNROLL
  for (int& at : places.items)
    at = static_cast<int>(static_cast<unsigned>(at) % Width * lanes +
                          static_cast<unsigned>(at) / Width);
  return places;
}

// Where each of the thread's columns has its functor.
template <int Width>
ASSAY_DEVICE Array<int, Width> functor_places(const StripsRowwiseGeometry& strips,
                                              const StripPlace& place) {
  if (strips.is_given_functors && !strips.is_flat)
    return nearest_columns<Width>(strips, place.column);
  Array<int, Width> places = places_in_step<Width>(strips, place);
  if (!strips.is_flat) return places;
  ASSAY_UNROLL
  for (int& at : places.items) at = divide_narrow(at, strips.step_columns).remainder;
  return places;
}

template <class Function>
ASSAY_DEVICE StripShare<Function> share_of(const StripsRowwiseGeometry& strips,
                                           const StripPlace& place) {
  constexpr int width = StripShare<Function>::width;
  const auto step_rows = static_cast<int>(strips.step_rows.divisor);
  const int rows = smaller(strips.rows - place.first_row, (strips.steps + 1) * step_rows);
  // A flat matrix goes on before the piece and after it.
  const int before = strips.is_flat && place.first_row > 0 ? strips.alignment : 0;
  const SomeValid valid{-before - place.column,
                        (strips.is_flat ? rows : 1) * strips.columns - place.column};
  const int last_row = !strips.is_flat ? (valid.first < width && valid.end > 0 ? rows - 1 : -1)
                       : valid.end > 0 ? divide_narrow(valid.end - 1, strips.step_columns).quotient
                                       : -1;
  const bool is_idle = last_row < 0 || place.row_lane >= strips.row_lanes;
  return {
      is_idle ? 0 : smaller(divide_narrow(last_row, strips.step_rows).quotient + 1, strips.steps),
      valid, strips.is_flat ? step_rows * strips.columns : 0};
}

// From the start of the thread's first row.
template <int Width>
ASSAY_DEVICE Array<int, Width> gathered_offsets(const Operand (&operands)[2],
                                                const StripsRowwiseGeometry& strips, int column) {
  Array<int, 2> offsets[Width] = {};
  Array<int, Width> columns = nearest_columns<Width>(strips, column);
  if (strips.is_flat) {
    ASSAY_UNROLL
    for (int index = 0; index < Width; ++index) {
      const auto [row, in_row] =
          divide_narrow(column + index + strips.alignment * strips.columns, strips.step_columns);
      offsets[index][0] = (row - strips.alignment) * static_cast<int>(operands[0].stride[0]);
      columns[index] = in_row;
    }
  }
  locate_narrow(offsets, operands, strips.extents, 1, strips.first_matrix_axis, columns);
  Array<int, Width> in_input;
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) in_input[index] = offsets[index][0];
  return in_input;
}

}  // namespace assay::detail
