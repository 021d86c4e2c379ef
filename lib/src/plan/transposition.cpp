#include "transposition.hpp"

namespace assay::detail {
namespace {

// The axis along which some input is contiguous though the output is not, or 0 for none.
int transposed_axis(const Request& request, const LoopNest& nest) {
  const std::size_t output = request.inputs.size();
  if (request.pack_width == 1 || nest.rank() < 2 || nest[0].stride[output] != 1) return 0;
  for (std::size_t input = 0; input < output; ++input) {
    for (int axis = 1; axis < nest.rank(); ++axis) {
      const Index step = nest[axis].stride[input];
      const bool output_continues = step == 1 && nest[axis].stride[output] == nest[0].extent;
      if (std::abs(step) == 1 && std::abs(nest[0].stride[input]) > 1 &&
          nest[0].extent * nest[axis].extent >= least_transposed_tile &&
          (nest[0].extent >= least_transposed_run || output_continues)) {
        return axis;
      }
    }
  }
  return 0;
}

// Whether one side is so short that a tile of it is one run, as with the channels of an image.
bool has_thin_side(const Transposition& job, const InputSize& size) {
  const LoopNest& nest = job.nest;
  const bool is_across = nest[0].extent <= nest[1].extent;
  const LoopAxis& thin = nest[is_across ? 0 : 1];
  const LoopAxis& other = nest[is_across ? 1 : 0];
  return thin.extent <= job.tuned.most_thin_side &&
         other.extent >= size.shrunk_count(job.tuned.least_side_beside_a_thin_one) &&
         other.stride[is_across ? job.output : 0] == thin.extent;
}

}  // namespace

bool plan_packed_transposition(const Request& request, const InputSize& size, LoopNest nest,
                               MapPlan& plan) {
  const int axis = transposed_axis(request, nest);
  if (axis == 0) return false;
  nest.move_inwards(axis, 1);
  const Transposition job{request, size.limits, nest, plan.operands};
  const bool has_one_input = request.inputs.size() == 1;
  const bool is_narrow = request.pack_width > small_square_side;
  const bool is_large =
      !size.is_below(job.tuned.least_large_elements) &&
      std::min(nest[0].extent, nest[1].extent) >= size.shrunk_count(job.tuned.least_large_side);
  const bool has_faster_tiles =
      is_large && !is_narrow && (!has_one_input || request.pack_width < small_square_side);
  if (!has_faster_tiles && plan_squares(job, size, plan)) return true;
  const bool is_thin = has_thin_side(job, size) && !size.is_below(job.tuned.least_staged_elements);
  return has_one_input && (is_thin || (is_large && is_narrow)) &&
         plan_transposed(request, size, nest, plan);
}

}  // namespace assay::detail
