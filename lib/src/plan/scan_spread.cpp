// The plan for the scan that spreads a row over the registers of its lanes.
#include "scan.hpp"
#include "spread.hpp"

namespace assay::detail {

bool plan_scan_spread(const ScanRequest& request, const Reduction& reduction, ScanPlan& plan) {
  const SpreadScanTuning& tuned = reduction.tuned.scan_spread;
  const bool is_interleaved =
      reduction.kept[0].extent > 1 &&
      reduction.kept[0].stride[1] < std::abs(reduction.reduced[0].stride[1]);
  const bool packed = !is_interleaved && are_whole_aligned_packs(reduction);
  const SpreadScanTuning::ByItem& by_item = packed           ? tuned.packs
                                            : is_interleaved ? tuned.interleaved
                                                             : tuned.singles;
  if (!reduction.has_narrow_counts()) return false;

  const int width = packed ? request.pack_width : 1;
  const Index items = reduction.reduced_count / width;
  const Index threads = reduction.tuning.block_threads;
  // Neighbouring threads should fill a sector, either way.
  const Index together = divide_up(sector_bytes, Index{width} * request.output.element_size);
  const Index most_lanes =
      is_interleaved ? std::min<Index>(threads / together, warp_lanes) : threads;
  const Index wanted_lanes = std::max(
      divide_up(items, by_item.wanted_items *
                           (reduction.size().is_below(by_item.most_small_elements) ? 1 : 2)),
      is_interleaved ? 1 : std::min(together, items));
  const Index lanes = std::min(Index{1} << log2_at_least(wanted_lanes), most_lanes);
  const Index held = divide_up(items, lanes);
  const Index group_lanes = is_interleaved ? 1 : std::min<Index>(lanes, warp_lanes);
  // The other kernel takes more instructions for narrow elements.
  const bool wins_at_any_size = packed && lanes == group_lanes && request.output.element_size <= 2;
  if (held > spread_scan_held(packed) ||
      (!wins_at_any_size && !reduction.size().is_below(by_item.most_elements)))
    return false;

  const Cut rows = cut_by_size(reduction.outputs, threads / lanes);
  plan.spread = {.operands = {reduction.operands[0], reduction.operands[1]},
                 .extents = reduction.geometry.extents,
                 .threads = spread_of(threads, lanes, is_interleaved),
                 .group_lanes_log2 = log2_at_most(group_lanes),
                 .rows = static_cast<int>(reduction.outputs),
                 .tiles = static_cast<int>(rows.tiles),
                 .items = static_cast<int>(items),
                 .held = static_cast<int>(held),
                 .packed = packed};
  PlannedLaunch& launch = add_launch(plan.summary, packed ? "scan_spread of packs" : "scan_spread",
                                     reduction.limits, static_cast<int>(threads), {rows});
  launch.shared_bytes =
      lanes > group_lanes ? static_cast<int>(threads / group_lanes) * request.accumulator_size : 0;
  launch.elements_per_item = reduction.reduced_count;
  plan.summary.depth = 2 * held + width + log2_at_most(group_lanes) + lanes / group_lanes + 2;
  return true;
}

}  // namespace assay::detail
