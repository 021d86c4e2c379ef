// From a position in the iteration to each operand's offset.
#pragma once

#include "assay/kernels/common/hardware.cuh"

namespace assay::detail {

struct Division {
  Index quotient;
  Index remainder;
};

ASSAY_DEVICE Division divide(Index dividend, const Divider& by) {
  const auto bits = static_cast<std::uint64_t>(dividend);
  const auto quotient = static_cast<Index>((__umul64hi(bits, by.multiplier) + bits) >> by.shift);
  return {quotient, dividend - quotient * by.divisor};
}

struct NarrowDivision {
  int quotient;
  int remainder;
};

// A third of the instructions, for a dividend and a divisor that fit an int.
ASSAY_DEVICE NarrowDivision divide_narrow(int dividend, const Divider& by) {
  const auto bits = static_cast<std::uint32_t>(dividend);
  const auto quotient = static_cast<int>((__umulhi(bits, by.narrow_multiplier) + bits) >> by.shift);
  return {quotient, dividend - quotient * static_cast<int>(by.divisor)};
}

template <int Count>
using Offsets = Array<Index, Count>;

template <int Count>
ASSAY_DEVICE Offsets<Count> advanced(Offsets<Count> offsets, const Operand (&operands)[Count],
                                     int axis, Index steps) {
  ASSAY_UNROLL
  for (int operand = 0; operand < Count; ++operand) {
    offsets[operand] += steps * operands[operand].stride[axis];
  }
  return offsets;
}

// Moves `offsets` to the `position`th element of axes [first_axis, end_axis).
template <int Count>
ASSAY_DEVICE Offsets<Count> located(Offsets<Count> offsets, const Operand (&operands)[Count],
                                    const Extents& extents, int first_axis, int end_axis,
                                    Index position) {
  if (first_axis >= end_axis) return offsets;
  ASSAY_NO_UNROLL
  for (int axis = first_axis; axis < end_axis - 1; ++axis) {
    const Division step = divide(position, extents.axis[axis]);
    offsets = advanced(offsets, operands, axis, step.remainder);
    position = step.quotient;
  }
  return advanced(offsets, operands, end_axis - 1, position);
}

ASSAY_DEVICE int stepped(int offset, int steps, int stride) { return offset + steps * stride; }
ASSAY_DEVICE Index stepped(Index offset, int steps, int stride) {
  return wide_multiply_add(steps, stride, offset);
}

// As `located`, for narrow extents, at least one axis, and several positions at once. An Offset of
// int needs offsets that fit one.
template <class Offset, int Count, int Places>
ASSAY_DEVICE void locate_narrow(Array<Offset, Count> (&offsets)[Places],
                                const Operand (&operands)[Count], const Extents& extents,
                                int first_axis, int end_axis, Array<int, Places> positions) {
  const auto advance = [&](int place, int axis, int steps) {
    ASSAY_UNROLL
    for (int operand = 0; operand < Count; ++operand) {
      offsets[place][operand] =
          stepped(offsets[place][operand], steps, static_cast<int>(operands[operand].stride[axis]));
    }
  };
  ASSAY_NO_UNROLL
  for (int axis = first_axis; axis < end_axis - 1; ++axis) {
    ASSAY_UNROLL
    for (int place = 0; place < Places; ++place) {
      const NarrowDivision step = divide_narrow(positions[place], extents.axis[axis]);
      advance(place, axis, step.remainder);
      positions[place] = step.quotient;
    }
  }
  ASSAY_UNROLL
  for (int place = 0; place < Places; ++place) advance(place, end_axis - 1, positions[place]);
}

// For one position, and any number of axes.
template <int Count>
ASSAY_DEVICE Offsets<Count> located_narrow(const Operand (&operands)[Count], const Extents& extents,
                                           int first_axis, int end_axis, int position) {
  Offsets<Count> offsets[1] = {};
  if (first_axis < end_axis)
    locate_narrow(offsets, operands, extents, first_axis, end_axis, Array<int, 1>{{position}});
  return offsets[0];
}

// As `located`, where it runs often enough to be worth twice the code.
template <int Count>
ASSAY_DEVICE Offsets<Count> located_quickly(const Operand (&operands)[Count],
                                            const Extents& extents, int first_axis, int end_axis,
                                            Index position) {
  return extents.narrow && position <= INT32_MAX
             ? located_narrow(operands, extents, first_axis, end_axis, static_cast<int>(position))
             : located(Offsets<Count>{}, operands, extents, first_axis, end_axis, position);
}

struct TilePlace {
  int across;
  int down;
};

ASSAY_DEVICE TilePlace place_in(const TileGrid& grid, int tile) {
  const auto [band, in_band] = divide_narrow(tile, grid.in_band);
  const auto [down, across] =
      divide_narrow(in_band, band == grid.last_band ? grid.last_band_width : grid.band_width);
  return {band * static_cast<int>(grid.band_width.divisor) + across, down};
}

struct Range {
  Index begin;
  Index end;
};

ASSAY_DEVICE Range tile_range(const Cut& cut, Index tile) {
  const Index begin = tile * cut.tile;
  return {begin, begin + smaller(cut.tile, cut.extent - begin)};
}

}  // namespace assay::detail
