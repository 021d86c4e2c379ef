// The map for any strides. A thread takes a pack of consecutive positions, and each operand moves
// it in the widest way that its own layout allows.
#pragma once

#include "assay/kernels/common/hardware.cuh"
#include "assay/kernels/map/dense.cuh"

namespace assay::detail {

// Visits an operand's offsets for a pack that may wrap from the end of one row to the next.
template <int Width, class Visit>
ASSAY_DEVICE void walk_pack(const Operand& operand, Index row_length, int left_in_row, Index offset,
                            Visit visit) {
  const Index wrap = operand.stride[1] - (row_length - 1) * operand.stride[0];
  const int refill = static_cast<int>(smaller<Index>(row_length, Width));
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) {
    visit(index, offset);
    const bool wraps = --left_in_row == 0;
    offset += wraps ? wrap : operand.stride[0];
    if (wraps) left_in_row = refill;
  }
}

// Returns false, with nothing done, for a pack that crosses from one plane to the next.
template <class Out, class Source>
ASSAY_DEVICE bool map_pack(const Source& source, const StridedGeometry& geometry, Index position) {
  constexpr int width = Source::template width<Out>;
  const Extents& extents = geometry.extents;
  const Index row_length = extents.axis[0].divisor;

  auto [row, column] = divide(position, extents.axis[0]);
  auto place = advanced(typename Source::Place{}, source.operands, 0, column);
  if (extents.rank > 2) {
    const Division plane = divide(row, extents.axis[1]);
    row = plane.remainder;
    if (geometry.plane_size - (row * row_length + column) < width) return false;
    place = located(place, source.operands, extents, 2, extents.rank, plane.quotient);
  }
  place = advanced(place, source.operands, 1, row);
  const int left_in_row = static_cast<int>(smaller<Index>(row_length - column, width));
  const auto is_contiguous = [&](const Operand& operand) {
    return operand.flat || (operand.stride[0] == 1 && left_in_row == width);
  };

  const auto windows = source.template request_each<width>([&]<class T>(int input,
                                                                        const T* origin) {
    const Operand& operand = source.operands[input];
    const bool read_only = !operand.in_place;
    // An input that is being written may not be read beyond the pack itself.
    if (is_contiguous(operand) && (read_only || misalignment<width>(origin + place[input]) == 0)) {
      return fetch<width>(origin + place[input], operand, AllValid{}, read_only);
    }
    Pack<T, width> pack{};
    if (operand.stride[0] == 0 && left_in_row == width) {
      const T repeated = origin[place[input]];
      ASSAY_UNROLL
      for (int index = 0; index < width; ++index) pack.set(index, repeated);
    } else {
      walk_pack<width>(operand, row_length, left_in_row, place[input],
                       [&](int index, Index offset) { pack.set(index, origin[offset]); });
    }
    return aligned_window(pack);
  });
  const Pack<Out, width> results = to_pack<Out>(source.values(windows));

  const Operand& output = source.operands[Source::output];
  Out* const origin = source.template address<Out>(Source::output, 0);
  const Index offset = place[Source::output];
  if (is_contiguous(output) && misalignment<width>(origin + offset) == 0) {
    store_aligned(origin + offset, results);
  } else {
    walk_pack<width>(output, row_length, left_in_row, offset,
                     [&](int index, Index at) { origin[at] = results[index]; });
  }
  return true;
}

template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_strided(const __grid_constant__ Source source,
                const __grid_constant__ StridedGeometry geometry) {
  await_previous_launch();
  constexpr int width = Source::template width<Out>;
  const PackedRange& range = geometry.range;
  const auto map_one_by_one = [&](Index begin, Index end) {
    ASSAY_NO_UNROLL
    for (Index position = begin; position < end; ++position) {
      map_element<Out>(source, located(typename Source::Place{}, source.operands, geometry.extents,
                                       0, geometry.extents.rank, position));
    }
  };

  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < range.packs.tiles; tile += gridDim.x) {
    const Range packs = tile_range(range.packs, tile);
    // Prefetches keep memory busy while the loop below stays rolled and light on registers.
    source.for_each_input([&](int input, const auto* origin) {
      if (!source.operands[input].flat) return;
      ASSAY_UNROLL
      for (int step = 0; step < strided_packs_per_thread; ++step) {
        const Index pack = packs.begin + thread_index() + step * block_threads();
        if (pack < packs.end) prefetch(origin + range.head + pack * width);
      }
    });
    ASSAY_NO_UNROLL
    for (Index pack = packs.begin + thread_index(); pack < packs.end; pack += block_threads()) {
      const Index position = range.head + pack * width;
      if (!map_pack<Out>(source, geometry, position)) map_one_by_one(position, position + width);
    }
  }

  for_each_edge<width>(range, [&](Index position) { map_one_by_one(position, position + 1); });
}

}  // namespace assay::detail
