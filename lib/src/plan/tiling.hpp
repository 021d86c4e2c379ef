// The planner's arithmetic. All of it is in integers: a float loses counts above 2^24.
#pragma once

#include <algorithm>
#include <bit>
#include <initializer_list>

#include "assay/kernels/common/arguments.hpp"
#include "assay/plan.hpp"

namespace assay::detail {

// What the kernels that count in an int can take, with room to step past the end.
inline constexpr Index most_counted = Index{1} << 30;

// Without adding to `count` first, which could overflow.
constexpr Index divide_up(Index count, Index size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

constexpr Index round_up(Index count, Index size) { return divide_up(count, size) * size; }

// Of the time of `workers` that each take whole tiles.
constexpr Index percent_busy(Index tiles, Index workers) {
  return 100 * tiles / round_up(tiles, workers);
}

constexpr Cut cut_by_size(Index extent, Index tile) {
  return {extent, tile, divide_up(extent, tile)};
}

// At most `pieces` tiles, each a multiple of `granule`.
constexpr Cut cut_in_pieces(Index extent, Index pieces, Index granule) {
  return cut_by_size(extent, round_up(divide_up(extent, pieces), granule));
}

// The least divisor from `wanted` to `most`, or else the greatest below them. Divisors come in
// pairs, so the search ends at the root: trying each candidate could take as long as the kernel
// does.
constexpr Index divisor_near(Index extent, Index wanted, Index most) {
  if (extent % wanted == 0) return wanted;
  Index below = 1;
  Index above = std::max(most, wanted) + 1;
  for (Index divisor = 1; divisor < above && divisor * divisor <= extent; ++divisor) {
    if (extent % divisor != 0) continue;
    for (const Index each : {divisor, extent / divisor}) {
      if (each < wanted) below = std::max(below, each);
      if (each > wanted) above = std::min(above, each);
    }
  }
  return above <= most ? above : below;
}

constexpr int log2_at_most(Index value) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::max<Index>(value, 1)))) -
         1;
}

constexpr int log2_at_least(Index value) { return value > 1 ? log2_at_most(value - 1) + 1 : 0; }

constexpr Divider divider_for(Index divisor) {
  const int shift = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(divisor - 1)));
  const __uint128_t excess = (__uint128_t{1} << shift) - static_cast<std::uint64_t>(divisor);
  const auto fraction =
      static_cast<std::uint64_t>((excess << 64) / static_cast<std::uint64_t>(divisor));
  return {divisor, fraction + 1, shift, static_cast<std::uint32_t>(fraction >> 32) + 1};
}

// Bands of at most `widest` tiles. The count of tiles fits an int.
constexpr TileGrid grid_of(Index across, Index down, Index widest) {
  const Cut bands = cut_in_pieces(across, divide_up(across, widest), 1);
  return {.tiles = static_cast<int>(across * down),
          .in_band = divider_for(bands.tile * down),
          .band_width = divider_for(bands.tile),
          .last_band_width = divider_for(across - (bands.tiles - 1) * bands.tile),
          .last_band = static_cast<int>(bands.tiles - 1)};
}

// Adds a launch with a block for each tile, up to the device's cap; blocks stride over the rest.
inline PlannedLaunch& add_launch(Plan& plan, const char* kernel, const DeviceLimits& limits,
                                 int threads, std::initializer_list<Cut> cuts) {
  PlannedLaunch& launch = plan.launches[plan.launch_count++];
  Index tiles = 1;
  auto* tiling = launch.tilings.begin();
  for (const Cut& cut : cuts) {
    *tiling++ = {cut.extent, cut.tile, cut.tiles};
    tiles *= cut.tiles;
  }
  launch.kernel = kernel;
  launch.threads = threads;
  launch.blocks = std::clamp<Index>(tiles, 1, limits.max_blocks);
  return launch;
}

}  // namespace assay::detail
