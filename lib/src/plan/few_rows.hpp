// What the plans for the elements kernel have in common.
#pragma once

#include "reduction.hpp"

namespace assay::detail {

bool fits_elements_kernel(const Reduction& reduction);
ElementsForm form_for_singles(const Reduction& reduction);

constexpr Index depth_of_elements(Index rows) {
  return rows / element_rows_per_step + Index{3} * element_rows_per_step;
}

}  // namespace assay::detail
