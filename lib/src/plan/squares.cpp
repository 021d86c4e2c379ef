// The plan for the map that turns squares over in registers.
#include "transposition.hpp"

namespace assay::detail {
namespace {

bool are_whole_squares(const Transposition& job, int width) {
  const LoopNest& nest = job.nest;
  int input_bytes = 0;
  bool are_whole = nest[0].extent % width == 0 && nest[1].extent % width == 0 &&
                   job.stays_aligned(job.output, 0, width);
  for (std::size_t input = 0; input < job.output; ++input) {
    input_bytes += job.request.inputs[input].element_size;
    const int along = nest[1].stride[input] == 1 ? 1 : 0;
    const Index step = nest[along].stride[input];
    are_whole = are_whole && (step == 0 || (step == 1 && job.stays_aligned(input, along, width)));
  }
  return are_whole && takes_squares(input_bytes, width);
}

bool plan_squares_of(const Transposition& job, int width, Index most_threads, MapPlan& plan) {
  if (!are_whole_squares(job, width)) return false;
  const LoopNest& nest = job.nest;
  const Index columns = nest[0].extent / width;
  const Index lines = nest[1].extent / width;
  const Index lanes_across = std::min(job.tuned.lanes_across, columns);
  const Index wanted_down =
      std::min(std::max(job.tuned.lanes_down, most_threads / columns), most_threads / lanes_across);
  const Cut down = cut_in_pieces(lines, divide_up(lines, wanted_down), lines > wanted_down ? 2 : 1);
  const Index widest = std::max<Index>(most_threads / down.tile / lanes_across, 1) * lanes_across;
  const Cut across = cut_in_pieces(columns, divide_up(columns, widest), lanes_across);
  const Cut planes = job.planes();

  SquaresGeometry squares{.extents = {},
                          .tiles_across = divider_for(across.tiles),
                          .tiles_down = divider_for(down.tiles),
                          .tiles = across.tiles * down.tiles * planes.tiles,
                          .lanes_across = divider_for(lanes_across),
                          .lanes_down = divider_for(down.tile),
                          .tile_width = static_cast<int>(across.tile),
                          .side = width};
  Operands operands = job.operands;
  nest.append_to(squares.extents, operands);
  if (!squares.extents.narrow || squares.tiles > INT32_MAX) return false;
  plan.operands = operands;
  plan.launch = squares;
  add_launch(plan.summary,
             width < job.request.pack_width ? "map_squares of half packs" : "map_squares",
             job.limits, static_cast<int>(across.tile * down.tile), {across, down, planes})
      .elements_per_item = Index{width} * width;
  return true;
}

}  // namespace

bool plan_squares(const Transposition& job, const InputSize& size, MapPlan& plan) {
  const TransposeTuning& tuned = job.tuned;
  const int width = job.request.pack_width;
  const Index block = size.tuning.block_threads;
  const Index usual_threads = std::min(block, tuned.square_threads);
  if (width <= small_square_side)
    return !size.is_below(tuned.least_elements_in_wide_squares) &&
           plan_squares_of(job, width, usual_threads, plan);
  if (size.is_below(tuned.most_elements_in_small_squares)) {
    const Index threads = size.is_below(tuned.least_staged_elements) ? usual_threads : block;
    return plan_squares_of(job, small_square_side, threads, plan);
  }
  return plan_squares_of(job, width, usual_threads, plan);
}

}  // namespace assay::detail
