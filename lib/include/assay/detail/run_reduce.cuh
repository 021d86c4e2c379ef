// Plans a reduction and launches the kernels that the plan chose.
#pragma once

#include "assay/detail/run_map.cuh"
#include "assay/kernels/functors/statistics.cuh"
#include "assay/kernels/reduce/rows.cuh"
#include "assay/kernels/reduce/short_rows.cuh"
#include "assay/kernels/reduce/staged_columns.cuh"

namespace assay::detail {

template <class Reducer, class Source>
Status prepare_reduce(Context& context, ReduceRequest& request, ReducePlan& plan) {
  using Accumulator = typename Reducer::Accumulator;
  static_assert(std::is_trivially_copyable_v<Accumulator> && sizeof(Accumulator) <= 128 &&
                    alignof(Accumulator) <= widest_load_bytes,
                "an accumulator must be trivially copyable, of at most 128 bytes, and aligned to "
                "at most 16");
  if (!context.status().ok()) return context.status();
  request.pack_width = Source::template width<>;
  request.column_width = column_width<Reducer, Source>;
  request.aligned_rows_per_step =
      aligned_rows_per_step<Reducer, Source, column_width<Reducer, Source>>;
  request.resident_column_threads = resident_column_threads<Reducer, Source>;
  request.accumulator_size = sizeof(Accumulator);
  request.has_atomic_form = HasAtomicForm<Reducer>;
  request.needs_an_element = requires { Reducer::needs_an_element; };
  request.uses_indices = requires { requires Reducer::uses_indices; };
  request.workspace = context.workspace().data;
  Status status = plan_reduce(request, context.limits(), context.tuning(), plan);
  plan.geometry.workspace = context.workspace().data;
  plan.geometry.wide_output = request.output.element_size > int{sizeof(typename Reducer::Result)};
  return status.ok() ? adopt_plan(context, request.operation, plan.summary) : status;
}

template <class... In, class Reducer, class Function>
Status run_reduce(Context& context, const Reducer& reducer, const Function& function,
                  ReduceRequest request) {
  using Bound = Source<Function, In...>;
  ReducePlan plan;
  Status status = prepare_reduce<Reducer, Bound>(context, request, plan);
  if (!status.ok() || context.is_dry_run() || plan.summary.launch_count == 0) return status;

  const auto source = bind_source<Bound>(function, plan.operands);
  const OutputOperand output{{plan.operands[Bound::output]}};
  const ReduceGeometry& geometry = plan.geometry;
  Launcher launcher(context, request.operation);
  if constexpr (HasAtomicForm<Reducer>) {
    if (geometry.destination == Destination::atomic_output ||
        geometry.destination == Destination::atomic_workspace) {
      launcher.launch<seed_atomics<Reducer>>(reducer, output, geometry, plan.seeds);
    }
  }
  if (plan.kernel == ReduceKernel::rows) {
    launcher.launch<reduce_rows<Reducer, Bound>>(reducer, source, geometry, plan.rows);
  } else if (plan.kernel == ReduceKernel::columns) {
    launcher.launch<reduce_columns<Reducer, Bound>>(reducer, source, geometry, plan.columns);
  } else if constexpr (sizeof...(In) == 1 && Bound::template width<> > 1) {
    if (plan.kernel == ReduceKernel::short_rows) {
      launcher.launch<reduce_short_rows<Reducer, Bound>>(reducer, source, geometry,
                                                         plan.short_rows);
    } else if constexpr (column_width<Reducer, Bound> > 1) {  // a lone column is always aligned
      if (plan.kernel == ReduceKernel::staged_columns) {
        launcher.launch<reduce_staged_columns<Reducer, Bound>>(reducer, source, geometry,
                                                               plan.staged_columns);
      }
    }
  }
  if (launcher.has_more()) {
    launcher.launch<finish_partials<Reducer>>(reducer, output, geometry, plan.finish);
  }
  return launcher.status();
}

template <class Reducer>
Reducer configured(const ReduceOptions& options) {
  Reducer reducer{};
  if constexpr (requires { reducer.correction; }) reducer.correction = options.correction;
  return reducer;
}

}  // namespace assay::detail
