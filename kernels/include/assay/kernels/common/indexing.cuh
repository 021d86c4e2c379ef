// From a position in the iteration to each operand's offset.
#pragma once

#include "assay/kernels/common/vocabulary.cuh"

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

struct Range {
  Index begin;
  Index end;
};

ASSAY_DEVICE Range tile_range(const Cut& cut, Index tile) {
  const Index begin = tile * cut.tile;
  return {begin, begin + smaller(cut.tile, cut.extent - begin)};
}

}  // namespace assay::detail
