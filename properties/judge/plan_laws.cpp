#include "properties/judge/plan_laws.hpp"

#include <fmt/core.h>

#include <span>

#include "properties/judge/outcome.hpp"

namespace assay::properties {
namespace {

using Wide = __int128_t;

constexpr Index device_max_blocks = 2147483647;
constexpr int device_max_threads = 1024;
constexpr int device_max_shared_bytes = 227 * 1024;

template <class... Argument>
void require(bool holds, fmt::format_string<Argument...> detail, Argument&&... arguments) {
  if (!holds) throw Violation{Law::plan, fmt::format(detail, std::forward<Argument>(arguments)...)};
}

// Saturates, so that a wild plan cannot overflow its own check.
Wide times(Wide product, Index factor) { return std::min<Wide>(product * factor, INT64_MAX); }

// Returns the input elements that the launch reads.
Wide check_launch(const AssayLaunch& launch, Index max_blocks, Index max_shared_bytes) {
  require(launch.blocks >= 1 && launch.blocks <= max_blocks, "{} has {} blocks, outside 1 to {}",
          launch.kernel, launch.blocks, max_blocks);
  require(launch.threads >= 1 && launch.threads <= device_max_threads && launch.shared_bytes >= 0 &&
              launch.shared_bytes <= max_shared_bytes,
          "{} has blocks of {} threads and {} shared bytes", launch.kernel, launch.threads,
          launch.shared_bytes);
  Wide tiles = 1;
  Wide items = 1;
  for (const AssayTiling& tiling : launch.tilings) {
    require(tiling.extent >= 0 && tiling.tile >= 1 &&
                tiling.tiles == (Wide{tiling.extent} + tiling.tile - 1) / tiling.tile,
            "{} covers {} items with {} tiles of {}", launch.kernel, tiling.extent, tiling.tiles,
            tiling.tile);
    tiles = times(tiles, tiling.tiles);
    items = times(items, tiling.extent);
  }
  require(launch.blocks <= std::max<Wide>(tiles, 1), "{} has {} blocks for {} tiles of work",
          launch.kernel, launch.blocks, static_cast<Index>(tiles));
  return times(items, launch.elements_per_item) + launch.loose_elements;
}

}  // namespace

void check_plan(const Case& test, const Problem& problem, const AssayPlan& plan) {
  require(plan.launch_count <= ASSAY_MAX_LAUNCHES, "the plan has {} launches", plan.launch_count);
  require((plan.launch_count == 0) == (problem.output.count() == 0),
          "the plan has {} launches for {} outputs", plan.launch_count, problem.output.count());
  bool reads_input = false;
  for (const AssayLaunch& launch :
       std::span(plan.launches, static_cast<std::size_t>(plan.launch_count))) {
    const Wide covered =
        check_launch(launch, test.limits.grid != 0 ? test.limits.grid : device_max_blocks,
                     test.limits.shared != 0 ? test.limits.shared : device_max_shared_bytes);
    if (launch.elements_per_item == 0) continue;
    reads_input = true;
    // Packs may overlap at the end of a row, which at worst reads each element twice.
    require(covered >= problem.count && covered <= Wide{2} * problem.count,
            "{} covers {} of {} elements", launch.kernel, static_cast<Index>(covered),
            problem.count);
  }
  require(reads_input == (problem.count > 0), "the input has {} elements, and {} launch reads it",
          problem.count, reads_input ? "a" : "no");
}

}  // namespace assay::properties
