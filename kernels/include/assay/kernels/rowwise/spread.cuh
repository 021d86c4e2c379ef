// The row-wise kernel that spreads a row over the registers of its lanes, as single elements with
// any strides or as whole, aligned packs. The functor then has the row at hand, and so needs no
// running total.
#pragma once

#include "assay/kernels/common/spread.cuh"
#include "assay/kernels/common/stage.cuh"
#include "assay/kernels/rowwise/results.cuh"

namespace assay::detail {

// A lane's items of a row, in parts. Those past the end repeat its last, which keeps branches
// from between the loads. Of single elements, the parts that no lane has are skipped.
template <class Real, int Width, int Held>
struct SpreadRow {
  static constexpr int part_items = Width > 1 ? 1 : spread_part;
  static constexpr int parts = Held / part_items;

  const SpreadRowwiseGeometry& spread;
  Real length;
  int count;
  Array<Real, part_items * Width> values[parts];

  template <class Visit>
  ASSAY_DEVICE void for_each_part(Visit visit) const {
    ASSAY_UNROLL
    for (int part = 0; part < parts; ++part) {
      if (Width == 1 && part > 0 && part * part_items >= spread.most_held) break;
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
      for (int place = 0; place < part_items * Width; ++place) {
        const Real added = add(of_part, values[part][place]);
        of_part = Width > 1 || place == 0 || part * part_items + place < count ? added : of_part;
      }
      own = part * part_items < count ? Operation{}(own, of_part) : own;
    });
    const Combining<Operation> reducer;
    const auto combine_lanes = [&](Real some, int lanes) {
      return combine_group(reducer, some, lanes);
    };
    return Width > 1 ? combine_lanes(own, spread.threads.lanes)
                     : combine_spread(reducer, spread.threads, own, combine_lanes);
  }
};

// A long form's registers are capped only where it needs no more.
template <class T, int Width, int Held>
inline constexpr int resident_spread_blocks = (Width > 1 ? Held > 2 : sizeof(T) == 8) ? 1 : 2;

template <class T, int Width>
inline constexpr bool may_stage_results = Width == 1 && stages_spread_results(sizeof(T));

// The extents are narrow, and so are the bytes between a lane's items.
template <class Function, int Width, int Held>
__global__ void __launch_bounds__(doubled_block_threads,
                                  resident_spread_blocks<typename Function::Element, Width, Held>)
    rowwise_spread(const __grid_constant__ RowSource<Function> source,
                   const __grid_constant__ ParametersOf<Function> parameters,
                   const __grid_constant__ ReduceGeometry geometry,
                   const __grid_constant__ SpreadRowwiseGeometry spread) {
  using T = typename Function::Element;
  using Real = Computed<T>;
  using Row = SpreadRow<Real, Width, Held>;
  const SpreadPlace place = place_in(spread.threads);
  const int first_item = smaller(place.lane, spread.last_item);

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
          operand, stepped(start[0][operand], first_item * Width,
                           static_cast<int>(source.operands[operand].stride[0])));
    };
    const T* const in = first_in(0);
    T* const out = first_in(1);
    const auto step_of = [&](int part, int each) {
      return smaller(part * Row::part_items + each, count > 0 ? count - 1 : 0);
    };
    const auto column_of = [&](int part, int each) {
      return (first_item + step_of(part, each) * spread.threads.lanes) * Width;
    };
    Row row{spread, static_cast<Real>(spread.length), count, {}};

    // Request the row, and with packs their weights too.
    await_previous_launch();
    Pack<T, Width> loaded[Row::parts][Row::part_items] = {};
    decltype(weights_at<T>(parameters, 0)) weights[Width > 1 ? Held : 1] = {};
    row.for_each_part([&](int part) {
      ASSAY_UNROLL
      for (int each = 0; each < Row::part_items; ++each) {
        loaded[part][each] =
            load_aligned<Width>(moved_by_bytes(in, step_of(part, each), spread.step_bytes[0]));
      }
      if constexpr (Width > 1) weights[part] = weights_at<T, true>(parameters, column_of(part, 0));
    });
    row.for_each_part([&](int part) {
      ASSAY_UNROLL
      for (int each = 0; each < Row::part_items * Width; ++each)
        row.values[part][each] = widen(loaded[part][each / Width][each % Width]);
    });

    const Function function = Function::replace_row(row, parameters);

    if (count > 0 && place.lane == 0) function.save(parameters, geometry, position);

    const auto store_row = [&](T* first, int step_bytes) {
      row.for_each_part([&](int part) {
        const auto address_of = [&](int each) {
          return moved_by_bytes(first, part * Row::part_items + each, step_bytes);
        };
        if (part * Row::part_items >= count) return;
        if constexpr (Width > 1) {
          parameters.weigh(row.values[part], weights[part]);
          store_aligned(address_of(0), to_pack<T>(row.values[part]));
        } else {
          Array<T, Row::part_items> results;
          ASSAY_UNROLL
          for (int each = 0; each < Row::part_items; ++each) {
            Array<Real, 1> value{{row.values[part][each]}};
            parameters.weigh(value, weights_in<T, 1>(parameters, column_of(part, each)));
            results[each] = convert<T>(value[0]);
          }
          store_each(results, FirstValid{count - part * Row::part_items}, address_of);
        }
      });
    };
    if (!may_stage_results<T, Width> || spread.staged_offset < 0) {
      store_row(out, spread.step_bytes[1]);
      continue;
    }
    const int first_row = position - place.row;
    T* const run = source.template address<T>(1, wide_multiply_add(first_row, spread.length, 0));
    T* const staged = reinterpret_cast<T*>(dynamic_shared_memory() + spread.staged_offset) +
                      misalignment<pack_width<T>>(run);
    store_row(staged + place.row * (spread.length + spread.padding) + first_item,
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
