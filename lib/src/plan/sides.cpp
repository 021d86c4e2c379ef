#include "sides.hpp"

#include <numeric>

#include "checks.hpp"
#include "tiling.hpp"

namespace assay::detail {
namespace {

// All but axis 0.
std::array<int, max_rank> axes_in_order_of(const LoopNest& nest, std::size_t input) {
  std::array<int, max_rank> order{};
  const auto axes = std::span(order).first(nest.rank() - 1);
  std::iota(axes.begin(), axes.end(), 1);
  std::ranges::stable_sort(axes, {}, [&](int axis) { return order_of(nest[axis], input); });
  return order;
}

// An operand that is read along the output's runs keeps them short enough to be contiguous in it.
bool continues_across(const Request& request, const SidesTuning& tuned, const LoopNest& nest,
                      std::size_t input, const Sides& sides) {
  const LoopAxis& next = nest[sides.across.rank()];
  const Index count = sides.across.count();
  for (std::size_t each = 0; each < request.inputs.size() && count >= tuned.least_run; ++each) {
    if (each != input && nest[0].stride[each] == 1 && sides.down[0].stride[each] != 0 &&
        next.stride[each] != count)
      return false;
  }
  return next.stride[request.inputs.size()] == count;
}

}  // namespace

int first_axis_down(const LoopNest& nest, std::size_t input) {
  return axes_in_order_of(nest, input)[0];
}

std::optional<std::size_t> first_turned_input(const Request& request, const LoopNest& nest) {
  if (!has_packed_runs(request, nest)) return std::nullopt;
  for (std::size_t input = 0; input < request.inputs.size(); ++input) {
    if (nest[first_axis_down(nest, input)].stride[input] == 1 &&
        std::abs(nest[0].stride[input]) > 1)
      return input;
  }
  return std::nullopt;
}

// The sides take the next fastest axis of the output and of `input`, the shorter first, until they
// are long enough or it is the other's.
Sides choose_sides(const Request& request, const InputSize& size, const LoopNest& nest,
                   std::size_t input, SidesOptions options) {
  const SidesTuning& tuned = tuning_for(size.limits).sides;
  const std::array<int, max_rank> by_input = axes_in_order_of(nest, input);
  const bool shares_runs = order_of(nest[0], input) <= order_of(nest[by_input[0]], input);
  Sides sides;
  std::bitset<max_rank> is_taken;
  const auto take = [&](LoopNest& side, int axis) {
    side.add_outer(nest[axis]);
    is_taken.set(axis);
  };
  take(sides.across, 0);
  take(sides.down, by_input[0]);
  while (sides.across.rank() + sides.down.rank() < nest.rank()) {
    const int next_across = sides.across.rank();
    const int next_down = by_input[sides.down.rank()];
    const Index across = sides.across.count();
    const Index down = sides.down.count();
    const bool may_go_across = !is_taken[next_across] && next_across < options.most_axes_across &&
                               (across < tuned.wanted_side || across * down < tuned.wanted_plane) &&
                               continues_across(request, tuned, nest, input, sides);
    const bool may_go_down =
        !is_taken[next_down] && down < tuned.wanted_side &&
        (shares_runs || order_of(nest[next_down], input) < order_of(nest[0], input));
    const bool ends_in_a_sector = across * request.output.element_size % sector_bytes != 0;
    const bool is_across_next =
        options.favours_reads
            ? across <= down / tuned.favoured_factor
            : divide_up(across, ends_in_a_sector ? tuned.favoured_factor : 1) <= down;
    if (may_go_across && (!may_go_down || is_across_next)) {
      take(sides.across, next_across);
    } else if (may_go_down) {
      take(sides.down, next_down);
    } else {
      break;
    }
  }
  sides.leading_down = sides.down.count();
  for (const int axis : std::span(by_input).first(nest.rank() - 1)) {
    if (!is_taken[axis]) take(sides.down, axis);
  }
  return sides;
}

Index skew_period(const Request& request, const LoopNest& down) {
  Index period = sector_bytes / request.output.element_size;
  for (int axis = 0; axis < down.rank(); ++axis)
    period = std::gcd(period, down[axis].stride[request.inputs.size()]);
  return period;
}

Index most_skew(const Request& request, const Operands& operands, const LoopNest& down) {
  const int element_size = request.output.element_size;
  const Index period = skew_period(request, down);
  return sector_bytes / element_size - period +
         misalignment_of(operands[request.inputs.size()], element_size, static_cast<int>(period));
}

Cut cut_down(Index count, Index leading, Index wanted) {
  return cut_by_size(count, leading < 2 * wanted ? leading : wanted);
}

}  // namespace assay::detail
