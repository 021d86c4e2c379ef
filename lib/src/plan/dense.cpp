#include "dense.hpp"

#include "checks.hpp"
#include "packed.hpp"

namespace assay::detail {
namespace {

// Whether every row is whole packs of `width`, each aligned or one element repeated.
bool has_whole_pack_rows(const Request& request, const LoopNest& nest, const Operands& operands,
                         std::size_t operand, int width) {
  const Index step = nest[0].stride[operand];
  const int element_size = element_size_of(request, operand);
  if (nest[0].extent % width != 0 ||
      (step != 0 && (step != 1 || misalignment_of(operands[operand], element_size, width) != 0)))
    return false;
  for (int axis = 1; axis < nest.rank(); ++axis) {
    const Index stride = nest[axis].stride[operand];
    if (stride % (step == 0 ? 1 : width) != 0 || std::abs(stride) > INT32_MAX) return false;
  }
  return true;
}

// The same for every operand.
bool has_whole_pack_rows(const Request& request, const LoopNest& nest, const Operands& operands,
                         int width) {
  bool has = nest.rank() > 0 && count_of(request.output.shape) / width <= most_counted;
  for (std::size_t each = 0; each <= request.inputs.size(); ++each)
    has = has && has_whole_pack_rows(request, nest, operands, each, width);
  return has;
}

bool offsets_fit(const Request& request, const LoopNest& nest) {
  for (std::size_t each = 0; each <= request.inputs.size(); ++each) {
    if (nest.span_of(each) > INT32_MAX) return false;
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
      !has_whole_pack_rows(request, nest, plan.operands, request.pack_width / 2) ||
      !offsets_fit(request, nest))
    return false;
  plan_rows_of(request, size, request.pack_width / 2, nest, plan);
  return true;
}

bool plan_zipped_packs(const Request& request, const InputSize& size, const LoopNest& nest,
                       MapPlan& plan) {
  const MapTuning& tuned = tuning_for(size.limits).map;
  const std::size_t output = request.inputs.size();
  const int width = request.pack_width;
  if (!takes_half_packs(width) || nest.rank() < 2 || (nest[0].extent != 2 && nest[0].extent != 4))
    return false;
  const auto parts = static_cast<int>(nest[0].extent);
  if (nest[0].stride[output] != 1 || nest[1].stride[output] != parts ||
      size.is_below(width >= 8 ? tuned.least_narrow_zipped_elements
                               : tuned.least_wide_zipped_elements) ||
      !offsets_fit(request, nest))
    return false;
  LoopNest rows;
  for (int axis = 1; axis < nest.rank(); ++axis) rows.add_outer(nest[axis]);
  LoopNest of_inputs = rows;
  of_inputs.add_outer(nest[0]);
  for (std::size_t input = 0; input < output; ++input) {
    if (!has_whole_pack_rows(request, of_inputs, plan.operands, input, width / parts)) return false;
  }
  LoopNest of_output = rows;
  of_output[0].extent *= parts;
  of_output[0].stride[output] = 1;
  if (!has_whole_pack_rows(request, of_output, plan.operands, output, width)) return false;

  rows[0].extent /= width / parts;
  for (Index& step : rows[0].stride) step *= width / parts;
  DenseGeometry& dense = add_dense(request, size, width, 0, plan);
  plan.summary.launches[0].kernel = "map_dense of zipped packs";
  dense.has_half_packs = true;
  dense.zipped_parts = parts;
  for (std::size_t input = 0; input < output; ++input)
    dense.part_steps[input] = static_cast<int>(nest[0].stride[input]);
  rows.append_to(dense.extents, plan.operands);
  return true;
}

}  // namespace assay::detail
