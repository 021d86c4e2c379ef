// The arguments of the maps.
#pragma once

#include "assay/kernels/common/arguments.hpp"

namespace assay::detail {

// Packs that a thread requests before it uses the first, to cover the memory latency.
inline constexpr int dense_packs_per_thread = 2;
inline constexpr int strided_packs_per_thread = 4;

// Elements [0, head) and those after the last whole pack are handled one by one.
struct PackedRange {
  Index count = 0;
  int head = 0;
  Cut packs;
};

// Inputs that are not flat repeat every `period` elements.
struct CyclicGeometry {
  PackedRange range;
  Divider period;
  int phase_step = 0;  // from one of a thread's packs to its next
  bool prefetches = false;
};

struct StridedGeometry {
  Extents extents;
  PackedRange range;
  Index plane_size = 1;  // elements in axes 0 and 1
};

// Axis 0 is the output's fastest, axis 1 the transposed inputs' fastest.
struct TiledGeometry {
  Extents extents;
  Divider tiles_across;
  Divider tiles_down;
  Index tiles = 0;
};

}  // namespace assay::detail
