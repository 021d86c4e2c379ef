// The reduction for many outputs of few elements each. A thread has a few whole outputs: either a
// block apart, which suits any strides and any alignment, or in one aligned pack.
#pragma once

#include "assay/kernels/reduce/columns.cuh"
#include "assay/kernels/reduce/turned.cuh"
#include "assay/kernels/reduce/walk_rows.cuh"

namespace assay::detail {

// Narrow elements need more loads in flight, and large totals would leave the registers.
template <class Reducer, class Source>
inline constexpr int outputs_per_thread = [] {
  constexpr std::size_t bytes = sizeof(Chain<Reducer>);
  if (bytes > 32) return 1;
  if (bytes > 16 || Source::input_count > 1) return 2;
  return bytes <= 4 && Source::template width<> >= 8 ? 8 : 4;
}();

template <class Source>
inline constexpr bool is_named_for_floats = Source::takes_any_element &&
                                            (Floating<typename Source::Value>);

// Packs are worth a second kernel only for the named reductions of floats.
template <class Reducer, class Source>
inline constexpr bool has_packed_elements = Source::takes_any_element &&
                                            (Floating<typename Reducer::Result>);

template <class Reducer, class Source, ElementsForm Form>
inline constexpr int outputs_of_form = outputs_in(Form, outputs_per_thread<Reducer, Source>);

template <class Reducer, class Source, ElementsForm Form>
inline constexpr int resident_element_blocks = [] {
  constexpr bool packed = Form == ElementsForm::pack;
  constexpr std::size_t bytes =
      sizeof(Chain<Reducer>) *
      (packed ? Source::template width<> : outputs_per_thread<Reducer, Source>);
  return Source::input_count > 2 || bytes > 64 ? 2 : bytes > (packed ? 32 : 16) ? 3 : 4;
}();

// Unless the outputs are turned, `left` of them remain from `first` on.
template <ElementsForm Form, class Reducer, class Source>
ASSAY_DEVICE void reduce_single_elements(const Reducer& reducer, const Source& source,
                                         const ReduceGeometry& geometry,
                                         const TurnedOutputs& turned, int tile, int first, int left,
                                         int first_row, int turns, int split) {
  constexpr int outputs = outputs_of_form<Reducer, Source, Form>;
  const bool is_turned = turned.grid.tiles > 0;
  Array<int, outputs> positions;
  if (is_turned) {
    const TurnedTile own(turned, tile);
    ASSAY_UNROLL
    for (int output = 0; output < outputs; ++output) positions[output] = own.position_of(output);
  } else {
    // An output past the end repeats the first, which keeps branches from between the loads.
    ASSAY_UNROLL
    for (int output = 0; output < outputs; ++output)
      positions[output] = first + (output * block_threads() < left ? output * block_threads() : 0);
  }
  typename Source::NarrowPlace starts[outputs] = {};
  locate_narrow(starts, source.operands, geometry.extents, geometry.first_kept,
                geometry.extents.rank, positions);

  constexpr int most = (outputs <= 2 && Source::input_words == 1 ? 2 : 1) * element_rows_per_step;
  await_previous_launch();
  const auto totals = fold_rows<outputs, most, Form == ElementsForm::many_outputs>(
      reducer, turns, {first_row, 1}, [&]<int Rows>(std::integral_constant<int, Rows>, int turn) {
        Array<typename Source::template Elements<outputs>, Rows> loaded;
        ASSAY_UNROLL
        for (int row = 0; row < Rows; ++row) {
          source.for_each_slot(loaded[row], [&](int input, const auto* origin, auto& held) {
            const auto* const in_row =
                origin + wide_multiply_add(first_row + turn + row,
                                           static_cast<int>(source.operands[input].stride[0]), 0);
            ASSAY_UNROLL
            for (int output = 0; output < outputs; ++output)
              held[output] = load(moved_by_bytes(in_row, starts[output][input], sizeof(*origin)));
          });
        }
        return
            [&source, loaded](int row, int output) { return source.value_of(loaded[row], output); };
      });

  const Operand& operand = source.operands[Source::output];
  if (geometry.destination != Destination::output) {
    ASSAY_UNROLL
    for (int output = 0; output < outputs; ++output) {
      if (output * block_threads() < left) {
        deliver_part<Reducer>(geometry, operand, first + output * block_threads(),
                              starts[output][Source::output], split, totals[output]);
      }
    }
    return;
  }
  const auto results = finish_each(reducer, totals, geometry.reduced_count);
  if (is_turned) {
    const auto cell_of = [&](int output) {
      return TurnedCell<Reducer>{results[output], starts[output][Source::output]};
    };
    return TurnedTile(turned, tile).write<Reducer, outputs>(cell_of, geometry, operand);
  }
  // A repeated output is stored again, which needs no branch.
  with_result_type<Reducer>(geometry, operand, [&]<class Result>(Result* origin) {
    ASSAY_UNROLL
    for (int output = 0; output < outputs; ++output)
      origin[starts[output][Source::output]] = convert<Result>(results[output]);
  });
}

// The input's and the output's packs are aligned, and no other block shares them.
template <class Reducer, class Source>
ASSAY_DEVICE void reduce_packed_elements(const Reducer& reducer, const Source& source,
                                         const ReduceGeometry& geometry, int pack) {
  constexpr int width = Source::template width<>;
  using Result = typename Reducer::Result;
  const auto start = located_narrow(source.operands, geometry.extents, geometry.first_kept,
                                    geometry.extents.rank, pack * width);
  const Result* next = source.template address<const Result>(0, start[0]);
  const Operand& input = source.operands[0];
  const auto turns = static_cast<int>(geometry.reduced_count);
  constexpr int most =
      (JoinsAtACost<Reducer> || sizeof(Chain<Reducer>) > 8 ? 1 : 2) * element_rows_per_step;
  await_previous_launch();
  const auto totals = fold_rows<width, most, false>(
      reducer, turns, {}, [&]<int Rows>(std::integral_constant<int, Rows>, int /*turn*/) {
        Array<Pack<Result, width>, Rows> packs;
        ASSAY_UNROLL
        for (int row = 0; row < Rows; ++row, next += input.stride[0])
          packs[row] = load_aligned<width>(next);
        return
            [&source, packs](int row, int column) { return source.function(packs[row][column]); };
      });
  store_aligned(source.template address<Result>(Source::output, start[Source::output]),
                to_pack<Result>(finish_each(reducer, totals, geometry.reduced_count)));
}

// The extents are narrow, and the offsets along the kept axes fit an int.
template <class Reducer, class Source, ElementsForm Form>
__global__ void __launch_bounds__(max_block_threads, resident_element_blocks<Reducer, Source, Form>)
    reduce_elements(const __grid_constant__ Reducer reducer, const __grid_constant__ Source source,
                    const __grid_constant__ ReduceGeometry geometry,
                    const __grid_constant__ ElementsGeometry elements) {
  ASSAY_NO_UNROLL
  for (unsigned tile = blockIdx.x; tile < static_cast<unsigned>(elements.tiles);
       tile += gridDim.x) {
    const auto [split, output_tile] = divide_narrow(static_cast<int>(tile), elements.output_tiles);
    const int first = output_tile * static_cast<int>(elements.outputs.tile) + thread_index();
    const int left = static_cast<int>(elements.outputs.extent) - first;
    if (left <= 0 && elements.turned.grid.tiles == 0) continue;
    if constexpr (Form == ElementsForm::pack) {
      reduce_packed_elements(reducer, source, geometry, first);
    } else {
      const auto split_rows = static_cast<int>(elements.rows.tile);
      const int first_row = split * split_rows;
      reduce_single_elements<Form>(
          reducer, source, geometry, elements.turned, output_tile, first, left, first_row,
          smaller(split_rows, static_cast<int>(elements.rows.extent) - first_row), split);
    }
  }
}

}  // namespace assay::detail
