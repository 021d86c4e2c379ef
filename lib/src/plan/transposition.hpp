// What the plans that turn packs over have in common. Each returns false, with no change, where it
// does not suit.
#pragma once

#include "checks.hpp"
#include "input_size.hpp"
#include "iteration.hpp"

namespace assay::detail {

// Below these most of a block's threads would idle, and the cache serves the strided map well.
inline constexpr Index least_transposed_run = 16;
inline constexpr Index least_transposed_tile = 256;

// The output is contiguous along axis 0, and some input along axis 1.
struct Transposition {
  const Request& request;
  const DeviceLimits& limits;
  const LoopNest& nest;
  const Operands& operands;
  std::size_t output = request.inputs.size();
  const TransposeTuning& tuned = tuning_for(limits).transpose;

  // Whether an operand is on a boundary of `width` elements wherever all axes but `along` lead.
  [[nodiscard]] bool stays_aligned(std::size_t operand, int along, int width) const {
    for (int axis = 0; axis < nest.rank(); ++axis) {
      if (axis != along && nest[axis].stride[operand] % width != 0) return false;
    }
    return misalignment_of(operands[operand], element_size_of(request, operand), width) == 0;
  }
  [[nodiscard]] Cut planes() const {
    return cut_by_size(count_of(request.output.shape) / nest[0].extent / nest[1].extent, 1);
  }
};

// Chooses between the two below.
bool plan_packed_transposition(const Request& request, const InputSize& size, LoopNest nest,
                               MapPlan& plan);

bool plan_squares(const Transposition& job, const InputSize& size, MapPlan& plan);
// For one input.
bool plan_transposed(const Request& request, const InputSize& size, LoopNest nest, MapPlan& plan);

}  // namespace assay::detail
