// Moving a contiguous range from global to shared memory in aligned packs.
#pragma once

#include "assay/kernels/common/hardware.cuh"
#include "assay/kernels/common/memory.cuh"

namespace assay::detail {

template <class T, int Width>
ASSAY_DEVICE void store_to_shared(T* address, const Pack<T, Width>& pack) {
  if constexpr (Pack<T, Width>::bytes == widest_load_bytes) {
    store_vector_to_shared(address, pack.vector());
  } else {
    *reinterpret_cast<typename Pack<T, Width>::Vector*>(address) = pack.vector();
  }
}

// Starts to copy an aligned pack, or only its valid elements if it crosses an end of the span.
template <class T>
ASSAY_DEVICE void start_copying_pack(T* to, const T* from, const Operand& operand,
                                     SomeValid valid) {
  if (can_fetch_wide<pack_width<T>>(from, operand)) {
    start_copy_to_shared(to, from);
  } else {
    store_to_shared(to, load_some<pack_width<T>>(from, valid));
  }
}

// How many elements `address` lies past the start of a line.
template <class T>
ASSAY_DEVICE int place_in_line(const T* address) {
  return misalignment<line_bytes / sizeof(T)>(address);
}

// `lanes` threads, a warp or more, start to copy `count` elements, with the rest of their packs if
// `wide`. `to` lies as far past the start of a line as `first` does.
template <class T>
ASSAY_DEVICE void start_staging(T* to, const T* first, int count, const Operand& operand, bool wide,
                                int lane, int lanes) {
  constexpr int width = pack_width<T>;
  int at = lane * width - place_in_line(first);
  if (at <= -width) at += lanes * width;
  if (wide) {
    ASSAY_NO_UNROLL
    for (; at < count; at += lanes * width) start_copy_to_shared(to + at, first + at);
    return;
  }
  ASSAY_NO_UNROLL
  for (; at < count; at += lanes * width) {
    store_to_shared(to + at, fetch<width>(first + at, operand, SomeValid{-at, count - at}).low);
  }
}

// The block starts to copy `count` elements to dynamic shared memory. Returns where the first goes.
template <class T>
ASSAY_DEVICE T* start_staging_range(const T* first, int count, const Operand& operand) {
  T* const staged = reinterpret_cast<T*>(dynamic_shared_memory()) + place_in_line(first);
  start_staging(staged, first, count, operand, can_fetch_wide<pack_width<T>>(first, operand, count),
                thread_index(), block_threads());
  return staged;
}

// Asks for the range that a later block will read, so that memory stays busy while this one waits
// or computes.
template <class T>
ASSAY_DEVICE void read_ahead(const T* first, int count, const Operand& operand) {
  if (operand.read_ahead_bytes == 0 || thread_index() != 0) return;
  const std::uintptr_t begin =
      reinterpret_cast<std::uintptr_t>(first - place_in_line(first)) + operand.read_ahead_bytes;
  const int bytes = count * static_cast<int>(sizeof(T)) & -widest_load_bytes;
  if (bytes > 0 && begin + bytes <= operand.span_end) prefetch_range(begin, bytes);
}

// The caller synchronises.
template <class T>
ASSAY_DEVICE T* stage_range(const T* first, int count, const Operand& operand) {
  T* const staged = start_staging_range(first, count, operand);
  await_copies();
  return staged;
}

// The block writes `count` elements in packs, so that each warp fills whole sectors.
// `staged_at(at)` is where a pack's first element lies in shared memory, on a pack boundary.
template <int Batch = 1, class T, class StagedAt>
ASSAY_DEVICE void write_staged_range(T* out, int count, StagedAt staged_at) {
  constexpr int width = pack_width<T>;
  const int step = block_threads() * width;
  int at = thread_index() * width - misalignment<sector_bytes / sizeof(T)>(out);
  if constexpr (Batch > 1) {
    // Long ranges only: it takes more registers, and a second copy of the edge.
    if (at < 0 && at > -width)
      store_some(out + at, load_aligned<width>(staged_at(at)), SomeValid{-at, count - at});
    if (at < 0) at += step;
    ASSAY_NO_UNROLL
    for (; at + (Batch - 1) * step + width <= count; at += Batch * step) {
      Array<Pack<T, width>, Batch> packs;
      ASSAY_UNROLL
      for (int each = 0; each < Batch; ++each)
        packs[each] = load_aligned<width>(staged_at(at + each * step));
      ASSAY_UNROLL
      for (int each = 0; each < Batch; ++each) store_aligned(out + at + each * step, packs[each]);
    }
  }
  ASSAY_NO_UNROLL
  for (; at < count; at += step) {
    if (at <= -width) continue;
    const Pack<T, width> pack = load_aligned<width>(staged_at(at));
    if (at >= 0 && at + width <= count) {
      store_aligned(out + at, pack);
    } else {
      store_some(out + at, pack, SomeValid{-at, count - at});
    }
  }
}

// The same for results in one piece, which lie as far past a pack boundary as `out` does. The block
// comes from meet_for_bulk_store().
template <class T>
ASSAY_DEVICE void write_long_range(T* out, const T* staged, int count) {
  if (!has_bulk_stores)
    return write_staged_range<4>(out, count, [&](int at) { return staged + at; });
  constexpr int width = pack_width<T>;
  const int head = smaller((width - misalignment<width>(out)) % width, count);
  const int body = (count - head) & -width;
  const int edge = thread_index() + (thread_index() < head ? 0 : body);
  if (edge < count) out[edge] = staged[edge];
  if (thread_index() == 0 && body > 0)
    store_in_bulk(out + head, staged + head, body * int{sizeof(T)});
}

// A row is elements [begin, end) of shared memory, and is a pack long or more.
struct StagedRow {
  int begin;
  int end;

  // The first lanes of a group visit the packs that hold only the row's head or its tail.
  template <int Width, class Visit>
  ASSAY_DEVICE void for_each_edge(int lane, int lanes, Visit visit) const {
    ASSAY_NO_UNROLL
    for (int edge = lane; edge < 2; edge += lanes) {
      const int boundary = edge == 0 ? begin : end;
      const int at = boundary & -Width;
      if (at != boundary) visit(at, SomeValid{begin - at, end - at});
    }
  }
};

}  // namespace assay::detail
