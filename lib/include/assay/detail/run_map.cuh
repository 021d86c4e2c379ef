// Plans a map and launches the kernel that the plan chose.
#pragma once

#include "assay/detail/launch.cuh"
#include "assay/detail/planner.hpp"
#include "assay/kernels/map/dense.cuh"
#include "assay/kernels/map/gathered.cuh"
#include "assay/kernels/map/lines.cuh"
#include "assay/kernels/map/ragged.cuh"
#include "assay/kernels/map/squares.cuh"
#include "assay/kernels/map/strided.cuh"
#include "assay/kernels/map/tiled.cuh"
#include "assay/kernels/map/turned.cuh"

namespace assay::detail {

template <class Source, class Function>
Source bind_source(const Function& function, std::span<const Operand> operands) {
  static_assert(Source::input_count <= max_inputs, "an expression may read at most 8 views");
  Source source{function, {}};
  std::copy_n(operands.begin(), Source::input_count + 1, source.operands);
  return source;
}

template <class Out, class Function, class Positions, class... In>
void launch_turned(Launcher& launcher, const BasicSource<Function, Positions, In...>& source,
                   const TurnedGeometry& turned) {
  using Bound = Source<Function, In...>;
  if (turned.steps == few_turned_steps)
    launcher.launch<map_turned<Out, Bound, few_turned_steps>>(source, turned);
  if constexpr (has_many_turned_steps(Bound::input_count, std::max({sizeof(In)...}))) {
    if (turned.steps == many_turned_steps)
      launcher.launch<map_turned<Out, Bound, many_turned_steps>>(source, turned);
  }
}

template <class Out, class... In, class Function>
void launch_map(Launcher& launcher, const Function& function, const MapPlan& plan) {
  using Bound = Source<Function, In...>;
  const auto source = bind_source<Bound>(function, plan.operands);
  if (const auto* dense = std::get_if<DenseGeometry>(&plan.launch)) {
    if (!dense->has_half_packs) launcher.launch<map_dense<Out, Bound, false>>(source, *dense);
    if constexpr (takes_half_packs(Bound::template width<Out>)) {
      if (dense->has_half_packs) launcher.launch<map_dense<Out, Bound, true>>(source, *dense);
    }
  }
  if (const auto* strided = std::get_if<StridedGeometry>(&plan.launch))
    launcher.launch<map_strided<Out, Bound>>(source, *strided);
  if constexpr (sizeof...(In) > 0 && (Packable<In> && ...) && Packable<Out>) {
    if (const auto* gathered = std::get_if<GatheredGeometry>(&plan.launch))
      launcher.launch<map_gathered<Out, Bound>>(source, *gathered);
    if constexpr (takes_ragged_map(Bound::input_count, Bound::template width<Out>)) {
      if (const auto* ragged = std::get_if<RaggedGeometry>(&plan.launch))
        launcher.launch<map_ragged<Out, Bound>>(source, *ragged);
    }
    const auto launch_squares = [&]<int Width>() {
      if constexpr (takes_squares((sizeof(In) + ...), Width)) {
        const auto* squares = std::get_if<SquaresGeometry>(&plan.launch);
        if (squares != nullptr && squares->side == Width)
          launcher.launch<map_squares<Out, Bound, Width>>(source, *squares);
      }
    };
    constexpr int width = Bound::template width<Out>;
    launch_squares.template operator()<width>();
    if constexpr (width > small_square_side)
      launch_squares.template operator()<small_square_side>();
    if constexpr (Bound::input_count <= most_turned_inputs) {
      if (const auto* turned = std::get_if<TurnedGeometry>(&plan.launch))
        launch_turned<Out>(launcher, source, *turned);
    }
    if (const auto* tiled = std::get_if<TiledGeometry>(&plan.launch))
      launcher.launch<map_tiled<Out, Bound>>(source, *tiled);
    if constexpr (takes_lines(Bound::input_count, std::max({sizeof(In)...}))) {
      if (const auto* lines = std::get_if<LinesGeometry>(&plan.launch))
        launcher.launch<map_lines<Out, Bound>>(source, *lines);
    }
  }
}

template <class Out, class... In, class Function>
Status run_map(Context& context, const char* operation, const Function& function,
               const Tensor& output, std::span<const Tensor> inputs) {
  using Bound = Source<Function, In...>;
  if (!context.status().ok()) return context.status();
  Request request{operation, output, inputs, Bound::template width<Out>};
  request.may_start_early = !holds_user_code<Function>;
  MapPlan plan;
  Status status = plan_map(request, context.limits(), context.tuning(), plan);
  if (status.ok()) status = adopt_plan(context, operation, plan.summary);
  if (!status.ok() || context.is_dry_run() || plan.summary.launch_count == 0) return status;

  Launcher launcher(context, operation, request.may_start_early);
  launch_map<Out, In...>(launcher, function, plan);
  return launcher.status();
}

}  // namespace assay::detail
