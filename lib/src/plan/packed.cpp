#include "packed.hpp"

#include "checks.hpp"
#include "iteration.hpp"
#include "tiling.hpp"

namespace assay::detail {

// A long output's packs start on a cache line, so that no two warps write parts of one sector.
Index head_of(const Request& request, const Operand& output, int margin) {
  constexpr Index fewest_lines = 16;
  const int element_size = request.output.element_size;
  const int line = line_bytes / element_size;
  const Index count = count_of(request.output.shape);
  const int unit =
      request.pack_width > 1 && count >= fewest_lines * line ? line : request.pack_width;
  const int skipped = misalignment_of(output, element_size, unit);
  return std::min(round_up(skipped + margin, unit) - skipped, count);
}

int packed_threads(const Request& request, const InputSize& size) {
  const MapTuning& tuned = tuning_for(size.limits).map;
  const Index packs = size.count / request.pack_width / size.limits.multiprocessors;
  const bool is_plain =
      request.inputs.size() == 1 && request.inputs[0].element_size == request.output.element_size;
  const bool is_middling =
      packs >= (is_plain ? tuned.least_plain_middling_packs : tuned.least_middling_packs) &&
      packs <= tuned.most_middling_packs;
  return std::min(size.tuning.block_threads,
                  is_middling ? tuned.middling_packed_threads : tuned.packed_threads);
}

PackedRange add_packed_launch(const char* kernel, const Request& request,
                              const DeviceLimits& limits, int threads, int packs_per_thread,
                              Index head, int margin, MapPlan& plan) {
  const int width = request.pack_width;
  PackedRange range;
  range.count = count_of(request.output.shape);
  range.head = static_cast<int>(head);
  const Index packs = std::max<Index>(range.count - range.head - margin, 0) / width;
  range.packs = cut_by_size(packs, Index{threads} * packs_per_thread);
  threads = static_cast<int>(round_up(std::clamp<Index>(packs, 1, threads), warp_lanes));
  PlannedLaunch& launch = add_launch(plan.summary, kernel, limits, threads, {range.packs});
  launch.elements_per_item = width;
  launch.loose_elements = range.count - packs * width;
  return range;
}

}  // namespace assay::detail
