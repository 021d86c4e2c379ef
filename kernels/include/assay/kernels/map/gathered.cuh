// The map for a contiguous output whose inputs are contiguous at any alignment, or are read an
// element at a time: a bias, a mask or a scale whose rows are not whole packs. Its time goes in
// index arithmetic, so each kind of row has its own way to a pack.
#pragma once

#include "assay/kernels/map/lone_broadcast.cuh"

namespace assay::detail {

// A pack starts `column` elements into `row`, which has `left` more. Any others lie in the next.
struct PackInRows {
  int row;
  int column;
  int left;
};

// Where the pack's row and the next one start in one operand. The first follows the last.
ASSAY_DEVICE Array<int, 2> row_starts(const Operand& operand, const GatheredGeometry& geometry,
                                      const PackInRows& at) {
  Array<int, 2> rows{{at.row, at.row + 1}};
  Array<int, 2> starts{};
  if (geometry.moving_axes == axes_in_a_gathered_row) return starts;
  const auto take_axis = [&](int axis) {
    ASSAY_UNROLL
    for (int each = 0; each < 2; ++each) {
      const NarrowDivision step = divide_narrow(rows[each], geometry.extents.axis[axis]);
      starts[each] += step.remainder * static_cast<int>(operand.stride[axis]);
      rows[each] = step.quotient;
    }
  };
  // Outside the loop, since an axis known at compile time takes a third of the instructions.
  take_axis(axes_in_a_gathered_row);
  ASSAY_NO_UNROLL
  for (int axis = axes_in_a_gathered_row + 1; axis < geometry.moving_axes; ++axis) take_axis(axis);
  return starts;
}

template <int Width, class T, class OffsetOf>
ASSAY_DEVICE Pack<T, Width> load_each(const T* origin, OffsetOf offset_of) {
  Array<T, Width> elements;
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) elements[index] = load(origin + offset_of(index));
  Pack<T, Width> pack{};
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) pack.set(index, elements[index]);
  return pack;
}

template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> gather(const T* origin, const Operand& operand,
                                   const GatheredGeometry& geometry, const PackInRows& at) {
  if constexpr (Width < least_gathered_width) {
    return repeated<Width>(load(origin));
  } else {
    // A warp's single loads would each touch four lines.
    if (geometry.has_long_rows && operand.stride[0] == 1 && at.left >= Width) {
      const T* const first = origin + (row_starts(operand, geometry, at)[0] + at.column);
      if (can_fetch_wide<Width>(first, operand)) return fetch_wide<Width>(first).realigned();
    }
    const Array<int, 2> starts = row_starts(operand, geometry, at);
    const auto step = static_cast<int>(operand.stride[0]);
    if (geometry.run_reciprocal == 0) {
      if (step == 0)
        return two_runs<Width>(load(origin + starts[0]), load(origin + starts[1]), at.left);
      const int here = starts[0] + at.column * step;
      const int next = starts[1] - at.left * step;
      return load_each<Width>(
          origin, [&](int index) { return (index < at.left ? here : next) + index * step; });
    }
    const Divider& run_length = geometry.extents.axis[0];
    const auto run_step = static_cast<int>(operand.stride[1]);
    const NarrowDivision run = divide_narrow(at.column, run_length);
    const int in_row = run.quotient * run_step + run.remainder * step;
    const int here = starts[0] + in_row;
    const int next =
        starts[1] + (in_row - static_cast<int>(geometry.extents.axis[1].divisor) * run_step);
    const int jump = run_step - static_cast<int>(run_length.divisor) * step;
    return load_each<Width>(origin, [&](int index) {
      const int runs = (run.remainder + index) * geometry.run_reciprocal >> run_reciprocal_bits;
      return (index < at.left ? here : next) + (index * step + runs * jump);
    });
  }
}

template <int Width>
ASSAY_DEVICE PackInRows find_in_rows(const GatheredGeometry& geometry, int pack) {
  NarrowDivision start{};
  if (geometry.range.count <= INT32_MAX) {
    start = divide_narrow(geometry.range.head + pack * Width, geometry.row);
  } else {
    const Division wide = divide(geometry.range.head + Index{pack} * Width, geometry.row);
    start = {static_cast<int>(wide.quotient), static_cast<int>(wide.remainder)};
  }
  return {start.quotient, start.remainder,
          static_cast<int>(geometry.row.divisor) - start.remainder};
}

// The aligned pack in which each flat input's share of `pack` starts.
template <int Width, class Source>
ASSAY_DEVICE auto request_flat_packs(const Source& source, const GatheredGeometry& geometry,
                                     int pack) {
  return source.template request_each<Width>([&]<class T>(int input, const T* /*origin*/) {
    Pack<T, Width> low{};
    if (source.operands[input].flat)
      low = load_aligned<Width>(pack_address<Width, const T>(geometry.flat[input], pack));
    return aligned_window(low);
  });
}

// These loads can wait for their turn: a neighbour has asked for the rest of a flat input's share,
// and a broadcast input comes from cache.
template <int Width, class Source>
ASSAY_DEVICE void complete_packs(typename Source::template Windows<Width>& windows,
                                 const Source& source, const GatheredGeometry& geometry, int pack) {
  const PackInRows at = find_in_rows<Width>(geometry, pack);
  Source::for_each_window(windows, [&]<class T>(int input, Window<T, Width>& window) {
    const FlatPacks& packs = geometry.flat[input];
    if (!source.operands[input].flat) {
      window.low = gather<Width>(source.template address<const T>(input, 0), source.operands[input],
                                 geometry, at);
    } else if (packs.skipped_bytes != 0) {
      const auto high = load_aligned<Width>(pack_address<Width, const T>(packs, pack + 1));
      window.low = Window<T, Width>{window.low, high, packs.skipped_bytes}.realigned();
    }
  });
}

template <class Out, class Source>
ASSAY_DEVICE void map_gathered_packs(const Source& source, const GatheredGeometry& geometry,
                                     int pack) {
  static_assert(gathered_packs_per_thread == 2);
  constexpr int width = Source::template width<Out>;
  const int second = pack + block_threads();
  const int last = second < static_cast<int>(geometry.range.packs.extent) ? second : pack;
  auto windows = request_flat_packs<width>(source, geometry, pack);
  const auto later = request_flat_packs<width>(source, geometry, last);
  // Rolled, so that the gathers are compiled once.
  ASSAY_NO_UNROLL
  while (true) {
    complete_packs<width>(windows, source, geometry, pack);
    store_aligned(pack_address<width, Out>(geometry.flat[Source::output], pack),
                  results_of<Out, width>(source, windows));
    if (pack == last) return;
    pack = last;
    windows = later;
  }
}

// Where a flat input is shifted, the planner leaves a head and a tail long enough that every window
// lies inside it.
template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_gathered(const __grid_constant__ Source source,
                 const __grid_constant__ GatheredGeometry geometry) {
  await_previous_launch();
  const Cut& packs = geometry.range.packs;
  const auto tile = static_cast<unsigned>(packs.tile);
  ASSAY_NO_UNROLL
  for (unsigned first = blockIdx.x * tile + threadIdx.x;
       first < static_cast<unsigned>(packs.extent); first += gridDim.x * tile) {
    if constexpr (takes_lone_broadcast<Out, Source>) {
      if (geometry.lone.exists) {
        map_with_lone_broadcast<Out>(source, geometry, static_cast<int>(first));
        continue;
      }
    }
    map_gathered_packs<Out>(source, geometry, static_cast<int>(first));
  }
  map_edges_of_rows<Out>(source, geometry.range, geometry.extents);
}

}  // namespace assay::detail
