// The planner: pure functions from a request to the kernels' arguments. They touch no memory, so
// plans far beyond any device's size can be checked.
#pragma once

#include <span>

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

struct Request {
  const char* operation = "";
  Tensor output;
  std::span<const Tensor> inputs;
  int pack_width = 1;
};

struct ReduceRequest : Request {
  Axes axes = Axes::all();
  Combine combine = Combine::ordered;
  int column_width = 1;
  int aligned_rows_per_step = reduce_packs_per_step;
  int resident_column_threads = 512;
  int accumulator_size = 4;
  bool has_atomic_form = false;
  bool needs_an_element = false;
  // The reducer sees logical indices, so the reduced axes keep their order and direction.
  bool uses_indices = false;
  // The output has the input's shape.
  bool is_softmax = false;
  // Where partials will go; no operand may lie there.
  const void* workspace = nullptr;
};

enum class MapKernel : std::uint8_t { dense, cyclic, strided, tiled };
enum class ReduceKernel : std::uint8_t {
  empty,
  rows,
  short_rows,
  columns,
  staged_columns,
  short_softmax,
  staged_softmax,
  long_softmax,
  softmax_columns
};

// The inputs, then the output.
using Operands = std::array<Operand, max_inputs + 1>;

struct MapPlan {
  Plan summary;
  Operands operands;
  MapKernel kernel = MapKernel::dense;
  PackedRange dense;
  CyclicGeometry cyclic;
  StridedGeometry strided;
  TiledGeometry tiled;
};

// Its launches are: seeding atomics if it uses them, the kernel, and finishing if there is more.
struct ReducePlan {
  Plan summary;
  Operands operands;
  ReduceKernel kernel = ReduceKernel::empty;
  ReduceGeometry geometry;
  RowsGeometry rows;
  ShortRowsGeometry short_rows;
  ColumnsGeometry columns;
  StagedColumnsGeometry staged_columns;
  StagedSoftmaxGeometry staged_softmax;
  LongSoftmaxGeometry long_softmax;
  SoftmaxColumnsGeometry softmax_columns;
  Cut seeds;
  FinishGeometry finish;
};

Status plan_map(const Request& request, const DeviceLimits& limits, const Tuning& tuning,
                MapPlan& plan);
Status plan_reduce(const ReduceRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                   ReducePlan& plan);

}  // namespace assay::detail
