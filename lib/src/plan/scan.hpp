// The plan of a scan along one axis.
#pragma once

#include "assay/detail/planner.hpp"
#include "assay/kernels/scan/arguments.hpp"

namespace assay::detail {

struct ScanRequest : ReduceRequest {
  bool is_integer = false;
  // The columns that a thread can sum at once where they are aligned.
  int packed_columns = 1;
};

struct ScanPlan {
  Plan summary;
  VacateGeometry vacate;  // launched first, if it has any packs
  ScanGeometry scan;
};

// The output has the input's shape.
Status plan_scan(const ScanRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                 ScanPlan& plan);

}  // namespace assay::detail
