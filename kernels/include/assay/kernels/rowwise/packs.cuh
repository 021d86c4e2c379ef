// The row-wise kernel for contiguous rows, of which each lane has a few aligned packs or single
// elements. They stay in its registers as numbers, so the functor has the row at hand and needs no
// running total. For an input in the cache, every instruction counts.
#pragma once

#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

// Only a lane's last pack may lie past the end of the row.
template <class Real, int Width, int Packs>
struct PackedRow {
  int lanes;
  Real length;
  bool has_last;
  Array<Real, Width> values[Packs];

  template <class Replace>
  ASSAY_DEVICE void replace(Replace replacement) {
    ASSAY_UNROLL
    for (auto& pack : values) {
      ASSAY_UNROLL
      for (Real& value : pack.items) value = replacement(value);
    }
  }

  template <class Operation, class Add>
  [[nodiscard]] ASSAY_DEVICE Real total(Real identity, Operation operation, Add add) const {
    Real own = identity;
    ASSAY_UNROLL
    for (int pack = 0; pack < Packs; ++pack) {
      // A pack is summed apart from the total, which shortens the chain of roundings.
      Real added = Width > 1 ? identity : own;
      ASSAY_UNROLL
      for (const Real value : values[pack].items) added = add(added, value);
      if (Width > 1 && pack > 0) added = operation(own, added);
      own = pack < Packs - 1 || has_last ? added : own;
    }
    if (lanes > warp_lanes) return combine_group(Combining<Operation>{}, own, lanes);
    for_each_level(lanes,
                   [&](int distance) { own = operation(own, exchange_with_lane(own, distance)); });
    return own;
  }
};

// Caps the registers at 40 where that is enough, and otherwise at 64.
template <class T, int Elements, bool IsHasty>
inline constexpr int resident_packs_blocks = (Elements * sizeof(Computed<T>) <= 64) && !IsHasty
                                                 ? sure_resident_threads / doubled_block_threads
                                                 : 2;

// The extents are narrow, and the grid has a block for each tile. A hasty form, whose time is all
// latency, requests the weights with the row.
template <class Function, int Width, int Packs, bool IsHasty>
__global__ void __launch_bounds__(
    doubled_block_threads,
    resident_packs_blocks<typename Function::Element, Width * Packs, IsHasty>)
    rowwise_packs(const __grid_constant__ RowSource<Function> source,
                  const __grid_constant__ ParametersOf<Function> parameters,
                  const __grid_constant__ ReduceGeometry geometry,
                  const __grid_constant__ PacksRowwiseGeometry rows) {
  using T = typename Function::Element;
  using Real = Computed<T>;
  constexpr int pack_bytes = Pack<T, Width>::bytes;
  const int lane = thread_index() & (rows.lanes - 1);
  const int position =
      static_cast<int>(blockIdx.x) * rows.tile + (thread_index() >> rows.lanes_log2);
  const bool exists = position < rows.count;
  const bool has_last = lane < rows.longer_lanes;
  const auto has = [&](int pack) { return pack < Packs - 1 || has_last; };
  const auto first_in = [&](int operand) {
    return source.template address<T>(operand, lane * Width);
  };
  const T* in = moved_by_bytes(first_in(0), position, rows.row_bytes[0]);
  T* out = moved_by_bytes(first_in(1), position, rows.row_bytes[1]);
  if (geometry.extents.rank > 2) {
    const auto start =
        located_narrow(source.operands, geometry.extents, 1, geometry.extents.rank, position);
    in = first_in(0) + start[0];
    out = first_in(1) + start[1];
  }
  in = settled_address(in);
  out = settled_address(out);
  const auto pack_from = [&](auto* first, int pack) {
    return moved_by_bytes(first, rows.lanes, pack * pack_bytes);
  };
  const auto weights_reader = [&](int pack) {
    return [place = has(pack) ? lane + pack * rows.lanes : 0](const Operand& along_row) {
      return load_aligned<Width>(
          moved_by_bytes(static_cast<const T*>(along_row.origin), place, pack_bytes));
    };
  };

  // Behind a test, or ptxas would move it above the work so far.
  if (exists) await_previous_launch();
  Pack<T, Width> loaded[Packs] = {};
  decltype(weights_at<T>(parameters, 0)) weights[Packs] = {};
  ASSAY_UNROLL
  for (int pack = 0; pack < Packs; ++pack) {
    if (!exists || !has(pack)) continue;
    loaded[pack] = load_aligned<Width>(pack_from(in, pack));
    if constexpr (IsHasty) weights[pack] = parameters.template weights<Width>(weights_reader(pack));
  }
  if constexpr (Width > 1) read_ahead(in, rows.tile * rows.length, source.operands[0]);
  PackedRow<Real, Width, Packs> row{rows.lanes, static_cast<Real>(rows.length), has_last, {}};
  ASSAY_UNROLL
  for (int pack = 0; pack < Packs; ++pack) row.values[pack] = widened(loaded[pack]);
  row.replace([](Real value) { return kept_widened(value); });

  const Function function = Function::replace_row(row, parameters);
  if (!exists) return;

  // No load can move above a store, so all packs are weighed first.
  const auto weigh_row = [&](auto weigh) {
    ASSAY_UNROLL
    for (int pack = 0; pack < Packs; ++pack) weigh(row.values[pack], pack);
    ASSAY_UNROLL
    for (int pack = 0; pack < Packs; ++pack) {
      if (has(pack)) store_aligned(pack_from(out, pack), to_pack<T>(row.values[pack]));
    }
  };
  if constexpr (IsHasty) {
    weigh_row([&](auto& values, int pack) { parameters.weigh(values, weights[pack]); });
  } else {
    parameters.with_weighing([&](auto weigh) {
      weigh_row([&](auto& values, int pack) { weigh(values, weights_reader(pack)); });
    });
  }
  if (lane == 0) function.save(parameters, geometry, position);
}

}  // namespace assay::detail
