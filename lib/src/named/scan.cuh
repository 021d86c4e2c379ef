// Plans a running sum and launches the kernels that the plan chose.
#pragma once

#include "../plan/scan.hpp"
#include "assay/kernels/scan/spread.cuh"
#include "assay/kernels/scan/tiles.cuh"
#include "assay/scan.hpp"
#include "dispatch.cuh"

namespace assay::detail {

template <class T>
Status run_scan(Context& context, ScanRequest request, Scan kind) {
  // Elements of eight bytes are wide enough alone.
  constexpr int packed_columns = sizeof(ScanResult<T>) < 8 ? pack_width<T> : 1;
  if (!context.status().ok()) return context.status();
  request.accumulator_size = sizeof(reducers::Summed<T>);
  request.pack_width = pack_width<T, ScanResult<T>>;
  request.is_integer = !Floating<T>;
  request.packed_columns = packed_columns;
  request.workspace = context.workspace().data;
  ScanPlan plan;
  Status status = plan_scan(request, context.limits(), context.tuning(), plan);
  if (status.ok()) status = adopt_plan(context, request.operation, plan.summary);
  if (!status.ok() || context.is_dry_run() || plan.summary.launch_count == 0) return status;

  Launcher launcher(context, request.operation);
  if (auto& spread = plan.spread) {
    spread->is_exclusive = kind == Scan::exclusive;
    if (spread->packed) launcher.launch<scan_spread<T, pack_width<T, ScanResult<T>>>>(*spread);
    if (!spread->packed) launcher.launch<scan_spread<T, 1>>(*spread);
    return launcher.status();
  }
  ScanGeometry& scan = plan.scan;
  scan.workspace = plan.vacate.workspace = context.workspace().data;
  scan.is_exclusive = kind == Scan::exclusive;
  if (plan.vacate.packs > 0) launcher.launch<vacate_slots<>>(plan.vacate);
  if (scan.walk == Walk::along_packs) launcher.launch<scan_tiles<T, ChunkAlong<T>>>(scan);
  if (scan.walk == Walk::down_packs)
    launcher.launch<scan_tiles<T, ChunkDown<T, packed_columns>>>(scan);
  if (scan.walk == Walk::down_elements) launcher.launch<scan_tiles<T, ChunkDown<T, 1>>>(scan);
  return launcher.status();
}

template <DTypeSet Allowed>
Status cumsum_named(Context& context, const AnyView& out, const AnyConstView& in, std::int64_t axis,
                    Scan kind) {
  return with_type<Allowed>("cumsum", "input 0", in.dtype, [&]<class T>(std::type_identity<T>) {
    constexpr DType wanted = dtype_of<ScanResult<T>>;
    if (out.dtype != wanted) return wrong_dtype("cumsum", "the output", out.dtype, only(wanted));
    const Tensor input = erased(in);
    return run_scan<T>(context, {{{"cumsum", erased(out), {&input, 1}}, Axes{axis}}}, kind);
  });
}

}  // namespace assay::detail
