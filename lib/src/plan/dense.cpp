#include "dense.hpp"

#include "checks.hpp"
#include "packed.hpp"

namespace assay::detail {
namespace {

// Whether every row is whole packs of `width`, each aligned or one element repeated.
bool has_whole_pack_rows(const Request& request, const LoopNest& nest, const Operands& operands,
                         int width) {
  const std::size_t output = request.inputs.size();
  if (nest.rank() == 0 || nest[0].extent % width != 0 ||
      count_of(request.output.shape) / width > most_counted)
    return false;
  for (std::size_t each = 0; each <= output; ++each) {
    const Index step = nest[0].stride[each];
    const int element_size = element_size_of(request, each);
    if (step != 0 && (step != 1 || misalignment_of(operands[each], element_size, width) != 0))
      return false;
    for (int axis = 1; axis < nest.rank(); ++axis) {
      const Index stride = nest[axis].stride[each];
      if (stride % (step == 0 ? 1 : width) != 0 || std::abs(stride) > INT32_MAX) return false;
    }
  }
  return true;
}

// `width` is that of a pack, or half of it.
DenseGeometry& add_dense(Request request, const InputSize& size, int width, Index head,
                         MapPlan& plan) {
  const int threads = packed_threads(request, size);
  DenseGeometry& dense = plan.launch.emplace<DenseGeometry>();
  dense.has_half_packs = width < request.pack_width;
  const int steps = dense_packs_per_thread * request.pack_width / width;
  request.pack_width = width;
  dense.range = add_packed_launch(dense.has_half_packs ? "map_dense of half packs" : "map_dense",
                                  request, size.limits, threads, steps, head, 0, plan);
  if (dense.range.packs.tiles <= tuning_for(size.limits).map.most_hasty_blocks)
    dense.admission = Admission::at_start;
  return dense;
}

void plan_rows_of(const Request& request, const InputSize& size, int width, LoopNest nest,
                  MapPlan& plan) {
  nest[0].extent /= width;
  for (Index& step : nest[0].stride) step *= width;
  const MapTuning& tuned = tuning_for(size.limits).map;
  const int in_pack = request.pack_width / width;
  for (std::size_t input = 0; input < request.inputs.size(); ++input) {
    nest.repeat_sooner(input, size.shrunk_count(tuned.most_packs_before_a_repeat * in_pack),
                       size.shrunk_count(tuned.packs_before_a_repeat * in_pack));
  }
  nest.append_to(add_dense(request, size, width, 0, plan).extents, plan.operands);
}

}  // namespace

void plan_flat(const Request& request, const InputSize& size, MapPlan& plan) {
  add_dense(request, size, request.pack_width,
            head_of(request, plan.operands[request.inputs.size()], 0), plan);
}

bool plan_whole_packs(const Request& request, const InputSize& size, const LoopNest& nest,
                      MapPlan& plan) {
  if (!has_whole_pack_rows(request, nest, plan.operands, request.pack_width)) return false;
  plan_rows_of(request, size, request.pack_width, nest, plan);
  return true;
}

bool plan_half_packs(const Request& request, const InputSize& size, const LoopNest& nest,
                     MapPlan& plan) {
  const MapTuning& tuned = tuning_for(size.limits).map;
  if (!takes_half_packs(request.pack_width) ||
      size.is_below(request.inputs.size() > 1 ? tuned.least_half_pack_elements
                                              : tuned.least_lone_half_pack_elements) ||
      !has_whole_pack_rows(request, nest, plan.operands, request.pack_width / 2))
    return false;
  for (std::size_t each = 0; each <= request.inputs.size(); ++each) {
    if (nest.span_of(each) > INT32_MAX) return false;
  }
  plan_rows_of(request, size, request.pack_width / 2, nest, plan);
  return true;
}

}  // namespace assay::detail
