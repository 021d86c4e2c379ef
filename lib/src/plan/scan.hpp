// The plan of a scan along one axis.
#pragma once

#include "assay/detail/planner.hpp"
#include "assay/kernels/scan/arguments.hpp"

namespace assay::detail {

using ScanLaunch = std::variant<RowsGeometry, ScanGeometry>;
using ScanPlan = PlanOverAxes<ScanLaunch>;

// The output has the input's shape.
Status plan_scan(const ReduceRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                 ScanPlan& plan);

}  // namespace assay::detail
