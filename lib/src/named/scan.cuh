// Plans a running sum and launches the kernels that the plan chose.
#pragma once

#include "../plan/scan.hpp"
#include "assay/kernels/scan/rows.cuh"
#include "assay/scan.hpp"
#include "dispatch.cuh"

namespace assay::detail {

template <class Reducer, class T>
Status run_scan(Context& context, ReduceRequest request, Scan kind) {
  using Bound = Source<Widen, T>;
  ScanPlan plan;
  Status status = prepare_over_axes<Reducer, Bound>(context, request, plan_scan, plan);
  if (!status.ok() || context.is_dry_run() || plan.summary.launch_count == 0) return status;

  const auto source = bind_source<Bound>(Widen{}, plan.operands);
  Launcher launcher(context, request.operation);
  for (ScanLaunch& launch : std::span(plan.launches).first(plan.summary.launch_count)) {
    if (const auto* rows = std::get_if<RowsGeometry>(&launch))
      launcher.launch<reduce_rows<Reducer, Bound>>(Reducer{}, source, plan.geometry, *rows);
    if (auto* scan = std::get_if<ScanGeometry>(&launch)) {
      scan->is_exclusive = kind == Scan::exclusive;
      launcher.launch<scan_rows<Reducer, T>>(source, plan.geometry, *scan);
    }
  }
  return launcher.status();
}

template <DTypeSet Allowed>
Status cumsum_named(Context& context, const AnyView& out, const AnyConstView& in, std::int64_t axis,
                    Scan kind) {
  return with_type<Allowed>("cumsum", "input 0", in.dtype, [&]<class T>(std::type_identity<T>) {
    constexpr DType wanted = dtype_of<typename reducers::Sum<T>::Result>;
    if (out.dtype != wanted) return wrong_dtype("cumsum", "the output", out.dtype, only(wanted));
    const Tensor input = erased(in);
    return run_scan<reducers::Sum<T>, T>(context,
                                         {{"cumsum", erased(out), {&input, 1}}, Axes{axis}}, kind);
  });
}

}  // namespace assay::detail
