// The scan for short rows. A row lies in the registers of its lanes, as single elements with any
// strides or as whole, aligned packs.
#pragma once

#include "assay/kernels/common/spread.cuh"
#include "assay/kernels/scan/chunks.cuh"

namespace assay::detail {

template <class Total>
struct SumsOfLanes {
  Total before;
  Total all;
};

// Every thread of the warp must call it.
template <class Total>
ASSAY_DEVICE SumsOfLanes<Total> sum_lanes_side_by_side(Total own, int lane, int lanes) {
  for_each_level(lanes, [&](int distance) {
    const Total lower = __shfl_up_sync(full_warp, own, distance);
    if (lane >= distance) own = operations::Add{}(lower, own);
  });
  const Total before = __shfl_up_sync(full_warp, own, 1);
  return {lane > 0 ? before : Total{0}, __shfl_sync(full_warp, own, lane_index() | (lanes - 1))};
}

// Every thread of the block must call it.
template <class Total>
ASSAY_DEVICE Total sum_earlier_groups(const SpreadScanGeometry& scan, SpreadPlace place,
                                      Total own) {
  auto* const cells = reinterpret_cast<Total*>(dynamic_shared_memory()) + place.row;
  const int group = place.lane >> scan.group_lanes_log2;
  own = combine_in_warp(Combining<operations::Add>{}, own, 1 << scan.group_lanes_log2);
  if (place.lane == group << scan.group_lanes_log2) cells[group * scan.threads.rows] = own;
  __syncthreads();
  Total before = 0;
  for (int earlier = 0; earlier < group; ++earlier)
    before = operations::Add{}(before, cells[earlier * scan.threads.rows]);
  return before;
}

template <class T, int Width>
inline constexpr int held_scan_items = spread_scan_held(Width > 1);

template <class T, int Width>
__global__ void __launch_bounds__(max_block_threads)
    scan_spread(const __grid_constant__ SpreadScanGeometry scan) {
  using Out = ScanResult<T>;
  using Total = reducers::Summed<T>;
  constexpr int most_held = held_scan_items<T, Width>;
  const operations::Add add;
  const SpreadPlace place = place_in(scan.threads);
  const int group_lanes = 1 << scan.group_lanes_log2;
  const int lane = place.lane & (group_lanes - 1);
  const int first = (place.lane - lane) * scan.held + lane;

  ASSAY_NO_UNROLL
  for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(scan.tiles); tile += gridDim.x) {
    const int row = static_cast<int>(tile) * scan.threads.rows + place.row;
    const int left = row < scan.rows ? scan.items - first : 0;
    const auto start = located_narrow(scan.operands, scan.extents, 1, scan.extents.rank,
                                      smaller(row, scan.rows - 1));
    const auto offset_of = [&](int operand, int item) {
      return stepped(start[operand], (first + item * group_lanes) * Width,
                     static_cast<int>(scan.operands[operand].stride[0]));
    };
    const auto for_each_item = [&](auto visit) {
      ASSAY_UNROLL
      for (int item = 0; item < most_held; ++item) {
        if (item > 0 && item >= scan.held) break;
        visit(item, item * group_lanes < left);
      }
    };

    await_previous_launch();
    Pack<T, Width> items[most_held] = {};
    for_each_item([&](int item, bool exists) {
      if (exists)
        items[item] = load_aligned<Width>(static_cast<const T*>(scan.operands[0].origin) +
                                          offset_of(0, item));
    });

    Total carry = 0;
    if (scan.threads.lanes > group_lanes) {
      Total own = 0;
      for_each_item([&](int item, bool /*exists*/) {
        const Array<Total, Width> values = as_totals(items[item]);
        Total of_item = values[0];
        ASSAY_UNROLL
        for (int index = 1; index < Width; ++index) of_item = add(of_item, values[index]);
        own = add(own, of_item);
      });
      if (tile != blockIdx.x) __syncthreads();  // these totals overwrite the last tile's
      carry = sum_earlier_groups(scan, place, own);
    }
    // Apart from the carry, which may be large enough to swallow an element.
    Total sum = 0;
    for_each_item([&](int item, bool exists) {
      Array<Total, Width> values = as_totals(items[item]);
      ASSAY_UNROLL
      for (Total& value : values.items) {
        const Total earlier = sum;
        sum = add(sum, value);
        value = scan.is_exclusive ? earlier : sum;
      }
      Total before = carry;
      if (Width > 1 || group_lanes > 1) {
        const auto lanes = sum_lanes_side_by_side(sum, lane, group_lanes);
        before = add(carry, lanes.before);
        carry = add(carry, lanes.all);
        sum = 0;
      }
      ASSAY_UNROLL
      for (Total& value : values.items) value = add(before, value);
      if (exists)
        store_aligned(static_cast<Out*>(scan.operands[1].origin) + offset_of(1, item),
                      to_pack<Out>(values));
    });
  }
}

}  // namespace assay::detail
