// Only compiled, for every architecture: each kernel must build for every kind of element, with the
// portable twin of each hardware path.
#include <cuda_fp8.h>

#include <array>

#include "assay/kernels/functors/log_softmax.cuh"
#include "assay/kernels/functors/norms.cuh"
#include "assay/kernels/map/dense.cuh"
#include "assay/kernels/map/gathered.cuh"
#include "assay/kernels/map/lines.cuh"
#include "assay/kernels/map/ragged.cuh"
#include "assay/kernels/map/squares.cuh"
#include "assay/kernels/map/strided.cuh"
#include "assay/kernels/map/tiled.cuh"
#include "assay/kernels/map/turned.cuh"
#include "assay/kernels/reduce/elements.cuh"
#include "assay/kernels/reduce/held.cuh"
#include "assay/kernels/reduce/packed_columns.cuh"
#include "assay/kernels/reduce/short_rows.cuh"
#include "assay/kernels/reduce/spread.cuh"
#include "assay/kernels/reduce/staged_columns.cuh"
#include "assay/kernels/rowwise/columns.cuh"
#include "assay/kernels/rowwise/held.cuh"
#include "assay/kernels/rowwise/long_rows.cuh"
#include "assay/kernels/rowwise/own_rows.cuh"
#include "assay/kernels/rowwise/packs.cuh"
#include "assay/kernels/rowwise/short_rows.cuh"
#include "assay/kernels/rowwise/spread.cuh"
#include "assay/kernels/rowwise/staged.cuh"
#include "assay/kernels/rowwise/strips.cuh"
#include "assay/kernels/scan/spread.cuh"
#include "assay/kernels/scan/tiles.cuh"

namespace assay::detail {

struct Colour {
  std::uint8_t red, green, blue;
};

template <class... T>
const std::array<const void*, sizeof...(T)> dense_copies{
    reinterpret_cast<const void*>(map_dense<T, Source<Widen, T>, false>)...};

using Halves =
    Source<OnElements<operations::FmaForHalves>, __nv_bfloat16, __nv_bfloat16, __nv_bfloat16>;

template <class T>
using Plain = Source<Widen, T>;

template <auto... Kernel>
const std::array<const void*, sizeof...(Kernel)> kernels{reinterpret_cast<const void*>(Kernel)...};

extern const void* const instantiated[];
const void* const instantiated[] = {
    &dense_copies<__half, __nv_bfloat16, float, double, std::int8_t, std::uint8_t, std::int32_t,
                  std::int64_t, bool, Colour>,
    &kernels<map_dense<__nv_bfloat16, Plain<double>, false>,
             map_dense<__half, Plain<double>, false>,
             map_dense<__nv_fp8_e5m2, Plain<double>, false>,
             map_dense<float, Plain<__nv_fp8_e4m3>, false>, map_dense<__nv_bfloat16, Halves, true>,
             map_strided<Colour, Plain<Colour>>, map_ragged<__nv_bfloat16, Halves>,
             map_gathered<__nv_bfloat16, Halves>,
             map_tiled<double, Source<OnElements<operations::Add>, double, double>>,
             map_squares<__half, Source<OnElements<operations::Add>, __half, __half>, 8>,
             map_turned<__nv_bfloat16, Halves, many_turned_steps>,
             map_lines<__nv_bfloat16, Plain<std::int8_t>>>,
    &kernels<reduce_rows<reducers::Max<__half>, Plain<__half>>,
             reduce_rows<reducers::ArgMin<__half>, Plain<__half>>,
             reduce_rows<reducers::ArgMax<__nv_bfloat16>, Plain<__nv_bfloat16>>,
             reduce_columns<reducers::Sum<double>, Plain<double>>,
             reduce_packed_columns<reducers::Mean<__half>, Plain<__half>>,
             reduce_held<reducers::Var<__nv_bfloat16>, __nv_bfloat16, 8, 3>,
             reduce_held<reducers::Max<double>, double, 1, 16>,
             reduce_spread<reducers::Var<__nv_bfloat16>, Plain<__nv_bfloat16>>,
             reduce_short_rows<reducers::Any<bool>, Plain<bool>, false>,
             reduce_short_rows<reducers::ArgMin<__half>, Plain<__half>, true>,
             reduce_staged_columns<reducers::Sum<__nv_bfloat16>, Plain<__nv_bfloat16>>,
             reduce_elements<reducers::Norm2<float>, Plain<float>, ElementsForm::pack>,
             reduce_elements<reducers::Min<std::int8_t>, Plain<std::int8_t>, ElementsForm::usual>,
             seed_atomics<reducers::Min<std::int64_t>, Compiled::by_user>,
             finish_partials<reducers::Var<float>, Compiled::by_user>>,
    &kernels<
        rowwise_strided<Softmax<double>, false>, rowwise_strided<Softmax<__half>, true>,
        rowwise_columns<Softmax<float>, 4>, rowwise_long<Softmax<__nv_bfloat16>, LongRow::staged>,
        rowwise_long<Softmax<__half>, LongRow::partly_held>,
        rowwise_long<LogSoftmax<double>, LongRow::partly_reread>,
        rowwise_packs<LayerNorm<__half>, 8, 2, true>, rowwise_packs<RmsNorm<double>, 2, 3, false>,
        rowwise_packs<LogSoftmax<float>, 1, 7, false>, rowwise_own<Softmax<float>, true>,
        rowwise_spread<Softmax<float>, 8>, rowwise_short<Softmax<__half>, true, false>,
        rowwise_short<LogSoftmax<float>, false, true>, rowwise_strips<Softmax<__nv_bfloat16>>,
        rowwise_staged<LayerNorm<__half>>, rowwise_held<RmsNorm<__nv_bfloat16>>>,
    &kernels<vacate_slots<>, scan_tiles<__half, ChunkDown<__half, 8>>,
             scan_tiles<bool, ChunkAlong<bool>>, scan_spread<std::int8_t, 2>>};

}  // namespace assay::detail
