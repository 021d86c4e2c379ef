// Where a block's total goes, and the launches before and after a reduction that is split.
#pragma once

#include <utility>

#include "assay/kernels/common/group.cuh"
#include "assay/kernels/common/indexing.cuh"
#include "assay/kernels/reduce/arguments.hpp"
#include "assay/kernels/reduce/atomics.cuh"

namespace assay::detail {

template <class Reducer>
concept HasAtomicForm = requires {
  typename Reducer::AtomicOperation;
};

// A result before it is rounded.
template <class Reducer>
using Finished = std::remove_cvref_t<decltype(std::declval<const Reducer&>().finish(
    std::declval<const typename Reducer::Accumulator&>(), Index{}))>;

// A reducer whose finish branches has a quick way for all but rare totals. One branch for them all
// lets their chains of instructions interleave.
template <class Reducer, int Count>
ASSAY_DEVICE Array<Finished<Reducer>, Count> finish_each(
    const Reducer& reducer, const Array<typename Reducer::Accumulator, Count>& totals,
    Index count) {
  using Results = Array<Finished<Reducer>, Count>;
  if constexpr (requires { reducer.finish_quickly(totals[0], count); }) {
    Results results;
    bool are_good = true;
    ASSAY_UNROLL
    for (int each = 0; each < Count; ++each) {
      const auto quick = reducer.finish_quickly(totals[each], count);
      results[each] = quick.value;
      are_good &= quick.is_good;
    }
    if (are_good) return results;
  }
  // A user's result may have no default constructor.
  return [&]<int... Each>(std::integer_sequence<int, Each...>) {
    return Results{{reducer.finish(totals[Each], count)...}};
  }
  (std::make_integer_sequence<int, Count>{});
}

// Calls `use` with the output's typed origin.
template <class Reducer, class Use>
ASSAY_DEVICE void with_result_type(const ReduceGeometry& geometry, const Operand& output, Use use) {
  using Result = typename Reducer::Result;
  if constexpr (HalfFloat<Result>) {
    if (geometry.wide_output) return use(static_cast<float*>(output.origin));
  }
  use(static_cast<Result*>(output.origin));
}

template <class Reducer>
ASSAY_DEVICE void write_finished(const ReduceGeometry& geometry, const Operand& output,
                                 Index offset, const Finished<Reducer>& result) {
  with_result_type<Reducer>(geometry, output, [&]<class Result>(Result* origin) {
    origin[offset] = convert<Result>(result);
  });
}

template <class Reducer>
ASSAY_DEVICE void write_result(const Reducer& reducer, const ReduceGeometry& geometry,
                               const Operand& output, Index offset,
                               const typename Reducer::Accumulator& total) {
  write_finished<Reducer>(geometry, output, offset, reducer.finish(total, geometry.reduced_count));
}

template <class Accumulator>
ASSAY_DEVICE Accumulator* atomic_target(const ReduceGeometry& geometry, const Operand& output,
                                        Index position, Index offset) {
  return geometry.destination == Destination::atomic_output
             ? static_cast<Accumulator*>(output.origin) + offset
             : static_cast<Accumulator*>(geometry.workspace) + position;
}

// Hands over one split's total for the output at `position` in the iteration and `offset` in
// memory.
template <class Reducer, class Accumulator>
ASSAY_DEVICE void deliver_part(const ReduceGeometry& geometry, const Operand& output,
                               Index position, Index offset, Index split,
                               const Accumulator& total) {
  if (geometry.destination == Destination::partials) {
    static_cast<Accumulator*>(geometry.workspace)[position * geometry.splits.divisor + split] =
        total;
  } else if constexpr (HasAtomicForm<Reducer>) {
    combine_atomically(atomic_target<Accumulator>(geometry, output, position, offset), total,
                       typename Reducer::AtomicOperation{});
  }
}

// The same, where the split may be the only one.
template <class Reducer, class Accumulator>
ASSAY_DEVICE void deliver(const Reducer& reducer, const ReduceGeometry& geometry,
                          const Operand& output, Index position, Index offset, Index split,
                          const Accumulator& total) {
  if (geometry.destination == Destination::output) {
    write_result(reducer, geometry, output, offset, total);
  } else {
    deliver_part<Reducer>(geometry, output, position, offset, split, total);
  }
}

// The linker keeps one copy of a kernel that two files instantiate. This tells the library's copy
// from that in a user's file, whose flags, such as --use_fast_math, must not reach named
// operations.
enum class Compiled : std::uint8_t { in_library, by_user };

struct OutputOperand {
  Operand operands[1];

  [[nodiscard]] ASSAY_DEVICE Index offset(const ReduceGeometry& geometry, Index position) const {
    return located(Offsets<1>{}, operands, geometry.extents, geometry.first_kept,
                   geometry.extents.rank, position)[0];
  }
};

// One lane's share of an output's partials, always in the same order.
template <class Reducer, class Accumulator>
ASSAY_DEVICE Accumulator fold_partials(const Reducer& reducer, const Accumulator* partials,
                                       Index count, int lane, int lanes) {
  constexpr int in_flight = 8;
  Accumulator total = reducer.identity();
  ASSAY_NO_UNROLL
  for (Index first = lane; first < count; first += in_flight * lanes) {
    const Accumulator* const next = partials + first;
    const auto here = static_cast<int>(smaller<Index>(count - first, in_flight * lanes));
    await_previous_launch();
    if (count <= lanes) return *next;
    Accumulator loaded[in_flight];
    ASSAY_UNROLL
    for (int step = 0; step < in_flight; ++step) {
      loaded[step] = step * lanes < here ? next[step * lanes] : reducer.identity();
    }
    ASSAY_UNROLL
    for (const Accumulator& partial : loaded) total = reducer.combine(total, partial);
  }
  return total;
}

template <class Reducer, Compiled Where>
__global__ void __launch_bounds__(max_block_threads)
    seed_atomics(const __grid_constant__ Reducer reducer,
                 const __grid_constant__ OutputOperand output,
                 const __grid_constant__ ReduceGeometry geometry,
                 const __grid_constant__ SeedGeometry seeds) {
  await_previous_launch();
  const Cut& outputs = seeds.outputs;
  using Accumulator = typename Reducer::Accumulator;
  for (Index tile = blockIdx.x; tile < outputs.tiles; tile += gridDim.x) {
    const Index position = tile * outputs.tile + thread_index();
    if (position >= outputs.extent) return;
    *atomic_target<Accumulator>(geometry, output.operands[0], position,
                                output.offset(geometry, position)) = reducer.identity();
  }
}

// With no partials it writes the result of an empty reduction.
template <class Reducer, Compiled Where>
__global__ void __launch_bounds__(max_block_threads)
    finish_partials(const __grid_constant__ Reducer reducer,
                    const __grid_constant__ OutputOperand output,
                    const __grid_constant__ ReduceGeometry geometry,
                    const __grid_constant__ FinishGeometry finish) {
  using Accumulator = typename Reducer::Accumulator;
  const int lanes = 1 << finish.lanes_log2;
  const int lane = thread_index() & (lanes - 1);
  ASSAY_NO_UNROLL
  for (Index tile = blockIdx.x; tile < finish.outputs.tiles; tile += gridDim.x) {
    const Index position = tile * finish.outputs.tile + (thread_index() >> finish.lanes_log2);
    const bool exists = position < finish.outputs.extent;
    const Index offset = output.offset(geometry, exists ? position : 0);
    Accumulator* const partials =
        static_cast<Accumulator*>(geometry.workspace) + (exists ? position : 0) * finish.partials;
    Accumulator total = fold_partials(reducer, partials, exists ? finish.partials : 0, lane, lanes);
    await_previous_launch();  // for the lanes that loaded nothing
    total = combine_group(reducer, total, lanes);
    if (!exists || lane != 0) continue;
    if (finish.replaces_first_partial) {
      *partials = total;
    } else {
      write_result(reducer, geometry, output.operands[0], offset, total);
    }
  }
}

}  // namespace assay::detail
