// Plans a row-wise operation and launches the kernels that the plan chose.
#pragma once

#include "assay/detail/run_reduce.cuh"
#include "assay/kernels/rowwise/columns.cuh"
#include "assay/kernels/rowwise/held.cuh"
#include "assay/kernels/rowwise/long_rows.cuh"
#include "assay/kernels/rowwise/own_rows.cuh"
#include "assay/kernels/rowwise/packs.cuh"
#include "assay/kernels/rowwise/permuted.cuh"
#include "assay/kernels/rowwise/short_rows.cuh"
#include "assay/kernels/rowwise/spread.cuh"
#include "assay/kernels/rowwise/staged.cuh"
#include "assay/kernels/rowwise/strips.cuh"

namespace assay::detail {

// The kernels that pass each row's functor through the workspace, and so take no weights.
template <class Function>
void launch_unweighted(Launcher& launcher, const RowwisePlan& plan, const RowwiseLaunch& launch) {
  using T = typename Function::Element;
  using Reducer = typename Function::Statistic;
  using Bound = RowSource<Function>;
  using Mapped = PermutedSource<Function>;
  const auto source = [&] { return bind_source<Bound>(Widen{}, plan.operands); };
  const auto mapped = [&] { return bind_source<Mapped>(AppliedFunctor<Function>{}, plan.mapped); };
  if (const auto* spread = std::get_if<SpreadGeometry>(&launch))
    launcher.launch<reduce_spread<Reducer, Bound>>(Reducer{}, source(), plan.geometry, *spread);
  if (const auto* columns = std::get_if<ColumnsGeometry>(&launch))
    launcher.launch<reduce_columns<Reducer, Bound>>(Reducer{}, source(), plan.geometry, *columns);
  if (const auto* finish = std::get_if<FinishGeometry>(&launch);
      finish != nullptr && !finish->replaces_first_partial) {
    launcher.launch<finish_partials<FunctorOfRow<Function>, Compiled::in_library>>(
        FunctorOfRow<Function>{}, OutputOperand{{plan.operands[Bound::output]}}, plan.geometry,
        *finish);
  }
  if (const auto* strips = std::get_if<StripsRowwiseGeometry>(&launch)) {
    launcher.launch_in_clusters<rowwise_strips<Function>>(
        strips->is_given_functors ? 1 : static_cast<int>(strips->pieces.divisor),
        bind_source<Bound>(Widen{}, plan.mapped), *strips);
  }
  if (const auto* turned = std::get_if<TurnedGeometry>(&launch))
    launch_turned<T>(launcher, mapped(), *turned);
  if (const auto* tiled = std::get_if<TiledGeometry>(&launch))
    launcher.launch<map_tiled<T, Mapped>>(mapped(), *tiled);
  if (const auto* strided = std::get_if<StridedGeometry>(&launch))
    launcher.launch<map_strided<T, Mapped>>(mapped(), *strided);
}

template <class Function, int Packs = most_lane_elements, class... Arguments>
void launch_packs(Launcher& launcher, const PacksRowwiseGeometry& rows,
                  const Arguments&... arguments) {
  const auto launch_if = [&]<bool Packed, bool IsHasty>() {
    if constexpr (constexpr PacksForm form{Packed, Packs, IsHasty};
                  form.exists(TakesWeights<Function>)) {
      constexpr int width = Packed ? pack_width<typename Function::Element> : 1;
      if (rows.form == form)
        launcher.launch<rowwise_packs<Function, width, Packs, IsHasty>>(arguments..., rows);
    }
  };
  launch_if.template operator()<false, false>();
  launch_if.template operator()<true, false>();
  launch_if.template operator()<true, true>();
  if constexpr (Packs > 1) launch_packs<Function, Packs - 1>(launcher, rows, arguments...);
}

template <class Function, bool AreMatrices>
void launch_short(Launcher& launcher, const RowSource<Function>& source,
                  const ShortRowwiseGeometry& rows) {
  if (rows.length <= longest_short_rowwise) {
    launcher.launch<rowwise_short<Function, false, AreMatrices>>(source, rows);
  } else if constexpr (sizeof(typename Function::Element) == 2) {
    launcher.launch<rowwise_short<Function, true, AreMatrices>>(source, rows);
  }
}

// `bind(operands)` gives the functor's parameters.
template <class Function, class Bind>
Status run_rowwise(Context& context, ReduceRequest request, Bind bind) {
  using Reducer = typename Function::Statistic;
  using Bound = RowSource<Function>;
  static_assert(sizeof(Function) <= sizeof(typename Reducer::Accumulator),
                "the staged kernel keeps a functor in the room of an accumulator");
  request.has_clusters = has_clusters<Function>(context.limits());
  request.has_short_rowwise = ReplacesShortRows<Function>;
  request.takes_weights = TakesWeights<Function>;
  RowwisePlan plan;
  Status status = prepare_over_axes<Reducer, Bound>(context, request, plan_rowwise, plan);
  if (!status.ok() || context.is_dry_run() || plan.summary.launch_count == 0) return status;

  const auto source = bind_source<Bound>(Widen{}, plan.operands);
  const ParametersOf<Function> parameters = bind(plan.operands);
  const OutputOperand output{{plan.operands[Bound::output]}};
  const ReduceGeometry& geometry = plan.geometry;
  Launcher launcher(context, request.operation, plan.gains_by_early_start);
  using Bits = Word<sizeof(typename Function::Element)>;
  if (plan.copy) launch_map<Bits, Bits>(launcher, Widen{}, *plan.copy);
  const int own_launches = plan.summary.launch_count - (plan.copy ? 1 : 0);
  for (const RowwiseLaunch& launch : std::span(plan.launches).first(own_launches)) {
    if (const auto* rows = std::get_if<RowsGeometry>(&launch))
      launcher.launch<reduce_rows<Reducer, Bound>>(Reducer{}, source, geometry, *rows);
    if constexpr (MapsPermutedRows<Function>) launch_unweighted<Function>(launcher, plan, launch);
    if (const auto* finish = std::get_if<FinishGeometry>(&launch);
        finish != nullptr && finish->replaces_first_partial)
      launcher.launch<finish_partials<Reducer, Compiled::in_library>>(Reducer{}, output, geometry,
                                                                      *finish);
    if constexpr (ReplacesShortRows<Function>) {
      if (const auto* rows = std::get_if<ShortRowwiseGeometry>(&launch)) {
        if (rows->width.divisor == 1) {
          launch_short<Function, false>(launcher, source, *rows);
        } else {
          launch_short<Function, true>(launcher, source, *rows);
        }
      }
      if (const auto* rows = std::get_if<OwnRowwiseGeometry>(&launch)) {
        if (rows->length <= longest_short_rowwise) {
          launcher.launch<rowwise_own<Function, false>>(source, geometry.extents, *rows);
        } else if constexpr (longest_own_row(sizeof(typename Function::Element)) >
                             longest_short_rowwise) {
          launcher.launch<rowwise_own<Function, true>>(source, geometry.extents, *rows);
        }
      }
    }
    if (const auto* rows = std::get_if<PacksRowwiseGeometry>(&launch))
      launch_packs<Function>(launcher, *rows, source, parameters, geometry);
    if (const auto* rows = std::get_if<SpreadRowwiseGeometry>(&launch)) {
      const auto launch_if = [&]<bool IsLong>() {
        if (rows->is_long != IsLong) return;
        launcher.launch<
            rowwise_spread<Function, spread_held(IsLong, sizeof(typename Function::Element))>>(
            source, parameters, geometry, *rows);
      };
      launch_if.template operator()<false>();
      launch_if.template operator()<true>();
    }
    if (const auto* rows = std::get_if<HeldRowwiseGeometry>(&launch))
      launcher.launch<rowwise_held<Function>>(source, parameters, geometry, *rows);
    if (const auto* rows = std::get_if<StagedRowwiseGeometry>(&launch))
      launcher.launch<rowwise_staged<Function>>(source, parameters, geometry, *rows);
    if (const auto* rows = std::get_if<StridedRowwiseGeometry>(&launch)) {
      if (geometry.splits.divisor > 1) {
        launcher.launch<rowwise_strided<Function, true>>(source, parameters, geometry, *rows);
      } else {
        launcher.launch<rowwise_strided<Function, false>>(source, parameters, geometry, *rows);
      }
    }
    if (const auto* rows = std::get_if<LongRowwiseGeometry>(&launch)) {
      const auto launch_if = [&]<LongRow Form>() {
        if (rows->form != Form) return;
        launcher.launch_in_clusters<rowwise_long<Function, Form>>(
            static_cast<int>(rows->pieces.divisor), source, parameters, geometry, *rows);
      };
      launch_if.template operator()<LongRow::staged>();
      if constexpr (!TakesWeights<Function>) launch_if.template operator()<LongRow::partly_held>();
      launch_if.template operator()<LongRow::partly_reread>();
    }
    if (const auto* columns = std::get_if<RowwiseColumnsGeometry>(&launch)) {
      if (columns->packed) {
        launcher.launch<rowwise_columns<Function, Bound::template width<>>>(source, parameters,
                                                                            geometry, *columns);
      } else {
        launcher.launch<rowwise_columns<Function, 1>>(source, parameters, geometry, *columns);
      }
    }
  }
  return launcher.status();
}

}  // namespace assay::detail
