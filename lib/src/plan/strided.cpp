// The plan for the strided map.
#include "strided.hpp"

#include <numeric>

#include "checks.hpp"

namespace assay::detail {
namespace {

// A thread's elements lie `step` apart along `axis`, and `inside` positions lie inside that.
struct Walk {
  int axis = 0;
  Index inside = 1;
  Index step = 1;
};

bool step_bytes_fit(const Request& request, const LoopAxis& axis, Index step) {
  for (std::size_t each = 0; each <= request.inputs.size(); ++each) {
    if (std::abs(axis.stride[each]) > INT32_MAX / step / element_size_of(request, each))
      return false;
  }
  return true;
}

// The axis that leaves the fewest threads, of those that keep neighbouring threads' elements
// together. With none, each thread has one element.
Walk choose_walk(const Request& request, const LoopNest& nest, Index count, Index steps) {
  constexpr Index least_together = 128;
  Walk best{0, 1, nest[0].extent};
  Index fewest_starts = count;
  Index inside = 1;
  for (int axis = 0; axis < nest.rank(); inside *= nest[axis++].extent) {
    const Index extent = nest[axis].extent;
    Index step = divide_up(extent, steps);
    // So that a warp's stores start on a sector at every step, or at none.
    const Index granule = warp_lanes / std::gcd<Index>(inside, warp_lanes);
    if (step >= steps * granule) step = round_up(step, granule);
    const Index starts = count / extent * std::min(step, extent);
    if (step < extent && (inside * step >= least_together || axis == nest.rank() - 1) &&
        starts - starts / 16 <= fewest_starts && step_bytes_fit(request, nest[axis], step)) {
      best = {axis, inside, step};
      fewest_starts = starts;
    }
  }
  return best;
}

}  // namespace

void plan_strided(const Request& request, const InputSize& size, LoopNest nest, MapPlan& plan) {
  const ArchitectureTuning& tuned = tuning_for(size.limits);
  bool has_patches = false;
  for (std::size_t input = 0; input < request.inputs.size() && !has_patches; ++input) {
    has_patches =
        nest.rank() > 1 &&
        std::abs(nest[0].stride[input]) * request.inputs[input].element_size >= sector_bytes &&
        nest.lay_in_patches(request.inputs.size(), input, tuned.map.patch_width);
  }
  nest.pad_to(1);
  StridedGeometry& strided = plan.launch.emplace<StridedGeometry>();
  nest.append_to(strided.extents, plan.operands);
  const bool is_small = size.is_below(has_patches ? tuned.map.most_few_step_elements_in_patches
                                                  : tuned.map.most_few_step_elements);
  const Walk walk = choose_walk(
      request, nest, size.count,
      is_small ? few_strided_steps
               : strided_steps_for(static_cast<int>(request.inputs.size()), request.pack_width));
  const Index extent = nest[walk.axis].extent;
  strided.starts = size.count / extent * walk.step;
  strided.narrow = strided.extents.narrow && strided.starts <= most_counted;
  Index steps = 1;
  if (strided.narrow) {
    steps = divide_up(extent, walk.step);
    strided.extents.axis[walk.axis] = strided.step = divider_for(walk.step);
    strided.inside_steps = divider_for(walk.inside);
    strided.last_step = static_cast<int>(steps - 1);
    strided.longer_walks = static_cast<int>(extent - (steps - 1) * walk.step);
    for (std::size_t each = 0; each <= request.inputs.size() && steps > 1; ++each) {
      strided.step_bytes[each] = static_cast<int>(nest[walk.axis].stride[each] * walk.step *
                                                  element_size_of(request, each));
    }
  } else {
    strided.starts = size.count;
  }
  const auto threads = static_cast<int>(
      std::min<Index>(size.tuning.block_threads, round_up(strided.starts, warp_lanes)));
  PlannedLaunch& launch = add_launch(plan.summary, "map_strided", size.limits, threads,
                                     {cut_by_size(strided.starts, threads)});
  launch.elements_per_item = steps;
  strided.admission = !is_small && size.is_below(tuned.map.most_one_wave_elements)
                          ? Admission::after_wait
                          : Admission::at_start;
}

}  // namespace assay::detail
