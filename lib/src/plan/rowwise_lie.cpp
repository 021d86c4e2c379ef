#include "rowwise_lie.hpp"

namespace assay::detail {

bool are_output_rows_dense(const Reduction& reduction) {
  const LoopNest& kept = reduction.kept;
  Index length = reduction.reduced_count;
  for (int axis = 0; axis < kept.rank(); length *= kept[axis++].extent) {
    if (kept[axis].extent > 1 && kept[axis].stride[1] != length) return false;
  }
  return true;
}

bool lay_rows_in_patches(Reduction& reduction) {
  return reduction.kept.lay_in_patches(
      1, 0,
      std::max<Index>(sector_bytes / reduction.request.output.element_size,
                      reduction.tuned.rowwise_spread.least_patch_width));
}

Lie lie_of(const Reduction& reduction) {
  if (are_whole_aligned_packs(reduction)) return Lie::in_packs;
  const auto fastest = [&](std::size_t operand) {
    int found = -1;
    for (int axis = 0; axis < reduction.kept.rank(); ++axis) {
      const LoopAxis& best = found < 0 ? reduction.reduced[0] : reduction.kept[found];
      if (order_of(reduction.kept[axis], operand) < order_of(best, operand)) found = axis;
    }
    return found;
  };
  if (fastest(0) == fastest(1)) return fastest(0) < 0 ? Lie::along : Lie::across;
  return std::min(fastest(0), fastest(1)) < 0 ? Lie::turned : Lie::twisted;
}

}  // namespace assay::detail
