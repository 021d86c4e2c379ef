// The row-wise kernel that spreads a row over the registers of its lanes, as single elements with
// any strides. The functor then has the row at hand, and so needs no running total.
#pragma once

#include "assay/kernels/common/spread.cuh"
#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

// A lane's elements of a row, in parts. Those past the end repeat its last, which keeps branches
// from between the loads. The parts that no lane has are skipped.
template <class Real, int Held>
struct SpreadRow {
  static constexpr int parts = Held / spread_part;

  const SpreadRowwiseGeometry& spread;
  Real length;
  int count;
  Array<Real, spread_part> values[parts];

  template <class Visit>
  ASSAY_DEVICE void for_each_part(Visit visit) const {
    ASSAY_UNROLL
    for (int part = 0; part < parts; ++part) {
      if (part > 0 && part * spread_part >= spread.most_held) break;
      visit(part);
    }
  }

  template <class Replace>
  ASSAY_DEVICE void replace(Replace replacement) {
    for_each_part([&](int part) {
      ASSAY_UNROLL
      for (Real& value : values[part].items) value = replacement(value);
    });
  }

  template <class Operation, class Add>
  [[nodiscard]] ASSAY_DEVICE Real total(Real identity, Operation /*operation*/, Add add) const {
    Real own = identity;
    for_each_part([&](int part) {
      // Apart from the total, which shortens the chain of roundings.
      Real of_part = identity;
      ASSAY_UNROLL
      for (int place = 0; place < spread_part; ++place) {
        const Real added = add(of_part, values[part][place]);
        of_part = place == 0 || part * spread_part + place < count ? added : of_part;
      }
      own = part * spread_part < count ? Operation{}(own, of_part) : own;
    });
    const Combining<Operation> reducer;
    return combine_spread(reducer, spread.threads, own, [&](Real some, int lanes) {
      return combine_group(reducer, some, lanes);
    });
  }
};

template <class T>
inline constexpr bool may_stage_results = stages_spread_results(sizeof(T));

// The extents are narrow, and so are the bytes between a lane's elements.
template <class Function, int Held>
__global__ void __launch_bounds__(doubled_block_threads,
                                  sizeof(typename Function::Element) == 8 ? 1 : 2)
    rowwise_spread(const __grid_constant__ RowSource<Function> source,
                   const __grid_constant__ ParametersOf<Function> parameters,
                   const __grid_constant__ ReduceGeometry geometry,
                   const __grid_constant__ SpreadRowwiseGeometry spread) {
  using T = typename Function::Element;
  using Real = Computed<T>;
  using Row = SpreadRow<Real, Held>;
  const SpreadPlace place = place_in(spread.threads);
  const int first_column = smaller(place.lane, spread.length - 1);

  ASSAY_NO_UNROLL
  for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(spread.tiles); tile += gridDim.x) {
    const int position = static_cast<int>(tile) * spread.threads.rows + place.row;
    const int count =
        position < spread.rows ? spread.most_held - (place.lane < spread.longer_lanes ? 0 : 1) : 0;
    Offsets<2> start[1] = {};
    locate_narrow(start, source.operands, geometry.extents, 1, geometry.extents.rank,
                  Array<int, 1>{{smaller(position, spread.rows - 1)}});
    const auto first_in = [&](int operand) {
      return source.template address<T>(
          operand, stepped(start[0][operand], first_column,
                           static_cast<int>(source.operands[operand].stride[0])));
    };
    const T* const in = first_in(0);
    T* const out = first_in(1);
    const auto step_of = [&](int part, int each) {
      return smaller(part * spread_part + each, count > 0 ? count - 1 : 0);
    };
    const auto column_of = [&](int part, int each) {
      return first_column + step_of(part, each) * spread.threads.lanes;
    };
    Row row{spread, static_cast<Real>(spread.length), count, {}};

    await_previous_launch();
    T loaded[Row::parts][spread_part] = {};
    row.for_each_part([&](int part) {
      ASSAY_UNROLL
      for (int each = 0; each < spread_part; ++each)
        loaded[part][each] = load(moved_by_bytes(in, step_of(part, each), spread.step_bytes[0]));
    });
    row.for_each_part([&](int part) {
      ASSAY_UNROLL
      for (int each = 0; each < spread_part; ++each)
        row.values[part][each] = widen(loaded[part][each]);
    });

    const Function function = Function::replace_row(row, parameters);

    if (count > 0 && place.lane == 0) function.save(parameters, geometry, position);

    const auto store_row = [&](T* first, int step_bytes) {
      row.for_each_part([&](int part) {
        const auto address_of = [&](int each) {
          return moved_by_bytes(first, part * spread_part + each, step_bytes);
        };
        if (part * spread_part >= count) return;
        Array<T, spread_part> results;
        ASSAY_UNROLL
        for (int each = 0; each < spread_part; ++each) {
          Array<Real, 1> value{{row.values[part][each]}};
          parameters.weigh(value, weights_in<T, 1>(parameters, column_of(part, each)));
          results[each] = convert<T>(value[0]);
        }
        store_each(results, FirstValid{count - part * spread_part}, address_of);
      });
    };
    if (!may_stage_results<T> || spread.staged_offset < 0) {
      store_row(out, spread.step_bytes[1]);
      continue;
    }
    const int first_row = position - place.row;
    T* const run = source.template address<T>(1, wide_multiply_add(first_row, spread.length, 0));
    T* const staged = reinterpret_cast<T*>(dynamic_shared_memory() + spread.staged_offset) +
                      misalignment<pack_width<T>>(run);
    store_row(staged + place.row * (spread.length + spread.padding) + first_column,
              spread.threads.lanes * int{sizeof(T)});
    __syncthreads();
    write_staged_range(
        run, smaller(spread.threads.rows, spread.rows - first_row) * spread.length, [&](int at) {
          return staged + at + divide_narrow(at, spread.row_length).quotient * spread.padding;
        });
    __syncthreads();  // the next tile overwrites this one
  }
}

}  // namespace assay::detail
