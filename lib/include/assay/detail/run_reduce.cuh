// Plans a reduction and launches the kernels that the plan chose.
#pragma once

#include "assay/detail/run_map.cuh"
#include "assay/kernels/functors/exponentials.cuh"
#include "assay/kernels/reduce/elements.cuh"
#include "assay/kernels/reduce/held.cuh"
#include "assay/kernels/reduce/packed_columns.cuh"
#include "assay/kernels/reduce/rows.cuh"
#include "assay/kernels/reduce/short_rows.cuh"
#include "assay/kernels/reduce/spread.cuh"
#include "assay/kernels/reduce/staged_columns.cuh"

namespace assay::detail {

// Completes the request with what is known when compiling, and gives it to `planner`.
template <class Reducer, class Source, class Planner, class AnyPlan>
Status prepare_over_axes(Context& context, ReduceRequest& request, Planner planner, AnyPlan& plan) {
  using Accumulator = typename Reducer::Accumulator;
  static_assert(std::is_trivially_copyable_v<Accumulator> && sizeof(Accumulator) <= 128 &&
                    alignof(Accumulator) <= widest_load_bytes,
                "an accumulator must be trivially copyable, of at most 128 bytes, and aligned to "
                "at most 16");
  if (!context.status().ok()) return context.status();
  request.pack_width = Source::template width<>;
  request.column_width = column_width<Reducer, Source>;
  request.column_rows_per_step = column_rows_per_step<Source>;
  request.outputs_per_thread = outputs_per_thread<Reducer, Source>;
  request.is_named_for_floats = is_named_for_floats<Source>;
  request.has_packed_elements = has_packed_elements<Reducer, Source>;
  request.has_held_rows = has_held_rows<Reducer, Source>;
  request.has_packed_columns = has_packed_columns<Reducer, Source>;
  request.has_staged_columns = has_staged_columns<Reducer, Source>;
  request.combines_at_a_cost = JoinsAtACost<Reducer> || PicksOneElement<Reducer>;
  request.resident_column_threads = resident_column_threads<Reducer, Source>;
  request.resident_row_blocks = resident_row_blocks<Reducer, Source>;
  request.accumulator_size = sizeof(Accumulator);
  request.turned_cell_size = sizeof(TurnedCell<Reducer>);
  request.has_atomic_form = HasAtomicForm<Reducer>;
  request.needs_an_element = requires { Reducer::needs_an_element; };
  request.uses_indices = requires { requires Reducer::uses_indices; };
  request.workspace = context.workspace().data;
  plan.geometry.workspace = context.workspace().data;
  plan.geometry.wide_output = request.output.element_size > int{sizeof(typename Reducer::Result)};
  Status status = planner(request, context.limits(), context.tuning(), plan);
  return status.ok() ? adopt_plan(context, request.operation, plan.summary) : status;
}

template <std::size_t Place = 0, class Reducer, class T>
void launch_held(Launcher& launcher, const Reducer& reducer,
                 const BasicSource<Widen, std::index_sequence<0>, T>& source,
                 const ReduceGeometry& geometry, const HeldRowsGeometry& rows) {
  constexpr HeldForm form = held_forms[Place];
  constexpr int width = form.packed ? pack_width<T> : 1;
  if (rows.form == form)
    launcher.launch<reduce_held<Reducer, T, width, form.items>>(reducer, source, geometry, rows);
  if constexpr (Place + 1 < std::size(held_forms))
    launch_held<Place + 1>(launcher, reducer, source, geometry, rows);
}

template <class... In, class Reducer, class Function>
Status run_reduce(Context& context, const Reducer& reducer, const Function& function,
                  ReduceRequest request) {
  using Bound = Source<Function, In...>;
  request.may_start_early = !holds_user_code<Function> && !holds_user_code<Reducer>;
  ReducePlan plan;
  Status status = prepare_over_axes<Reducer, Bound>(context, request, plan_reduce, plan);
  if (!status.ok() || context.is_dry_run() || plan.summary.launch_count == 0) return status;

  const auto source = bind_source<Bound>(function, plan.operands);
  const OutputOperand output{{plan.finish_output}};
  const ReduceGeometry& geometry = plan.geometry;
  constexpr Compiled where =
      std::is_same_v<Function, Widen> ? Compiled::in_library : Compiled::by_user;
  Launcher launcher(context, request.operation,
                    plan.gains_by_early_start && request.may_start_early);
  for (const ReduceLaunch& launch : std::span(plan.launches).first(plan.summary.launch_count)) {
    if constexpr (HasAtomicForm<Reducer>) {
      if (const auto* seeds = std::get_if<SeedGeometry>(&launch))
        launcher.launch<seed_atomics<Reducer, where>>(reducer, output, geometry, *seeds);
    }
    if constexpr (has_held_rows<Reducer, Bound>) {
      if (const auto* rows = std::get_if<HeldRowsGeometry>(&launch))
        launch_held(launcher, reducer, source, geometry, *rows);
    }
    if (const auto* rows = std::get_if<RowsGeometry>(&launch))
      launcher.launch<reduce_rows<Reducer, Bound>>(reducer, source, geometry, *rows);
    if (const auto* spread = std::get_if<SpreadGeometry>(&launch))
      launcher.launch<reduce_spread<Reducer, Bound>>(reducer, source, geometry, *spread);
    if (const auto* columns = std::get_if<ColumnsGeometry>(&launch))
      launcher.launch<reduce_columns<Reducer, Bound>>(reducer, source, geometry, *columns);
    if constexpr (has_packed_columns<Reducer, Bound>) {
      if (const auto* columns = std::get_if<PackedColumnsGeometry>(&launch))
        launcher.launch<reduce_packed_columns<Reducer, Bound>>(reducer, source, geometry, *columns);
    }
    if (const auto* elements = std::get_if<ElementsGeometry>(&launch)) {
      const auto launch_if = [&]<ElementsForm Form>() {
        if constexpr (Form == ElementsForm::pack
                          ? has_packed_elements<Reducer, Bound>
                          : has_form(Form, outputs_per_thread<Reducer, Bound>,
                                     is_named_for_floats<Bound>)) {
          if (elements->form == Form)
            launcher.launch<reduce_elements<Reducer, Bound, Form>>(reducer, source, geometry,
                                                                   *elements);
        }
      };
      launch_if.template operator()<ElementsForm::usual>();
      launch_if.template operator()<ElementsForm::few_outputs>();
      launch_if.template operator()<ElementsForm::many_outputs>();
      launch_if.template operator()<ElementsForm::pack>();
    }
    if constexpr (sizeof...(In) == 1 && pack_width<In...> != 1) {
      if (const auto* rows = std::get_if<ShortRowsGeometry>(&launch)) {
        if (rows->width.divisor == 1) {
          launcher.launch<reduce_short_rows<Reducer, Bound, false>>(reducer, source, geometry,
                                                                    *rows);
        } else if constexpr (is_named_for_floats<Bound>) {
          launcher.launch<reduce_short_rows<Reducer, Bound, true>>(reducer, source, geometry,
                                                                   *rows);
        }
      }
    }
    if constexpr (has_staged_columns<Reducer, Bound>) {
      if (const auto* columns = std::get_if<StagedColumnsGeometry>(&launch))
        launcher.launch<reduce_staged_columns<Reducer, Bound>>(reducer, source, geometry, *columns);
    }
    if (const auto* finish = std::get_if<FinishGeometry>(&launch))
      launcher.launch<finish_partials<Reducer, where>>(reducer, output, plan.finish_geometry,
                                                       *finish);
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
