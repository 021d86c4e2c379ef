// Plans a softmax and launches the kernels that the plan chose.
#pragma once

#include "assay/detail/run_reduce.cuh"
#include "assay/kernels/rowwise/columns.cuh"
#include "assay/kernels/rowwise/long_rows.cuh"
#include "assay/kernels/rowwise/short_rows.cuh"
#include "assay/kernels/rowwise/staged.cuh"

namespace assay::detail {

template <class T, int Width>
void launch_softmax_columns(Launcher& launcher, const Source<Widen, T>& source,
                            const ReducePlan& plan) {
  using Reducer = reducers::LogSumExp<T>;
  const auto launch = [&](SoftmaxPass pass) {
    launcher.launch<softmax_columns<T, Width>>(source, plan.geometry, plan.softmax_columns, pass);
  };
  if (plan.geometry.destination != Destination::partials) return launch(SoftmaxPass::whole);
  launch(SoftmaxPass::totals);
  launcher.launch<finish_partials<Reducer>>(Reducer{}, OutputOperand{{plan.operands[1]}},
                                            plan.geometry, plan.finish);
  launch(SoftmaxPass::write);
}

template <class T>
Status run_softmax(Context& context, ReduceRequest request) {
  using Reducer = reducers::LogSumExp<T>;
  using Bound = Source<Widen, T>;
  request.is_softmax = true;
  ReducePlan plan;
  Status status = prepare_reduce<Reducer, Bound>(context, request, plan);
  if (!status.ok() || context.is_dry_run() || plan.summary.launch_count == 0) return status;

  const auto source = bind_source<Bound>(Widen{}, plan.operands);
  Launcher launcher(context, request.operation);
  if (plan.kernel == ReduceKernel::short_softmax) {
    launcher.launch<softmax_short_rows<T>>(source, plan.short_rows);
  } else if (plan.kernel == ReduceKernel::staged_softmax) {
    launcher.launch<softmax_staged<T>>(source, plan.staged_softmax);
  } else if (plan.kernel == ReduceKernel::long_softmax &&
             plan.long_softmax.staged == plan.long_softmax.length) {
    launcher.launch<softmax_long_rows<T, true>>(source, plan.long_softmax);
  } else if (plan.kernel == ReduceKernel::long_softmax) {
    launcher.launch<softmax_long_rows<T, false>>(source, plan.long_softmax);
  } else if (plan.kernel == ReduceKernel::softmax_columns && plan.softmax_columns.packed) {
    launch_softmax_columns<T, pack_width<T>>(launcher, source, plan);
  } else if (plan.kernel == ReduceKernel::softmax_columns) {
    launch_softmax_columns<T, 1>(launcher, source, plan);
  } else {
    if (plan.geometry.destination == Destination::partials) {
      launcher.launch<reduce_rows<Reducer, Bound>>(Reducer{}, source, plan.geometry, plan.rows);
    }
    launcher.launch<softmax_rows<T>>(source, plan.geometry, plan.rows);
  }
  return launcher.status();
}

}  // namespace assay::detail
