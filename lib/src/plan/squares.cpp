// The plan for the map that turns squares over in registers.
#include "permutations.hpp"
#include "sides.hpp"

namespace assay::detail {
namespace {

// The first axis of each side, and then the further ones.
LoopNest in_kernel_order(const Sides& sides) {
  LoopNest nest;
  nest.add_outer(sides.across[0]);
  nest.add_outer(sides.down[0]);
  for (const LoopNest* side : {&sides.across, &sides.down}) {
    for (int axis = 1; axis < side->rank(); ++axis) nest.add_outer((*side)[axis]);
  }
  return nest;
}

struct Job {
  const Request& request;
  const InputSize& size;
  const Operands& operands;
  Sides sides;
  LoopNest nest = in_kernel_order(sides);
  const SquaresTuning& tuned = tuning_for(size.limits).squares;

  // Whether an operand is on a boundary of `width` elements wherever all axes but `along` lead.
  [[nodiscard]] bool stays_aligned(std::size_t operand, int along, int width) const {
    for (int axis = 0; axis < nest.rank(); ++axis) {
      if (axis != along && nest[axis].stride[operand] % width != 0) return false;
    }
    return misalignment_of(operands[operand], element_size_of(request, operand), width) == 0;
  }
};

bool are_whole_squares(const Job& job, int width) {
  const LoopNest& nest = job.nest;
  const std::size_t output = job.request.inputs.size();
  int input_bytes = 0;
  bool are_whole = nest[0].extent % width == 0 && nest[1].extent % width == 0 &&
                   job.stays_aligned(output, 0, width);
  for (std::size_t input = 0; input < output; ++input) {
    input_bytes += job.request.inputs[input].element_size;
    const int along = nest[1].stride[input] == 1 ? 1 : 0;
    const Index step = nest[along].stride[input];
    are_whole = are_whole && (step == 0 || (step == 1 && job.stays_aligned(input, along, width)));
  }
  return are_whole && takes_squares(input_bytes, width);
}

bool plan_squares_of(const Job& job, int width, MapPlan& plan) {
  const Index columns = job.sides.across.count() / width;
  const Index lines = job.sides.down.count() / width;
  if (!are_whole_squares(job, width) || columns * lines > most_counted) return false;
  const bool are_few =
      columns * lines / job.size.limits.multiprocessors < job.tuned.threads_to_fill;
  const Index threads =
      std::min<Index>(job.size.tuning.block_threads, max_block_threads / (are_few ? 2 : 1));
  int widest_element = job.request.output.element_size;
  for (const Tensor& input : job.request.inputs)
    widest_element = std::max(widest_element, input.element_size);
  const Index lanes_across =
      std::min({job.tuned.written_bytes / (Index{width} * widest_element), columns, threads / 2});
  const Index most_down = threads / lanes_across;
  const Index wanted_down = std::min(std::max(job.tuned.lanes_down, threads / columns), most_down);
  // Past a short leading part, the input is somewhere else.
  const Index leading = job.sides.leading_down / width;
  const bool takes_leading = leading < wanted_down && leading * columns >= threads / 2;
  const Cut down = cut_by_size(lines, takes_leading ? leading : std::min(wanted_down, lines));
  const Index widest = threads / down.tile / lanes_across * lanes_across;
  const Cut across = cut_in_pieces(columns, divide_up(columns, widest), lanes_across);

  SquaresGeometry squares{
      .extents = {},
      .grid = grid_of(across.tiles, down.tiles, job.size.widest_band()),
      .across = static_cast<int>(columns),
      .down = static_cast<int>(lines),
      .tile_width = static_cast<int>(across.tile),
      .along_axis = {divider_for(job.nest[0].extent / width),
                     divider_for(job.nest[1].extent / width)},
      .lanes_across = divider_for(lanes_across),
      .lanes_down = divider_for(down.tile),
      .further_across = static_cast<int>(job.sides.across.count() / job.nest[0].extent),
      .side = width};
  Operands operands = job.operands;
  job.nest.append_to(squares.extents, operands);
  if (!squares.extents.narrow) return false;
  plan.operands = operands;
  plan.launch = squares;
  add_launch(plan.summary,
             width < job.request.pack_width ? "map_squares of half packs" : "map_squares",
             job.size.limits, static_cast<int>(across.tile * down.tile), {across, down})
      .elements_per_item = Index{width} * width;
  return true;
}

bool plan_any_squares(const Job& job, MapPlan& plan) {
  const int width = job.request.pack_width;
  const Index run_bytes = job.sides.across.count() * job.request.output.element_size;
  const Index most_split = job.request.inputs.size() == 1
                               ? job.tuned.most_lone_elements_in_split_sectors
                               : job.tuned.most_elements_in_split_sectors;
  if (run_bytes % sector_bytes != 0 &&
      !job.size.is_below(run_bytes < sector_bytes ? job.tuned.most_elements_in_part_sectors
                                                  : most_split))
    return false;
  if (width <= small_square_side)
    return !job.size.is_below(job.tuned.least_wide_elements) && plan_squares_of(job, width, plan);
  return (!job.size.is_below(job.tuned.most_elements_in_small_squares) &&
          plan_squares_of(job, width, plan)) ||
         plan_squares_of(job, small_square_side, plan);
}

}  // namespace

bool plan_squares(const Request& request, const InputSize& size, const LoopNest& nest,
                  MapPlan& plan) {
  const auto input = first_turned_input(request, nest);
  return input &&
         plan_any_squares({request, size, plan.operands, choose_sides(request, size, nest, *input)},
                          plan);
}

}  // namespace assay::detail
