// The axes of a permutation, as the two sides of its tiles.
#pragma once

#include <optional>

#include "input_size.hpp"
#include "iteration.hpp"

namespace assay::detail {

struct Sides {
  // The output's fastest axes, along which it is contiguous.
  LoopNest across;
  // All the others, in the order of one input.
  LoopNest down;
  // The positions down that come before that input goes on along an axis across.
  Index leading_down = 1;

  // Whether an input has other elements for each place of a tile, along the output's runs.
  [[nodiscard]] bool is_streamed(std::size_t input) const {
    return across[0].stride[input] == 1 && down[0].stride[input] != 0;
  }
};

// Whether there are several axes, and the output could be written in packs along the first.
inline bool has_packed_runs(const Request& request, const LoopNest& nest) {
  return request.pack_width > 1 && nest.rank() > 1 && nest[0].stride[request.inputs.size()] == 1;
}

// Whether an input moves along `across`, and in smaller steps along `down`.
inline bool is_turned(const LoopAxis& across, const LoopAxis& down, std::size_t input) {
  return across.stride[input] != 0 && order_of(down, input) < order_of(across, input);
}

// The fastest axis of `input`, other than axis 0.
int first_axis_down(const LoopNest& nest, std::size_t input);

// The first input that is contiguous along another axis than the output's packed runs.
std::optional<std::size_t> first_turned_input(const Request& request, const LoopNest& nest);

struct SidesOptions {
  int most_axes_across = max_rank;
  // Or writes matter most.
  bool favours_reads = false;
};

// The output has a stride of 1 along axis 0.
Sides choose_sides(const Request& request, const InputSize& size, const LoopNest& nest,
                   std::size_t input, SidesOptions options = {});

// Every column's run of the output starts as far past a multiple of this.
Index skew_period(const Request& request, const LoopNest& down);

// The most that one starts past a sector boundary.
Index most_skew(const Request& request, const Operands& operands, const LoopNest& down);

// Tiles of `wanted` positions down, or of a leading part that is not much longer.
Cut cut_down(Index count, Index leading, Index wanted);

}  // namespace assay::detail
