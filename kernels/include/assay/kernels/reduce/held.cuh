// The reduction of rows that their lanes hold in registers. A reducer can then take two passes,
// each of which combines plain numbers, and a thread has neither a loop nor a split to find.
#pragma once

#include "assay/kernels/functors/chains.cuh"
#include "assay/kernels/reduce/elements.cuh"

namespace assay::detail {

template <class Reducer>
concept TakesTwoPasses = requires {
  requires Reducer::takes_two_passes;
};

// It is worth its code only for the named reductions of floats, and gains nothing with indices.
template <class Reducer, class Source>
inline constexpr bool has_held_rows =
    Source::input_count == 1 && is_named_for_floats<Source> && !PicksOneElement<Reducer>;

// One lane's items of a row.
template <class T, int Width, int Items>
struct HeldLane {
  using Real = Computed<T>;

  const HeldRowsGeometry& rows;
  int lane;
  int count;
  Real first;  // of the row
  Array<Real, Width> items[Items];

  [[nodiscard]] ASSAY_DEVICE bool is_first() const { return lane == 0 && count > 0; }
  [[nodiscard]] ASSAY_DEVICE Real share() const {
    return sizeof(Real) == sizeof(float) ? Real{rows.share} : static_cast<Real>(rows.fine_share);
  }

  // Replaces each value by `visit(value)`.
  template <class Visit>
  ASSAY_DEVICE void replace(Visit visit) {
    ASSAY_UNROLL
    for (int item = 0; item < Items; ++item) {
      ASSAY_UNROLL
      for (Real& value : items[item].items) value = visit(value);
    }
  }

  // Of `add(total, value)`.
  template <class Add>
  [[nodiscard]] ASSAY_DEVICE Real own_total(Real total, Add add) const {
    ASSAY_UNROLL
    for (int item = 0; item < Items; ++item) {
      Real added = total;
      ASSAY_UNROLL
      for (const Real value : items[item].items) added = add(added, value);
      total = item < count ? added : total;
    }
    return total;
  }

  template <class Reducer>
  [[nodiscard]] ASSAY_DEVICE auto folded(const Reducer& reducer) const {
    auto total = reducer.identity();
    ASSAY_UNROLL
    for (int item = 0; item < Items; ++item) {
      if (item >= count) continue;
      ASSAY_UNROLL
      for (const Real value : items[item].items)
        total = reducer.combine(total, reducer.lift(value, 0));
    }
    return total;
  }

  // Every thread of the block must call these. The second gives the total only to the first lane.
  template <class Reducer>
  [[nodiscard]] ASSAY_DEVICE Real shared_total(const Reducer& reducer, Real own) const {
    return combined(reducer, own, 0, true);
  }
  template <class Reducer, class Total>
  [[nodiscard]] ASSAY_DEVICE Total last_total(const Reducer& reducer, const Total& own) const {
    return combined(reducer, own, most_interleaved_lanes * warp_lanes * int{sizeof(Real)},
                    lane == 0);
  }

 private:
  template <class Reducer, class Total>
  [[nodiscard]] ASSAY_DEVICE Total combined(const Reducer& reducer, Total total, int offset,
                                            bool is_wanted) const {
    if (Width > 1 || !rows.is_interleaved) {
      if (rows.lanes > warp_lanes) return combine_group(reducer, total, rows.lanes);
      for_each_level(rows.lanes, [&](int distance) {
        total = reducer.combine(total, exchange_with_lane(total, distance));
      });
      return total;
    }
    // A warp is one lane of each of the block's rows.
    Total* const cells = reinterpret_cast<Total*>(dynamic_shared_memory() + offset) + lane_index();
    cells[lane * warp_lanes] = total;
    __syncthreads();
    if (!is_wanted) return total;
    total = cells[0];
    constexpr int batch = 5;
    static_assert((most_interleaved_lanes - 1) % batch == 0);
    ASSAY_UNROLL
    for (int next = 1; next < most_interleaved_lanes; next += batch) {
      if (next >= rows.lanes) break;
      ASSAY_UNROLL
      for (int each = next; each < next + batch; ++each) {
        if (each < rows.lanes) total = reducer.combine(total, cells[each * warp_lanes]);
      }
    }
    return total;
  }
};

// The extents are narrow, and so are the bytes of a row. With a Width above 1, rows are whole,
// aligned packs.
template <class Reducer, class T, int Width, int Items>
__global__ void __launch_bounds__(doubled_block_threads,
                                  sizeof(HeldLane<T, Width, Items>::items) > 128 ? 1 : 2)
    reduce_held(const __grid_constant__ Reducer reducer,
                const __grid_constant__ Source<Widen, T> source,
                const __grid_constant__ ReduceGeometry geometry,
                const __grid_constant__ HeldRowsGeometry rows) {
  const int lane = thread_index() >> rows.lane_shift & rows.lane_mask;
  const int row = static_cast<int>(blockIdx.x) * rows.tile +
                  (thread_index() >> rows.row_shift & (rows.tile - 1));
  const bool exists = row < rows.count;
  Offsets<2> start[1] = {};
  locate_narrow(start, source.operands, geometry.extents, 1, geometry.extents.rank,
                Array<int, 1>{{row}});
  const T* const first = source.template address<const T>(0, start[0][0]);
  const T* const own = settled_address(moved_by_bytes(first, lane, rows.lane_bytes));
  const int count = exists ? rows.most_items - (lane < rows.longer_lanes ? 0 : 1) : 0;

  using Result = typename Reducer::Result;
  auto* const out = settled_address(
      static_cast<unsigned char*>(source.operands[1].origin) +
      start[0][1] * (HalfFloat<Result> && geometry.wide_output ? sizeof(float) : sizeof(Result)));

  T first_element{};
  Pack<T, Width> packs[Items] = {};
  if (exists) {
    await_previous_launch();
    if constexpr (TakesTwoPasses<Reducer>) first_element = load(first);
    ASSAY_UNROLL
    for (int item = 0; item < Items; ++item) {
      if (item < count)
        packs[item] = load_aligned<Width>(moved_by_bytes(own, item, rows.step_bytes));
    }
  }
  HeldLane<T, Width, Items> held{rows, lane, count, widen(first_element), {}};
  ASSAY_UNROLL
  for (int item = 0; item < Items; ++item) held.items[item] = widened(packs[item]);
  const auto result = [&] {
    if constexpr (TakesTwoPasses<Reducer>) {
      return reducer.result_of_row(held, geometry.reduced_count);
    } else {
      const auto total = held.last_total(reducer, held.folded(reducer));
      return held.is_first() ? reducer.finish(total, geometry.reduced_count) : Finished<Reducer>{};
    }
  }();
  if (held.is_first()) write_finished<Reducer>(geometry, Operand{.origin = out}, 0, result);
}

}  // namespace assay::detail
