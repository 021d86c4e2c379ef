// Only compiled, for every architecture: each kernel must build for every kind of element, with the
// read-only load where the type has one and the portable twin of each hardware path.
#include <array>

#include "assay/kernels/map/cyclic.cuh"
#include "assay/kernels/map/strided.cuh"
#include "assay/kernels/map/tiled.cuh"
#include "assay/kernels/reduce/short_rows.cuh"
#include "assay/kernels/reduce/staged_columns.cuh"
#include "assay/kernels/rowwise/columns.cuh"
#include "assay/kernels/rowwise/long_rows.cuh"
#include "assay/kernels/rowwise/short_rows.cuh"
#include "assay/kernels/rowwise/staged.cuh"

namespace assay::detail {

struct Colour {
  std::uint8_t red, green, blue;
};

template <class... T>
const std::array<const void*, sizeof...(T)> dense_copies{
    reinterpret_cast<const void*>(map_dense<T, Source<Widen, T>>)...};

using Halves =
    Source<OnElements<operations::FmaForHalves>, __nv_bfloat16, __nv_bfloat16, __nv_bfloat16>;

extern const void* const instantiated[];
const void* const instantiated[] = {
    &dense_copies<__half, __nv_bfloat16, float, double, std::int8_t, std::uint8_t, std::int32_t,
                  std::int64_t, bool, Colour>,
    reinterpret_cast<const void*>(map_strided<Colour, Source<Widen, Colour>>),
    reinterpret_cast<const void*>(map_cyclic<__nv_bfloat16, Halves>),
    reinterpret_cast<const void*>(map_tiled<__nv_bfloat16, Source<Widen, std::int64_t>>),
    reinterpret_cast<const void*>(map_dense<__nv_bfloat16, Source<Widen, double>>),
    reinterpret_cast<const void*>(map_dense<__half, Source<Widen, double>>),
    reinterpret_cast<const void*>(reduce_rows<reducers::Max<__half>, Source<Widen, __half>>),
    reinterpret_cast<const void*>(reduce_rows<reducers::ArgMin<__half>, Source<Widen, __half>>),
    reinterpret_cast<const void*>(
        reduce_rows<reducers::ArgMax<__nv_bfloat16>, Source<Widen, __nv_bfloat16>>),
    reinterpret_cast<const void*>(reduce_columns<reducers::Sum<double>, Source<Widen, double>>),
    reinterpret_cast<const void*>(reduce_short_rows<reducers::Any<bool>, Source<Widen, bool>>),
    reinterpret_cast<const void*>(
        reduce_staged_columns<reducers::ArgMax<__nv_bfloat16>, Source<Widen, __nv_bfloat16>>),
    reinterpret_cast<const void*>(seed_atomics<reducers::Min<std::int64_t>>),
    reinterpret_cast<const void*>(finish_partials<reducers::Var<float>>),
    reinterpret_cast<const void*>(softmax_rows<double>),
    reinterpret_cast<const void*>(softmax_columns<float, 4>),
    reinterpret_cast<const void*>(softmax_long_rows<__nv_bfloat16, true>),
    reinterpret_cast<const void*>(softmax_short_rows<__half>),
    reinterpret_cast<const void*>(softmax_staged<__half>)};

}  // namespace assay::detail
