// A value for cheap reducers, and one for costly ones.
#pragma once

#include "assay/kernels/common/arguments.hpp"

namespace assay::detail {

struct ByCost {
  Index cheap;
  Index costly;

  [[nodiscard]] constexpr Index operator()(bool is_costly) const {
    return is_costly ? costly : cheap;
  }
};

}  // namespace assay::detail
