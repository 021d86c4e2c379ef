// Loads and stores of elements and packs, at any alignment and never outside an operand's span.
#pragma once

#include "assay/kernels/common/hardware.cuh"
#include "assay/kernels/common/pack.cuh"

namespace assay::detail {

// Never __ldg: a read-only load is outside the memory model, so nvcc may move it above
// await_previous_launch().
template <class T>
ASSAY_DEVICE T load(const T* address) {
  return *address;
}

template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> load_aligned(const T* address) {
  if constexpr (Width == 1) {
    return {load(address)};
  } else {
    using Vector = typename Pack<T, Width>::Vector;
    const Vector vector = load(reinterpret_cast<const Vector*>(address));
    return Pack<T, Width>::from_vector(vector);
  }
}

// To global memory.
template <class T, int Width>
ASSAY_DEVICE void store_aligned(T* address, const Pack<T, Width>& pack) {
  if constexpr (Width == 1) {
    *address = pack.element;
  } else if constexpr (Pack<T, Width>::bytes == sizeof(uint4)) {
    store_to_global(reinterpret_cast<uint4*>(address), pack.vector());
  } else {
    *reinterpret_cast<typename Pack<T, Width>::Vector*>(address) = pack.vector();
  }
}

template <class T, int Width>
ASSAY_DEVICE void store_some(T* address, const Pack<T, Width>& pack, SomeValid valid) {
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) {
    if (valid(index)) address[index] = pack[index];
  }
}

template <class T>
ASSAY_DEVICE T* moved_by_bytes(T* address, int steps, int bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(address) +
                              wide_multiply_add(steps, bytes, 0));
}

// A step past the end repeats the last, which keeps branches from between the loads.
template <class T, int Steps>
ASSAY_DEVICE void load_steps(Array<T, Steps>& held, const T* first, int step_bytes, int count) {
  ASSAY_UNROLL
  for (int step = 0; step < Steps; ++step)
    held[step] = load(moved_by_bytes(first, step == 0 ? 0 : smaller(step, count - 1), step_bytes));
}

// Stores the valid values. With only the second loop, nvcc would work out each value behind a
// branch of its own.
template <class T, int Count, class AddressOf>
ASSAY_DEVICE void store_each(const Array<T, Count>& values, FirstValid valid,
                             AddressOf address_of) {
  if (valid(Count - 1)) {
    ASSAY_UNROLL
    for (int step = 0; step < Count; ++step) *address_of(step) = values[step];
    return;
  }
  ASSAY_UNROLL
  for (int step = 0; step < Count - 1; ++step) {
    if (!valid(step)) return;
    *address_of(step) = values[step];
  }
}

// How many elements `address` lies past a pack boundary.
template <int Width, class T>
ASSAY_DEVICE int misalignment(const T* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) / sizeof(T) % Width);
}

// The two aligned packs that an unaligned one straddles. Fetching and realigning are separate
// steps so that several fetches can be in flight before the first is needed.
template <class T, int Width>
struct Window {
  Pack<T, Width> low;
  Pack<T, Width> high;
  int skipped_bytes;

  [[nodiscard]] ASSAY_DEVICE Pack<T, Width> realigned() const {
    if constexpr (Width > 1) {
      if (skipped_bytes != 0) return shifted();
    }
    return low;
  }

 private:
  [[nodiscard]] ASSAY_DEVICE Pack<T, Width> shifted() const {
    if constexpr (Pack<T, Width>::bytes == 2) {
      return {{low.words[0] >> 8 | high.words[0] << 8}};
    } else {
      constexpr int count = Pack<T, Width>::word_count;
      std::uint32_t words[2 * count];
      ASSAY_UNROLL
      for (int word = 0; word < count; ++word) {
        words[word] = low.words[word];
        words[count + word] = high.words[word];
      }
      ASSAY_UNROLL
      for (int distance = count / 2; distance > 0; distance /= 2) {
        const bool moves = (skipped_bytes & (4 * distance)) != 0;
        ASSAY_UNROLL
        for (int word = 0; word < count + distance; ++word) {
          words[word] = moves ? words[word + distance] : words[word];
        }
      }
      Pack<T, Width> pack;
      ASSAY_UNROLL
      for (int word = 0; word < count; ++word) {
        pack.words[word] = sizeof(T) >= 4
                               ? words[word]
                               : __funnelshift_r(words[word], words[word + 1], 8 * skipped_bytes);
      }
      return pack;
    }
  }
};

// Whether the aligned packs under `count` elements from `address` on lie inside the operand's span.
template <int Width, class T>
ASSAY_DEVICE bool can_fetch_wide(const T* address, const Operand& operand, int count = Width) {
  constexpr std::uintptr_t bytes = Width * sizeof(T);
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  return Width == 1 || ((first & -bytes) >= operand.span_begin &&
                        ((first + count * sizeof(T) - 1) | (bytes - 1)) < operand.span_end);
}

// Free of branches, so that the loads of several windows are all in flight together.
template <int Width, class T>
ASSAY_DEVICE Window<T, Width> fetch_wide(const T* address) {
  Window<T, Width> window{};
  const int skipped = misalignment<Width>(address);
  window.low = load_aligned<Width>(address - skipped);
  if (skipped != 0) window.high = load_aligned<Width>(address - skipped + Width);
  window.skipped_bytes = skipped * static_cast<int>(sizeof(T));
  return window;
}

// Element by element, for a pack at the end of a span.
template <int Width, class T, class Valid>
ASSAY_DEVICE Pack<T, Width> load_some(const T* address, Valid valid) {
  Pack<T, Width> pack{};
  ASSAY_NO_UNROLL
  for (int index = Width - 1; index >= 0; --index) {
    pack.push_front(valid(index) ? load(address + index) : T{});
  }
  return pack;
}

// Unlike load_some, its loads are all in flight together.
template <int Width, class T, class Valid = AllValid>
ASSAY_DEVICE Pack<T, Width> gathered(const T* first, Index stride, Valid valid = {}) {
  Pack<T, Width> pack{};
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) {
    if (valid(index)) pack.set(index, load(first + index * stride));
  }
  return pack;
}

// The whole pack at `address`, at any alignment, of an operand whose ends are met often.
template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> load_unaligned(const T* address, const Operand& operand) {
  if (misalignment<Width>(address) == 0) return load_aligned<Width>(address);
  return can_fetch_wide<Width>(address, operand) ? fetch_wide<Width>(address).realigned()
                                                 : gathered<Width>(address, 1);
}

// Requests the pack at `address`. Elements that are not `valid` come back with any value.
template <int Width, class T, class Valid>
ASSAY_DEVICE Window<T, Width> fetch(const T* address, const Operand& operand, Valid valid) {
  if (!can_fetch_wide<Width>(address, operand)) return {load_some<Width>(address, valid), {}, 0};
  return fetch_wide<Width>(address);
}

}  // namespace assay::detail
