// The gathered map's way for its usual inputs: an aligned tensor, and one bias, scale or mask. It
// takes fewer instructions, and has the loads of both of a thread's packs in flight together.
#pragma once

#include "assay/kernels/map/packed.cuh"

namespace assay::detail {

template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> gather_lone(const T* origin, const Operand& operand,
                                        const GatheredGeometry& geometry, int pack) {
  const LoneBroadcast& lone = geometry.lone;
  const auto [row, column] = divide_narrow(geometry.range.head + pack * Width, geometry.row);
  const int left = static_cast<int>(geometry.row.divisor) - column;
  const auto start_of = [&](int each) {
    return divide_narrow(divide_narrow(each, lone.repeats).quotient, lone.rows).remainder *
           lone.stride;
  };
  const int start = start_of(row);
  if (operand.stride[0] == 0)
    return two_runs<Width>(load(origin + start), load(origin + start_of(row + 1)), left);
  const T* const here = origin + (start + column);
  if (geometry.has_long_rows && left >= Width && can_fetch_wide<Width>(here, operand))
    return fetch_wide<Width>(here).realigned();
  const T* const next = origin + (start_of(row + 1) - left);
  Array<T, Width> elements;
  // Two loads that take turns need no address of their own, and a choice of one does.
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) {
    if (index == 0 || index < left) {
      elements[index] = load(here + index);
    } else {
      elements[index] = load(next + index);
    }
  }
  Pack<T, Width> gathered{};
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) gathered.set(index, elements[index]);
  return gathered;
}

template <class Out, class Source>
inline constexpr bool takes_lone_broadcast =
    Source::input_count == 2 && Source::template width<Out> >= least_gathered_width;

template <class Out, class Function, class Flat, class Broadcast, class Positions>
ASSAY_DEVICE void map_with_lone_broadcast(
    const BasicSource<Function, Positions, Flat, Broadcast>& source,
    const GatheredGeometry& geometry, int first) {
  constexpr int width = pack_width<Flat, Broadcast, Out>;
  const int second = first + block_threads();
  const int packs[] = {first,
                       second < static_cast<int>(geometry.range.packs.extent) ? second : first};
  Pack<Flat, width> flat[gathered_packs_per_thread];
  Pack<Broadcast, width> broadcast[gathered_packs_per_thread];
  ASSAY_UNROLL
  for (int each = 0; each < gathered_packs_per_thread; ++each)
    flat[each] =
        load_aligned<width>(pack_address<width, const Flat>(geometry.flat[0], packs[each]));
  ASSAY_UNROLL
  for (int each = 0; each < gathered_packs_per_thread; ++each) {
    broadcast[each] = gather_lone<width>(source.template address<const Broadcast>(1, 0),
                                         source.operands[1], geometry, packs[each]);
  }
  ASSAY_UNROLL
  for (int each = 0; each < gathered_packs_per_thread; ++each) {
    if (each > 0 && packs[each] == first) break;
    store_aligned(pack_address<width, Out>(geometry.flat[2], packs[each]),
                  results_of<Out, width>(
                      source, {{aligned_window(flat[each])}, {aligned_window(broadcast[each])}}));
  }
}

}  // namespace assay::detail
