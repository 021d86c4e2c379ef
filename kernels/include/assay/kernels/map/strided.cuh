// The map for any strides. Neighbouring threads take neighbouring positions, one element at a time,
// so alignment does not matter. A thread locates only its first element, and steps to the others
// along one axis.
#pragma once

#include "assay/kernels/map/packed.cuh"

namespace assay::detail {

template <class Out, class Source>
inline constexpr int strided_steps = strided_steps_for(Source::input_count,
                                                       Source::template width<Out>);

template <int Steps, class Out, class Source>
ASSAY_DEVICE void map_steps(const Source& source, const StridedGeometry& geometry, int start) {
  const int along = divide_narrow(start, geometry.inside_steps).quotient;
  const int first_step = divide_narrow(along, geometry.step).remainder;
  const int last = geometry.last_step - (first_step >= geometry.longer_walks ? 1 : 0);
  const auto place =
      located_narrow(source.operands, geometry.extents, 0, geometry.extents.rank, start);

  await_previous_launch(geometry.admission);
  typename Source::template Elements<Steps> elements;
  source.for_each_slot(elements, [&](int input, const auto* origin, auto& held) {
    load_steps(held, origin + place[input], geometry.step_bytes[input], last + 1);
  });
  Array<Out, Steps> results;
  ASSAY_UNROLL
  for (int step = 0; step < Steps; ++step)
    results[step] = convert<Out>(source.value_of(elements, step));
  Out* const out = source.template address<Out>(Source::output, place[Source::output]);
  store_each(results, FirstValid{last + 1}, [&](int step) {
    return moved_by_bytes(out, step, geometry.step_bytes[Source::output]);
  });
}

template <class Out, class Source>
__global__ void __launch_bounds__(max_block_threads)
    map_strided(const __grid_constant__ Source source,
                const __grid_constant__ StridedGeometry geometry) {
  begin_launch(geometry.admission);
  const Extents& extents = geometry.extents;
  if (geometry.narrow) {
    ASSAY_NO_UNROLL
    for (unsigned start = blockIdx.x * blockDim.x + threadIdx.x;
         start < static_cast<unsigned>(geometry.starts); start += gridDim.x * blockDim.x) {
      if (geometry.last_step < few_strided_steps) {
        map_steps<few_strided_steps, Out>(source, geometry, static_cast<int>(start));
      } else {
        map_steps<strided_steps<Out, Source>, Out>(source, geometry, static_cast<int>(start));
      }
    }
    return;
  }
  await_previous_launch();
  ASSAY_NO_UNROLL
  for (Index position = Index{blockIdx.x} * block_threads() + thread_index();
       position < geometry.starts; position += Index{gridDim.x} * block_threads()) {
    map_element<Out>(source, located(typename Source::Place{}, source.operands, extents, 0,
                                     extents.rank, position));
  }
}

}  // namespace assay::detail
