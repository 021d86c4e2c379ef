// The plan for the map that turns single elements over.
#include "permutations.hpp"
#include "sides.hpp"

namespace assay::detail {
namespace {

int widest_input(const Request& request) {
  return std::ranges::max(request.inputs, {}, &Tensor::element_size).element_size;
}

struct Job {
  const Request& request;
  const InputSize& size;
  Sides sides;
  std::size_t leader;  // the input that is always staged
  const TurnedTuning& tuned = tuning_for(size.limits).turned;
  std::size_t output = request.inputs.size();
  bool is_small = size.is_below(tuned.most_small_elements);
  int steps = wants_many_steps() ? many_turned_steps : few_turned_steps;

  // In the kernel's order: across, down, across and down.
  [[nodiscard]] LoopAxis axis(int place) const {
    const bool goes_down = place % 2 == 1 || (place == 2 && sides.down.rank() > 2);
    const LoopNest& side = goes_down ? sides.down : sides.across;
    const int in_side = goes_down && place == 2 ? 2 : place / 2;
    return in_side < side.rank() ? side[in_side] : LoopAxis{};
  }

  [[nodiscard]] Index padded_extent(int place) const { return round_up(axis(place).extent, steps); }

  // Not where they pad short axes by half as much again.
  [[nodiscard]] bool wants_many_steps() const {
    const auto padded_to = [&](Index each) {
      return round_up(axis(0).extent, each) * round_up(axis(1).extent, each);
    };
    return has_many_turned_steps(static_cast<int>(output), widest_input(request)) &&
           !size.is_below(tuned.most_few_step_elements) &&
           2 * padded_to(many_turned_steps) < 3 * padded_to(few_turned_steps);
  }
};

bool suits_size(const Request& request, const InputSize& size) {
  const TurnedTuning& tuned = tuning_for(size.limits).turned;
  const std::size_t inputs = request.inputs.size();
  // The other maps stage a third input, or wait for it.
  return (widest_input(request) <= 2 || !size.is_below(tuned.least_wide_elements)) &&
         (inputs > 2 ||
          size.is_below(inputs == 1 ? tuned.most_lone_elements : tuned.most_elements));
}

bool offsets_fit(const Request& request, const LoopNest& nest) {
  for (std::size_t operand = 0; operand <= request.inputs.size(); ++operand) {
    if (nest.span_of(operand) > INT32_MAX / element_size_of(request, operand)) return false;
  }
  return true;
}

struct Tiles {
  Cut across;
  Cut down;

  [[nodiscard]] Index count() const { return across.tiles * down.tiles; }
};

Tiles cut_tiles(const Job& job) {
  const auto cut_side = [](Index positions, Index most) {
    return cut_by_size(positions,
                       Index{1} << std::min(log2_at_least(positions), log2_at_most(most)));
  };
  const Index threads = job.size.tuning.block_threads;
  const Cut down = cut_side(job.padded_extent(1) * job.axis(3).extent, most_turned_columns);
  const Cut across = cut_side(job.padded_extent(0) * job.axis(2).extent,
                              std::min(threads * job.steps / down.tile, job.tuned.most_lines));
  return {across, down};
}

// Whether enough of each tile, and of each sector, is used.
bool are_full_enough(const Job& job, const Tiles& tiles) {
  const TurnedTuning& tuned = job.tuned;
  const auto reaches = [&](Index value, Index least) {
    return value >= job.size.shrunk_count(least);
  };
  const bool is_lone = job.output == 1;
  const Index least_percent = job.is_small ? tuned.least_small_percent
                              : is_lone    ? tuned.least_lone_percent
                                           : tuned.least_percent;
  const Index lines = job.sides.across.count();
  const Index columns = job.sides.leading_down;
  const bool has_long_runs =
      reaches(lines, tuned.least_large_lines) && reaches(job.axis(1).extent, tuned.least_columns) &&
      (!is_lone || reaches(lines * job.request.output.element_size, tuned.least_lone_run_bytes));
  // The laws of plans allow padding up to the input's own size.
  return tiles.across.extent * tiles.down.extent <= 2 * job.size.count &&
         reaches(100 * job.size.count / (tiles.count() * tiles.across.tile * tiles.down.tile),
                 least_percent) &&
         (job.is_small || has_long_runs) && reaches(lines, tuned.least_lines) &&
         reaches(columns, tuned.least_columns) &&
         reaches(columns * job.request.inputs[job.leader].element_size, tuned.least_read_bytes);
}

// Returns the bytes of shared memory.
int lay_operands(const Job& job, Index lines, TurnedGeometry& turned) {
  Index bytes = 0;
  for (std::size_t operand = 0; operand <= job.output; ++operand) {
    for (int axis = 0; axis < turned_axes; ++axis)
      turned.strides[operand][axis] = static_cast<int>(job.axis(axis).stride[operand]);
    const int element_size = element_size_of(job.request, operand);
    const bool is_staged = operand < job.output && is_turned(job.axis(0), job.axis(1), operand);
    turned.step_bytes[operand] = turned.strides[operand][is_staged ? 0 : 1] * element_size;
    if (operand < job.output) turned.cells[operand] = is_staged ? static_cast<int>(bytes) : -1;
    if (is_staged) {
      bytes += round_up(lines * turned_pitch_for(job.steps, element_size) * element_size,
                        widest_load_bytes);
    }
  }
  return static_cast<int>(bytes);
}

bool plan_tiles(const Job& job, MapPlan& plan) {
  if (job.sides.across.rank() + job.sides.down.rank() > turned_axes) return false;
  const Tiles tiles = cut_tiles(job);
  if (!are_full_enough(job, tiles) ||
      tiles.count() > std::min(job.size.limits.max_blocks, most_counted))
    return false;
  TurnedGeometry turned{
      .steps = job.steps,
      .lines_log2 = log2_at_most(tiles.across.tile),
      .columns_log2 = log2_at_most(tiles.down.tile),
      .tiles_across = divider_for(tiles.across.tiles),
      .is_matrix = job.sides.across.rank() + job.sides.down.rank() == 2,
      .padded_extents = {divider_for(job.padded_extent(0)), divider_for(job.padded_extent(1))}};
  for (int axis = 0; axis < turned_axes; ++axis)
    turned.extents[axis] = static_cast<int>(job.axis(axis).extent);
  const int shared_bytes = lay_operands(job, tiles.across.tile, turned);
  if (shared_bytes > default_shared_bytes - static_shared_reserve) return false;
  plan.launch = turned;
  PlannedLaunch& launch = add_launch(
      plan.summary, job.steps == few_turned_steps ? "map_turned" : "map_turned of many steps",
      job.size.limits, static_cast<int>(tiles.across.tile * tiles.down.tile / job.steps),
      {tiles.across, tiles.down});
  launch.shared_bytes = shared_bytes;
  launch.elements_per_item = 1;
  return true;
}

}  // namespace

bool is_turned_before_squares(const Request& request, const InputSize& size) {
  const TurnedTuning& tuned = tuning_for(size.limits).turned;
  constexpr Index one_tile = Index{most_turned_columns} * most_turned_columns;
  if (request.inputs.empty() || widest_input(request) > 4 || size.count < one_tile) return false;
  return size.is_below(widest_input(request) <= 2   ? tuned.most_narrow_aligned_elements
                       : request.inputs.size() == 1 ? tuned.most_lone_aligned_elements
                                                    : tuned.most_aligned_elements);
}

bool plan_turned(const Request& request, const InputSize& size, const LoopNest& nest,
                 MapPlan& plan) {
  const std::size_t inputs = request.inputs.size();
  if (!has_packed_runs(request, nest) || inputs > most_turned_inputs) return false;
  for (std::size_t input = 0; input < inputs; ++input) {
    if (!is_turned(nest[0], nest[first_axis_down(nest, input)], input)) continue;
    return suits_size(request, size) && size.count <= most_counted && offsets_fit(request, nest) &&
           plan_tiles({request, size,
                       choose_sides(request, size, nest, input, {.most_axes_across = 2}), input},
                      plan);
  }
  return false;
}

}  // namespace assay::detail
