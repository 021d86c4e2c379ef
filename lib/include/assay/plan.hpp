// What the planner is told, and what it says of a call.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace assay {

// The default sizes are those of an H100.
struct DeviceLimits {
  int multiprocessors = 132;
  std::int64_t max_blocks = 2147483647;
  int max_shared_bytes = 227 * 1024;  // for one block
  // 10 times the major number, plus the minor. With 0, plans use nothing that only some GPUs have.
  int compute_capability = 0;
};

// Any values give right results. Smaller ones let small inputs take the paths of large ones.
struct Tuning {
  // 32, 64, 128 or 256.
  int block_threads = 256;
  // A reduction is split until it has this many blocks for each multiprocessor. 24 is a whole
  // number of waves at 4, 6 and 8 resident blocks.
  int blocks_per_multiprocessor = 24;
  // The least input worth a block of its own: one round of loads for 256 threads.
  std::int64_t min_split_bytes = 16384;
  // No plan asks for more.
  std::size_t max_workspace_bytes = std::size_t{8} << 20;
};

// `extent` items in `tiles` runs of `tile`.
struct Tiling {
  std::int64_t extent = 1;
  std::int64_t tile = 1;
  std::int64_t tiles = 1;
};

struct PlannedLaunch {
  const char* kernel = "";
  std::int64_t blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
  // Blocks share out the product of these.
  std::array<Tiling, 3> tilings;
  // The launch reads the product of the extents times this, plus the loose elements. 0 for a launch
  // that reads no input.
  std::int64_t elements_per_item = 0;
  std::int64_t loose_elements = 0;
};

struct Plan {
  std::array<PlannedLaunch, 3> launches;
  int launch_count = 0;
  std::size_t workspace_bytes = 0;
  // Above 1 when a reduction is split.
  std::int64_t blocks_per_output = 1;
  // The most roundings between an element of a reduction and its result.
  std::int64_t depth = 0;
};

}  // namespace assay
