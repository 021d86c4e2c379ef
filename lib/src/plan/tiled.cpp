// The plan for the tiled map.
#include <numeric>
#include <optional>
#include <utility>

#include "permutations.hpp"
#include "sides.hpp"

namespace assay::detail {
namespace {

struct Job {
  const Request& request;
  const InputSize& size;
  const Operands& operands;
  Sides sides;
  std::size_t leader;  // the input that is always staged
  std::size_t output = request.inputs.size();
  const TiledTuning& tuned = tuning_for(size.limits).tiled;
  Index lines = sides.across.count();
  Index sector = sector_bytes / request.output.element_size;
  Index skew = most_skew(request, operands, sides.down);

  [[nodiscard]] bool lanes_go_across() const {
    return order_of(sides.across[0], leader) < order_of(sides.down[0], leader);
  }

  // Whether an input is constant along a run of the output, or contiguous.
  [[nodiscard]] bool follows_runs(std::size_t input, bool is_one_run) const {
    const Index step = sides.across[0].stride[input];
    const auto follows = [&](const LoopAxis& axis) {
      return axis.stride[input] == step * axis.stride[output];
    };
    bool all = input != leader && (step == 0 || step == 1);
    for (int axis = 1; axis < sides.across.rank(); ++axis) all = all && follows(sides.across[axis]);
    return all && (!is_one_run || follows(sides.down[0]));
  }

  [[nodiscard]] bool may_be_one_run() const {
    for (std::size_t input = 0; input < output; ++input) {
      if (sides.is_streamed(input) && follows_runs(input, false) && !follows_runs(input, true))
        return false;
    }
    return lines % sector != 0 && sides.down[0].stride[output] == lines &&
           lines * sides.down[0].extent >= size.shrunk_count(tuned.least_one_run);
  }

  // The most lines that one thread stages.
  [[nodiscard]] Index lines_of_a_lane() const {
    const bool has_few = size.is_below(tuned.most_few_part_elements);
    Index parts = has_few                                            ? tuned.few_parts
                  : size.is_below(tuned.most_middling_part_elements) ? tuned.middling_parts
                                                                     : tuned.many_parts;
    int staged_bytes = 0;
    for (std::size_t input = 0; input < output; ++input) {
      const int element_size = request.inputs[input].element_size;
      parts = std::min<Index>(parts, tiled_parts_for(element_size));
      if (!follows_runs(input, false)) {
        staged_bytes += element_size;
      } else if (sides.is_streamed(input)) {
        parts = std::min(parts, tuned.most_streamed_thread_bytes / lines_in_a_part / element_size);
        if (!has_few && size.is_below(tuned.most_few_streamed_part_elements))
          parts = tuned.few_streamed_parts;
      }
    }
    return std::max<Index>(
               std::min(tuned.staged_thread_bytes / staged_bytes / lines_in_a_part, parts), 1) *
           lines_in_a_part;
  }
};

struct Tile {
  Cut across;
  Cut down;  // of a plane
  Index column_lanes;
  Index overlap = 0;
  bool is_one_run = false;
};

// Tiles of whole lines, if those are short.
std::optional<Tile> cut_whole_lines(const Job& job) {
  const Index block = job.size.tuning.block_threads;
  const Index threads = std::min(block, job.tuned.threads);
  const bool is_one_run = job.may_be_one_run();
  const Index columns = is_one_run ? job.sides.down[0].extent : job.sides.down.count();
  const Index leading = is_one_run ? columns : job.sides.leading_down;
  const Index fewest_lanes = divide_up(job.lines, job.lines_of_a_lane());
  const Index least_columns =
      std::min(leading, is_one_run ? job.tuned.least_columns_in_one_run : job.tuned.tile_columns);
  if (job.lanes_go_across() || fewest_lanes * least_columns > block) return std::nullopt;
  const Index wanted =
      std::min(std::max(threads / fewest_lanes, job.tuned.tile_columns), block / fewest_lanes);
  const Cut down = is_one_run ? cut_in_pieces(columns, divide_up(columns, wanted), 1)
                              : cut_by_size(columns, std::min(wanted, columns));
  return Tile{.across = cut_by_size(job.lines, job.lines),
              .down = down,
              .column_lanes = fewest_lanes,
              .is_one_run = is_one_run};
}

Tile cut_lines(const Job& job) {
  const Index block = job.size.tuning.block_threads;
  const Index overlap = job.skew;
  const Index share = job.lines_of_a_lane();
  const Index threads = std::min(block, job.tuned.threads);
  const Index fewest_lanes =
      job.lanes_go_across()
          ? std::min(Index{warp_lanes}, block / 2)
          : divide_up(job.size.shrunk_count(job.tuned.least_tile_lines) + overlap, share);
  const Index least_lanes =
      std::min(std::max(fewest_lanes, divide_up(job.sector + overlap, share)), block);
  const Index wanted =
      job.lanes_go_across() ? job.tuned.columns_of_short_runs : job.tuned.tile_columns;
  Cut down = cut_down(job.sides.down.count(), job.sides.leading_down, wanted);
  if (down.tile * least_lanes > block) down = cut_by_size(down.extent, block / least_lanes);
  const Index lanes = std::max(least_lanes, threads / down.tile);
  const Index longest = (lanes * share - overlap) / job.sector * job.sector;
  const Index covered = job.lines + overlap;
  if (job.lines <= lanes * share)
    return Tile{.across = cut_by_size(job.lines, job.lines), .down = down, .column_lanes = lanes};
  return Tile{.across = cut_in_pieces(covered, divide_up(covered, longest), job.sector),
              .down = down,
              .column_lanes = lanes,
              .overlap = overlap};
}

// The kernel steps along one axis in bytes, and lists the offsets along several.
bool offsets_fit(const Job& job) {
  const LoopNest& across = job.sides.across;
  for (std::size_t input = 0; input < job.output; ++input) {
    const Index most = INT32_MAX / job.request.inputs[input].element_size;
    if (across.rank() > 1 ? across.span_of(input) > INT32_MAX
                          : std::abs(across[0].stride[input]) > most)
      return false;
  }
  return job.lines <= most_counted && job.sides.down.count() <= most_counted;
}

// Returns the bytes of shared memory.
Index lay_cells(const Job& job, const Tile& tile, TiledGeometry& tiled) {
  const int width = job.request.pack_width;
  const Index run = tile.across.tile * (tile.is_one_run ? tile.down.tile : 1);
  const Index run_cells = round_up(run + job.skew, width);
  tiled.run_packs = divider_for((tile.across.tiles > 1 ? run : run_cells) / width);
  tiled.first_cell = static_cast<int>(round_up(tile.overlap, width));
  const Index staged_lines = tiled.parts * tile.column_lanes * lines_in_a_part;
  const Index column_cells = tiled.first_cell + job.skew - tile.overlap + staged_lines;
  // An odd number of packs spreads the columns over the banks.
  tiled.pitch =
      static_cast<int>(tile.is_one_run ? job.lines : (divide_up(column_cells, width) | 1) * width);
  const Index cells = tile.is_one_run ? run_cells : tile.down.tile * tiled.pitch;
  const bool are_all_wide = std::ranges::all_of(
      job.request.inputs, [](const Tensor& input) { return input.element_size == 8; });
  const Index cell_step =
      std::gcd(std::gcd(skew_period(job.request, job.sides.down), job.skew), Index{tiled.pitch});
  tiled.has_aligned_parts = cell_step % (are_all_wide ? 2 : lines_in_a_part) == 0;

  Index bytes = 0;
  const auto take_room = [&](Index wanted) {
    return static_cast<int>(std::exchange(bytes, bytes + round_up(wanted, widest_load_bytes)));
  };
  take_room(tile.down.tile * static_cast<Index>((job.output + 1) * sizeof(Index)));
  for (std::size_t input = 0; input < job.output; ++input) {
    const int element_size = job.request.inputs[input].element_size;
    if (job.follows_runs(input, tile.is_one_run)) {
      const bool is_constant = job.sides.across[0].stride[input] == 0;
      tiled.inputs[input] = is_constant ? TiledInput::constant : TiledInput::contiguous;
      if (is_constant) tiled.cells[input] = take_room(tile.down.tile * element_size);
      continue;
    }
    tiled.cells[input] = take_room(cells * element_size);
    if (job.sides.across.rank() > 1)
      tiled.lists[input] = take_room(staged_lines * Index{sizeof(int)});
  }
  return bytes;
}

bool plan_tiles(const Job& job, MapPlan& plan) {
  if (!offsets_fit(job)) return false;
  const std::optional<Tile> whole = cut_whole_lines(job);
  const Tile tile = whole ? *whole : cut_lines(job);
  const Cut planes = cut_by_size(job.sides.down.count() / tile.down.extent, 1);
  if (tile.across.tiles * tile.down.tiles * planes.tiles > most_counted) return false;

  TiledGeometry tiled{
      .extents = {},
      .first_down = job.sides.across.rank(),
      .grid = grid_of(tile.across.tiles, tile.down.tiles * planes.tiles, job.size.widest_band()),
      .lines = static_cast<int>(job.lines),
      .tile_lines = static_cast<int>(tile.across.tile),
      .overlap = static_cast<int>(tile.overlap),
      .plane_columns = static_cast<int>(tile.down.extent),
      .tile_columns = static_cast<int>(tile.down.tile),
      .plane_tiles = divider_for(tile.down.tiles),
      .column_lanes = static_cast<int>(tile.column_lanes),
      .parts = static_cast<int>(
          divide_up(tile.across.tile + tile.overlap, tile.column_lanes * lines_in_a_part)),
      .lanes_go_across = job.lanes_go_across(),
      .fast_lanes = divider_for(job.lanes_go_across() ? tile.column_lanes : tile.down.tile),
      .is_one_run = tile.is_one_run,
      .run_packs = {}};
  const Index shared_bytes = lay_cells(job, tile, tiled);
  Operands operands = job.operands;
  job.sides.across.append_to(tiled.extents, operands);
  job.sides.down.append_to(tiled.extents, operands);
  if (!tiled.extents.narrow ||
      shared_bytes > job.size.limits.max_shared_bytes - static_shared_reserve)
    return false;

  for (std::size_t input = 0; input < job.output; ++input) {
    operands[input].is_prefetched = tiled.inputs[input] == TiledInput::contiguous &&
                                    job.sides.is_streamed(input) &&
                                    !job.size.is_below(job.tuned.least_prefetched_elements);
  }
  plan.operands = operands;
  plan.launch = tiled;
  PlannedLaunch& launch =
      add_launch(plan.summary, "map_tiled", job.size.limits,
                 static_cast<int>(round_up(tile.column_lanes * tile.down.tile, warp_lanes)),
                 {tile.across, tile.down, planes});
  launch.shared_bytes = static_cast<int>(shared_bytes);
  launch.elements_per_item = 1;
  return true;
}

// The first input that `suits` leads.
bool plan_for_first(auto suits, const Request& request, const InputSize& size, const LoopNest& nest,
                    MapPlan& plan) {
  if (!has_packed_runs(request, nest)) return false;
  for (std::size_t input = 0; input < request.inputs.size(); ++input) {
    const auto plan_with = [&](SidesOptions options) {
      return plan_tiles(
          {request, size, plan.operands, choose_sides(request, size, nest, input, options), input},
          plan);
    };
    if (suits(request, size, nest, input))
      return plan_with({}) || plan_with({.most_axes_across = 1});
  }
  return false;
}

bool suits_tiles(const Request& request, const InputSize& size, const LoopNest& nest,
                 std::size_t input) {
  const TiledTuning& tuned = tuning_for(size.limits).tiled;
  const int down = first_axis_down(nest, input);
  if (!is_turned(nest[0], nest[down], input)) return false;
  // A warp of the strided map then reads a few runs, and writes one.
  const Index most_untiled = request.inputs.size() > 1 ? tuned.most_untiled_lines
                             : size.fits_cache()       ? tuned.most_cached_untiled_lone_lines
                                                       : tuned.most_untiled_lone_lines;
  if (down == 1 && nest[0].extent <= most_untiled) return false;
  const bool has_full_tiles = std::min(nest[0].extent, nest[down].extent) >= tuned.tile_columns;
  return !size.is_below(!has_full_tiles              ? tuned.least_elements
                        : request.inputs.size() == 1 ? tuned.least_lone_elements_in_full_tiles
                                                     : tuned.least_elements_in_full_tiles);
}

// Elements of the output from a run of `input` to the next one in it, or 0 if some repeat.
Index between_runs(const LoopNest& nest, std::size_t input) {
  const int down = first_axis_down(nest, input);
  Index between = 1;
  for (int axis = 0; axis < down; ++axis)
    between *= nest[axis].stride[input] == 0 ? 0 : nest[axis].extent;
  return between;
}

// The other maps would come back for the rest of a sector only once it has left the cache.
bool has_short_runs(const Request& request, const InputSize& size, const LoopNest& nest,
                    std::size_t input) {
  const TiledTuning& tuned = tuning_for(size.limits).tiled;
  const int down = first_axis_down(nest, input);
  return down > 1 && !size.is_below(tuned.least_elements_in_short_runs) &&
         between_runs(nest, input) >= size.shrunk_count(tuned.least_between_short_runs) &&
         order_of(nest[down], input) <
             static_cast<std::uint64_t>(tuned.short_run_bytes / request.inputs[input].element_size);
}

bool has_distant_runs(const Request& request, const InputSize& size, const LoopNest& nest,
                      std::size_t input) {
  return has_short_runs(request, size, nest, input) &&
         between_runs(nest, input) / nest[0].extent >=
             size.shrunk_count(tuning_for(size.limits).tiled.least_distant_runs);
}

}  // namespace

bool plan_tiled(const Request& request, const InputSize& size, const LoopNest& nest,
                MapPlan& plan) {
  return plan_for_first(suits_tiles, request, size, nest, plan);
}

bool plan_distant_runs(const Request& request, const InputSize& size, const LoopNest& nest,
                       MapPlan& plan) {
  return plan_for_first(has_distant_runs, request, size, nest, plan);
}

bool plan_tiled_runs(const Request& request, const InputSize& size, const LoopNest& nest,
                     MapPlan& plan) {
  return plan_for_first(has_short_runs, request, size, nest, plan);
}

}  // namespace assay::detail
