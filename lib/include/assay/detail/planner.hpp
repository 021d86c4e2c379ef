// The planner: pure functions from a request to the kernels' arguments. They touch no memory, so
// plans far beyond any device's size can be checked.
#pragma once

#include <optional>
#include <span>
#include <variant>

#include "assay/dims.hpp"
#include "assay/kernels/map/arguments.hpp"
#include "assay/kernels/reduce/arguments.hpp"
#include "assay/kernels/rowwise/arguments.hpp"
#include "assay/options.hpp"
#include "assay/plan.hpp"
#include "assay/status.hpp"

namespace assay::detail {

// A view without its element type.
struct Tensor {
  const void* data = nullptr;
  int element_size = 1;
  int alignment = 1;
  Dims shape;
  Dims strides;
};

// A further operand of a row-wise operation. One that is read has an element for each column, and
// one that is written an element for each row.
struct Companion {
  const char* name = "";
  CompanionPlace place = weight_place;
  Tensor tensor;

  [[nodiscard]] bool is_written() const { return place >= mean_place; }
};

struct Request {
  const char* operation = "";
  Tensor output;
  std::span<const Tensor> inputs;
  int pack_width = 1;
  std::span<const Companion> companions{};
  bool may_start_early = true;
};

struct ReduceRequest : Request {
  Axes axes = Axes::all();
  Combine combine = Combine::ordered;
  int column_width = 1;
  int column_rows_per_step = reduce_packs_per_step;
  int outputs_per_thread = 1;
  bool is_named_for_floats = false;
  bool has_packed_elements = false;
  bool has_held_rows = false;
  bool has_packed_columns = false;
  bool has_staged_columns = false;
  int resident_column_threads = 512;
  int resident_row_blocks = 4;
  int accumulator_size = 4;
  int turned_cell_size = 8;
  bool has_atomic_form = false;
  bool needs_an_element = false;
  // The reducer sees logical indices, so the reduced axes keep their order and direction.
  bool uses_indices = false;
  // Combining two accumulators takes many instructions.
  bool combines_at_a_cost = false;
  // The code that this device runs can work in clusters of blocks.
  bool has_clusters = false;
  bool has_short_rowwise = false;
  bool takes_weights = false;
  bool is_batch_invariant = false;
  // The input may be the output. Only some plans are safe for that, so no caller is offered it.
  bool is_in_place = false;
  // Where partials will go; no operand may lie there.
  const void* workspace = nullptr;
};

// The inputs, then the output.
using Operands = std::array<Operand, max_inputs + 1>;

// A launch is the arguments of one kernel, which their type names.
using MapLaunch = std::variant<DenseGeometry, RaggedGeometry, GatheredGeometry, StridedGeometry,
                               SquaresGeometry, TurnedGeometry, TiledGeometry, LinesGeometry>;
using ReduceLaunch = std::variant<SeedGeometry, HeldRowsGeometry, RowsGeometry, SpreadGeometry,
                                  ShortRowsGeometry, ColumnsGeometry, PackedColumnsGeometry,
                                  StagedColumnsGeometry, ElementsGeometry, FinishGeometry>;
using RowwiseLaunch =
    std::variant<RowsGeometry, SpreadGeometry, ColumnsGeometry, FinishGeometry, TurnedGeometry,
                 TiledGeometry, StridedGeometry, SpreadRowwiseGeometry, PacksRowwiseGeometry,
                 OwnRowwiseGeometry, ShortRowwiseGeometry, HeldRowwiseGeometry,
                 StagedRowwiseGeometry, LongRowwiseGeometry, RowwiseColumnsGeometry,
                 StripsRowwiseGeometry, StridedRowwiseGeometry>;

struct MapPlan {
  Plan summary;
  Operands operands;
  MapLaunch launch;
};

// `launches` go with those of the summary.
template <class Launch>
struct PlanOverAxes {
  Plan summary;
  Operands operands;
  ReduceGeometry geometry;

  std::array<Launch, std::tuple_size_v<decltype(Plan::launches)>> launches;
  bool gains_by_early_start = true;
};

struct ReducePlan : PlanOverAxes<ReduceLaunch> {
  // As for the other launches, unless they keep an axis that the finish then reduces.
  ReduceGeometry finish_geometry;
  Operand finish_output;
};

struct RowwisePlan : PlanOverAxes<RowwiseLaunch> {
  // Where a map writes the results: the input, the two numbers of a functor, and the output.
  std::array<Operand, 4> mapped;
  // If the input is first copied to the output, that is one more launch of the summary.
  std::optional<MapPlan> copy;
};

Status plan_map(const Request& request, const DeviceLimits& limits, const Tuning& tuning,
                MapPlan& plan);
Status plan_reduce(const ReduceRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                   ReducePlan& plan);
// The output has the input's shape.
Status plan_rowwise(const ReduceRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                    RowwisePlan& plan);

}  // namespace assay::detail
