// The plan for the tiled map.
#include "tiled.hpp"

#include <numeric>
#include <utility>

#include "checks.hpp"

namespace assay::detail {
namespace {

// The axes of a tile's two sides, and those that neither covers.
struct Sides {
  LoopNest across;
  LoopNest down;
  LoopNest planes;
};

Index count_in(const LoopNest& nest) {
  Index count = 1;
  for (int axis = 0; axis < nest.rank(); ++axis) count *= nest[axis].extent;
  return count;
}

// The sides take turns at the next fastest axis of the output and of `input`, until they are long
// enough or it is the other's. The longer side takes the rest, so that few tiles are cut short.
Sides choose_sides(const LoopNest& nest, std::size_t input, Index wanted, bool has_planes) {
  std::array<int, max_rank> by_input{};
  const auto axes = std::span(by_input).first(nest.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::stable_sort(axes, {}, [&](int axis) { return order_of(nest[axis], input); });

  Sides sides;
  std::bitset<max_rank> is_taken;
  const auto take = [&](LoopNest& side, int axis) {
    side.add_outer(nest[axis]);
    is_taken.set(axis);
  };
  take(sides.across, 0);
  take(sides.down, axes[0]);
  for (int turn = 1; turn < nest.rank() && !has_planes; ++turn) {
    if (sides.across.rank() == turn && count_in(sides.across) < wanted && !is_taken[turn])
      take(sides.across, turn);
    const int next = axes[turn];
    if (sides.down.rank() == turn && count_in(sides.down) < wanted && !is_taken[next])
      take(sides.down, next);
  }
  const bool is_across_longer = count_in(sides.across) > count_in(sides.down);
  for (int place = 0; place < nest.rank(); ++place) {
    const int axis = is_across_longer ? place : axes[place];
    if (!is_taken[axis])
      take(has_planes ? sides.planes : is_across_longer ? sides.across : sides.down, axis);
  }
  return sides;
}

struct Block {
  Index threads;
  Index steps;

  // How far the other side can go where one has `side` elements.
  [[nodiscard]] Index other_side(Index side) const {
    const Index reach = steps * (threads / side);
    return side < steps ? reach : std::min(reach, threads / divide_up(side, steps));
  }
};

// `fast` is the side along which neighbouring threads lie.
TileOrder order_along(const TileSide& fast, const TileSide& slow, const Block& block) {
  const bool walks_fast = slow.tile < block.steps && fast.tile > slow.tile;
  const TileSide& held = walks_fast ? slow : fast;
  const TileSide& walked = walks_fast ? fast : slow;
  const Index step = std::min<Index>(block.threads / held.tile, walked.tile);
  return {held, walked,    divider_for(walks_fast ? step : held.tile), divider_for(step),
          0,    walks_fast};
}

// The cells along the shorter side are adjacent, and an odd pitch spreads the other over the banks.
// Returns their number.
Index lay_cells(TiledGeometry& tiled, Index steps) {
  const auto place_of = [](const TileSide& side) { return side.first_axis == 0 ? 0 : 1; };
  std::array<Index, 2> reaches{};
  for (const TileOrder* order : {&tiled.reading, &tiled.writing}) {
    Index& held = reaches[place_of(order->held)];
    Index& walked = reaches[place_of(order->walked)];
    held = std::max<Index>(held, order->held.tile);
    walked = std::max(walked, order->step.divisor * steps);
  }
  const int shorter = reaches[0] <= reaches[1] ? 0 : 1;
  const auto pitch = static_cast<int>(reaches[shorter] | 1);
  for (TileOrder* order : {&tiled.reading, &tiled.writing}) {
    for (TileSide* side : {&order->held, &order->walked})
      side->cell_stride = place_of(*side) == shorter ? 1 : pitch;
    order->cell_step = static_cast<int>(order->step.divisor) * order->walked.cell_stride;
  }
  return pitch * reaches[1 - shorter];
}

// A list counts from the start of a side of several axes, and otherwise from the tile's.
bool offsets_fit(const LoopNest& side, Index tile, std::size_t operands) {
  for (std::size_t each = 0; each < operands; ++each) {
    if ((side.rank() > 1
             ? side.span_of(each)
             : std::abs(side[0].stride[each]) * (std::min(tile, side[0].extent) - 1)) > INT32_MAX)
      return false;
  }
  return count_in(side) <= most_counted;
}

bool plan_sides(const Request& request, const InputSize& size, const Sides& sides, MapPlan& plan) {
  const TransposeTuning& tuned = tuning_for(size.limits).transpose;
  const std::size_t output = request.inputs.size();
  int words = 0;
  for (const Tensor& input : request.inputs) words += words_for(input.element_size);
  const bool has_wide_tiles = request.inputs[0].element_size >= (size.fits_cache() ? 8 : 4);
  Block block{
      std::min(size.tuning.block_threads, has_wide_tiles ? max_block_threads : tuned.tiled_threads),
      tiled_steps_for(words)};
  const Index across_count = count_in(sides.across);
  const Index down_count = count_in(sides.down);
  const Index shorter = std::min(across_count, down_count);
  // The lists of a thin tile would be longer than its elements.
  while (block.threads > shorter * tuned.lanes_for_a_thin_tile) block.threads /= 2;

  const Index square = Index{1} << log2_at_least(block.threads * block.steps + 1) / 2;
  const Index first =
      shorter < 4 * square ? divide_up(shorter, divide_up(shorter, square)) : square;
  Index second = block.other_side(std::min(first, block.threads));
  if (second > 2 * warp_lanes) second -= second % (warp_lanes / 2);
  const bool is_across_first = across_count <= down_count;
  const Cut across =
      cut_by_size(across_count, std::min(is_across_first ? first : second, across_count));
  const Cut down = cut_by_size(down_count, std::min(is_across_first ? second : first, down_count));
  const Cut planes = cut_by_size(count_in(sides.planes), 1);
  if (!offsets_fit(sides.across, across.tile, output + 1) ||
      !offsets_fit(sides.down, down.tile, output + 1) ||
      across.tiles * down.tiles * planes.tiles > most_counted)
    return false;

  TiledGeometry tiled;
  Operands operands = plan.operands;
  const auto add_side = [&](const LoopNest& axes, const Cut& cut) {
    const int first_axis = tiled.extents.rank;
    axes.append_to(tiled.extents, operands);
    return TileSide{.first_axis = first_axis,
                    .end_axis = tiled.extents.rank,
                    .count = static_cast<int>(cut.extent),
                    .tile = static_cast<int>(cut.tile),
                    .is_one_axis = axes.rank() == 1};
  };
  const TileSide across_side = add_side(sides.across, across);
  const TileSide down_side = add_side(sides.down, down);
  tiled.first_plane = tiled.extents.rank;
  sides.planes.append_to(tiled.extents, operands);
  tiled.reading = order_along(down_side, across_side, block);
  tiled.writing = order_along(across_side, down_side, block);
  const Index cells = lay_cells(tiled, block.steps);
  tiled.tiles_across = divider_for(across.tiles);
  tiled.tiles_down = divider_for(down.tiles);
  tiled.tiles = static_cast<int>(across.tiles * down.tiles * planes.tiles);

  Index shared_bytes = 0;
  const auto take_room = [&](Index bytes) {
    return static_cast<int>(
        std::exchange(shared_bytes, shared_bytes + round_up(bytes, widest_load_bytes)));
  };
  for (std::size_t each = 0; each <= output; ++each) {
    const bool is_staged =
        each < output &&
        (output == 1 || (sides.down[0].stride[each] != 0 && sides.across[0].stride[each] != 0 &&
                         order_of(sides.down[0], each) < order_of(sides.across[0], each)));
    if (each < output) {
      tiled.cells[each] =
          !is_staged ? -1 : take_room(cells * 4 * words_for(request.inputs[each].element_size));
    }
    tiled.lists[each] = take_room((is_staged ? tiled.reading : tiled.writing).step.divisor *
                                  block.steps * Index{sizeof(int)});
  }
  if (!tiled.extents.narrow || shared_bytes > size.limits.max_shared_bytes - static_shared_reserve)
    return false;

  plan.operands = operands;
  plan.launch = tiled;
  PlannedLaunch& launch = add_launch(plan.summary, "map_tiled", size.limits,
                                     static_cast<int>(block.threads), {across, down, planes});
  launch.shared_bytes = static_cast<int>(shared_bytes);
  launch.elements_per_item = 1;
  return true;
}

bool suits_tiles(const Request& request, const InputSize& size, const LoopNest& nest,
                 std::size_t input) {
  const TransposeTuning& tuned = tuning_for(size.limits).transpose;
  int fastest = 0;
  for (int axis = 1; axis < nest.rank(); ++axis) {
    if (order_of(nest[axis], input) < order_of(nest[fastest], input)) fastest = axis;
  }
  if (request.pack_width == 1 || fastest == 0 || nest[0].stride[input] == 0) return false;
  // A warp of the strided map then reads a few runs, and writes one.
  if (fastest == 1 && nest[0].extent <= tuned.most_thin_side) return false;
  const bool has_full_tiles =
      std::min(nest[0].extent, nest[fastest].extent) >= tuned.least_full_side;
  return !size.is_below(has_full_tiles ? tuned.least_staged_elements_in_full_tiles
                                       : tuned.least_staged_elements);
}

}  // namespace

bool plan_tiled(const Request& request, const InputSize& size, const LoopNest& nest,
                MapPlan& plan) {
  const Index wanted = tuning_for(size.limits).transpose.wanted_side;
  for (std::size_t input = 0; input < request.inputs.size(); ++input) {
    if (suits_tiles(request, size, nest, input)) {
      return plan_sides(request, size, choose_sides(nest, input, wanted, false), plan) ||
             plan_sides(request, size, choose_sides(nest, input, wanted, true), plan);
    }
  }
  return false;
}

}  // namespace assay::detail
