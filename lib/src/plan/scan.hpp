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
  std::optional<SpreadScanGeometry> spread;  // in place of both
};

// The output has the input's shape.
Status plan_scan(const ScanRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                 ScanPlan& plan);

struct Reduction;

// Returns false, with no change, where it does not suit. The kept axes follow the output.
bool plan_scan_spread(const ScanRequest& request, const Reduction& reduction, ScanPlan& plan);

}  // namespace assay::detail
