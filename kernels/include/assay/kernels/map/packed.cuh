// How the maps walk their output: in tiles of packs, and an element at a time at its edges.
#pragma once

#include "assay/kernels/common/hardware.cuh"
#include "assay/kernels/common/source.cuh"
#include "assay/kernels/functors/operations.cuh"
#include "assay/kernels/map/arguments.hpp"

namespace assay::detail {

template <class Out, class Source>
ASSAY_DEVICE void map_element(const Source& source, const typename Source::Place& place) {
  *source.template address<Out>(Source::output, place[Source::output]) =
      convert<Out>(source.value_at(place));
}

template <class Source, class Out>
inline constexpr bool maps_pairs = false;

template <class Operation, HalfFloat Half>
inline constexpr bool
    maps_pairs<BasicSource<OnElements<Operation>, std::index_sequence<0, 1>, Half, Half>, Half> =
        OneOf<Operation, operations::Add, operations::Sub, operations::Mul>;

// The same bits as float gives, which has digits enough that its own rounding never shows.
template <class Operation, class Half, int Width>
ASSAY_DEVICE Pack<Half, Width> in_pairs(OnElements<Operation> /*function*/, Pack<Half, Width> a,
                                        const Pack<Half, Width>& b) {
  constexpr std::uint32_t flipped = std::is_same_v<Operation, operations::Sub> ? 0x80008000U : 0;
  ASSAY_UNROLL
  for (int word = 0; word < Width / 2; ++word) {
    a.words[word] = pair_arithmetic<Half, std::is_same_v<Operation, operations::Mul>>(
        a.words[word], b.words[word] ^ flipped);
  }
  return a;
}

template <class Out, int Width, class Source, class Valid = AllValid>
ASSAY_DEVICE Pack<Out, Width> results_of(const Source& source,
                                         const typename Source::template Windows<Width>& windows,
                                         Valid valid = {}) {
  if constexpr (has_pair_arithmetic && maps_pairs<Source, Out>) {
    return in_pairs(source.function, slot<0>(windows).realigned(), slot<1>(windows).realigned());
  } else {
    return to_pack<Out>(source.values(windows, valid));
  }
}

// The first block visits the positions of the head and the tail.
template <int Width, class Visit>
ASSAY_DEVICE void for_each_edge(const PackedRange& range, Visit visit) {
  if (blockIdx.x != 0) return;
  const Index packed = range.packs.extent * Width;
  const auto edges = static_cast<int>(range.count - packed);
  ASSAY_NO_UNROLL
  for (int edge = thread_index(); edge < edges; edge += block_threads()) {
    visit(edge < range.head ? edge : packed + edge);
  }
}

// For a flat output. The strides of flat inputs are not in `extents`.
template <class Out, class Source>
ASSAY_DEVICE void map_edges_of_rows(const Source& source, const PackedRange& range,
                                    const Extents& extents) {
  for_each_edge<Source::template width<Out>>(range, [&](Index position) {
    auto place =
        located(typename Source::Place{}, source.operands, extents, 0, extents.rank, position);
    source.for_each_input([&](int input, const auto* /*origin*/) {
      if (source.operands[input].flat) place[input] = position;
    });
    place[Source::output] = position;
    map_element<Out>(source, place);
  });
}

// Calls `map_packs(first)` with the first of each few packs that this thread takes.
template <class MapPacks>
ASSAY_DEVICE void for_each_tile(const PackedRange& range, MapPacks map_packs) {
  ASSAY_NO_UNROLL
  for (Index first = blockIdx.x * range.packs.tile + thread_index(); first < range.packs.extent;
       first += gridDim.x * range.packs.tile) {
    map_packs(first);
  }
}

template <int Width, class T>
ASSAY_DEVICE T* pack_address(const FlatPacks& packs, int pack) {
  return static_cast<T*>(packs.first) + Index{pack} * Width;
}

// `count` times `first`, and then `rest`.
template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> two_runs(const T& first, const T& rest, int count) {
  Pack<T, Width> pack = repeated<Width>(first);
  const Pack<T, Width> later = repeated<Width>(rest);
  const int bits = smaller(count, Width) * 8 * static_cast<int>(sizeof(T));
  ASSAY_UNROLL
  for (int word = 0; word < Pack<T, Width>::word_count; ++word) {
    const int own_bits = bits - 32 * word;
    const std::uint32_t others = high_bits_from(own_bits > 0 ? own_bits : 0);
    pack.words[word] = (pack.words[word] & ~others) | (later.words[word] & others);
  }
  return pack;
}

}  // namespace assay::detail
