// The plan for the map that stages an input's own lines.
#include "permutations.hpp"
#include "sides.hpp"

namespace assay::detail {
namespace {

struct Job {
  const Request& request;
  const InputSize& size;
  const Operands& operands;
  Sides sides;
  std::size_t leader;
  std::size_t output = request.inputs.size();
  const LinesTuning& tuned = tuning_for(size.limits).lines;
  int element_size = request.inputs[leader].element_size;
  Index lines = sides.across[0].extent;
  Index sector = sector_bytes / request.output.element_size;
  Index skew = most_skew(request, operands, sides.down);

  // The columns along which the leader is contiguous.
  [[nodiscard]] Index plane_columns() const {
    Index columns = 1;
    for (int axis = 0; axis < sides.down.rank() && sides.down[axis].stride[leader] == columns;)
      columns *= sides.down[axis++].extent;
    return columns;
  }

  // Whether the output, and any other input, goes on from the last line to the next column.
  [[nodiscard]] bool runs_span_columns() const {
    for (std::size_t each = 0; each <= output; ++each) {
      if (each != leader && sides.down[0].stride[each] != lines * sides.across[0].stride[each])
        return false;
    }
    return true;
  }

  [[nodiscard]] Index tile_elements() const {
    const Index most = tuned.tile_bytes / element_size;
    return std::clamp(divide_up(size.count, tuned.tiles_to_fill * size.limits.multiprocessors),
                      size.shrunk_count(tuned.least_tile_elements), most);
  }
};

struct Tile {
  Cut across;
  Cut down;  // of a plane
  Index overlap = 0;
  bool is_one_run = false;
};

Tile cut_few_lines(const Job& job) {
  const Index plane = job.sides.down[0].extent;
  return {
      .across = cut_by_size(job.lines, job.lines),
      .down = cut_in_pieces(plane, divide_up(plane * job.lines, job.tile_elements()), sector_bytes),
      .is_one_run = true};
}

Tile cut_many_lines(const Job& job) {
  const Index plane = job.plane_columns();
  const auto columns_up_to = [&](Index most) {
    return cut_in_pieces(plane, divide_up(plane, most), widest_load_bytes / job.element_size);
  };
  const Index elements = job.tile_elements();
  const Index wanted = job.size.shrunk_count(job.tuned.line_bytes / job.element_size);
  const Cut down = columns_up_to(wanted);
  const Index longest = std::max<Index>(elements / down.tile / job.sector, 2) * job.sector;
  if (job.lines <= longest + job.skew) {
    return {.across = cut_by_size(job.lines, job.lines),
            .down = columns_up_to(std::max(elements / job.lines, wanted))};
  }
  const Index covered = job.lines + job.skew;
  return {.across = cut_in_pieces(covered, divide_up(covered, longest), job.sector),
          .down = down,
          .overlap = job.skew};
}

// Returns the bytes of shared memory.
Index lay_cells(const Job& job, const Tile& tile, LinesGeometry& geometry) {
  const int width = job.request.pack_width;
  const int own_width = widest_load_bytes / job.element_size;
  const Index run = tile.across.tile * (tile.is_one_run ? tile.down.tile : 1);
  geometry.run_packs = divider_for(divide_up(tile.across.tiles > 1 ? run : run + job.skew, width));

  const Index least_pitch = tile.down.tile + own_width - 1;
  const Index stride = job.sides.across[0].stride[job.leader];
  const Index pitch = least_pitch + ((stride - least_pitch) & (own_width - 1));
  geometry.pitch = static_cast<int>(pitch);
  geometry.line_packs = divider_for(divide_up(least_pitch, own_width));
  if (tile.is_one_run) {
    geometry.jump = static_cast<int>(1 - job.lines * pitch);
    for (Index line = job.lines; line < width; line += job.lines)
      geometry.jumps_in_pack |= 1U << line;
  } else if (width * pitch % (2 * own_width) == 0) {
    geometry.jump = geometry.padding = own_width;
  }

  const Index places =
      (tile.is_one_run ? 0 : tile.down.tile) * static_cast<Index>((job.output + 1) * sizeof(Index));
  geometry.cells = static_cast<int>(round_up(places, widest_load_bytes));
  const Index staged = tile.across.tile + tile.overlap;
  return geometry.cells +
         (staged * pitch + staged / width * geometry.padding + own_width) * job.element_size;
}

bool plan_tiles(const Job& job, const Tile& tile, MapPlan& plan) {
  const Index columns = job.sides.down.count();
  const Cut planes = cut_by_size(columns / tile.down.extent, 1);
  if (job.lines > most_counted || columns > most_counted ||
      std::abs(job.sides.across[0].stride[job.leader]) > INT32_MAX / job.element_size ||
      tile.across.tiles * tile.down.tiles * planes.tiles > most_counted)
    return false;
  LinesGeometry geometry{
      .extents = {},
      .leader = static_cast<int>(job.leader),
      .grid = grid_of(tile.across.tiles, tile.down.tiles * planes.tiles, job.size.widest_band()),
      .tile_lines = static_cast<int>(tile.across.tile),
      .overlap = static_cast<int>(tile.overlap),
      .plane_columns = static_cast<int>(tile.down.extent),
      .tile_columns = static_cast<int>(tile.down.tile),
      .plane_tiles = divider_for(tile.down.tiles),
      .is_one_run = tile.is_one_run};
  const Index shared_bytes = lay_cells(job, tile, geometry);
  Operands operands = job.operands;
  job.sides.across.append_to(geometry.extents, operands);
  job.sides.down.append_to(geometry.extents, operands);
  if (!geometry.extents.narrow ||
      shared_bytes > job.size.limits.max_shared_bytes - static_shared_reserve)
    return false;

  plan.operands = operands;
  plan.launch = geometry;
  const bool is_full =
      tile.across.tile * tile.down.tile / job.request.pack_width > job.tuned.packs_for_whole_block;
  PlannedLaunch& launch = add_launch(
      plan.summary, tile.is_one_run ? "map_lines interleaved" : "map_lines", job.size.limits,
      std::min(job.size.tuning.block_threads, max_block_threads / (is_full ? 1 : 2)),
      {tile.across, tile.down, planes});
  launch.shared_bytes = static_cast<int>(shared_bytes);
  launch.elements_per_item = 1;
  return true;
}

bool plan_for_leader(const Job& job, MapPlan& plan) {
  const LinesTuning& tuned = job.tuned;
  const InputSize& size = job.size;
  bool is_any_streamed = false;
  for (std::size_t input = 0; input < job.output; ++input) {
    const Index step = job.sides.across[0].stride[input];
    if (input != job.leader && step != 0 && step != 1) return false;
    is_any_streamed = is_any_streamed || job.sides.is_streamed(input);
  }
  if (job.lines <= tuned.most_interleaved_lines && job.runs_span_columns()) {
    return job.sides.down[0].extent >= size.shrunk_count(tuned.least_interleaved_columns) &&
           !size.is_below(job.lines < tuned.many_interleaved_lines
                              ? tuned.least_elements_in_few_lines
                              : tuned.least_interleaved_elements) &&
           plan_tiles(job, cut_few_lines(job), plan);
  }
  // The tiled map joins short runs, and so writes fewer parts of sectors.
  const bool has_whole_sectors = job.skew == 0 && job.lines % job.sector == 0;
  return job.lines >=
             size.shrunk_count(has_whole_sectors ? tuned.least_run : tuned.least_skewed_run) &&
         job.plane_columns() >= size.shrunk_count(tuned.least_columns) &&
         !size.is_below(is_any_streamed ? tuned.least_streamed_elements : tuned.least_elements) &&
         plan_tiles(job, cut_many_lines(job), plan);
}

}  // namespace

bool plan_lines(const Request& request, const InputSize& size, const LoopNest& nest,
                MapPlan& plan) {
  const auto leader = first_turned_input(request, nest);
  if (!leader ||
      !takes_lines(static_cast<int>(request.inputs.size()),
                   std::ranges::max(request.inputs, {}, &Tensor::element_size).element_size))
    return false;
  const Sides sides = choose_sides(request, size, nest, *leader, {.most_axes_across = 1});
  return plan_for_leader({request, size, plan.operands, sides, *leader}, plan);
}

}  // namespace assay::detail
