// Adjacent elements that move as one load or store.
#pragma once

#include <algorithm>

#include "assay/kernels/common/numbers.cuh"

namespace assay::detail {

// Elements in a pack when these types move together. A user's struct moves alone.
template <class... T>
inline constexpr int pack_width = (Packable<T> && ...)
                                      ? widest_load_bytes /
                                            static_cast<int>(std::max({sizeof(T)...}))
                                      : 1;

template <std::size_t Bytes>
using Word = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

// Held as 32-bit words, so that narrow elements do not take a register each while they wait.
template <class T, int Width>
struct Pack {
  static constexpr int bytes = Width * static_cast<int>(sizeof(T));
  static constexpr int word_count = words_for(bytes);
  using Vector = std::conditional_t<bytes == 16, uint4,
                                    std::conditional_t<bytes == 8, uint2, Word<Width * sizeof(T)>>>;

  std::uint32_t words[word_count];

  ASSAY_DEVICE static Pack from_vector(const Vector& vector) {
    if constexpr (bytes == 16) {
      return {{vector.x, vector.y, vector.z, vector.w}};
    } else if constexpr (bytes == 8) {
      return {{vector.x, vector.y}};
    } else {
      return {{vector}};
    }
  }

  [[nodiscard]] ASSAY_DEVICE Vector vector() const {
    if constexpr (bytes == 16) {
      return {words[0], words[1], words[2], words[3]};
    } else if constexpr (bytes == 8) {
      return {words[0], words[1]};
    } else {
      return static_cast<Vector>(words[0]);
    }
  }

  ASSAY_DEVICE T operator[](int index) const {
    if constexpr (sizeof(T) == 8) {
      const std::uint64_t high = words[2 * index + 1];
      return reinterpret_bits<T>(high << 32 | words[2 * index]);
    } else {
      constexpr int per_word = 4 / sizeof(T);
      const auto bits = static_cast<Word<sizeof(T)>>(words[index / per_word] >>
                                                     (index % per_word * 8 * sizeof(T)));
      if constexpr (std::is_same_v<T, bool>) {
        return bits != 0;
      } else {
        return reinterpret_bits<T>(bits);
      }
    }
  }

  // The element must still be zero.
  ASSAY_DEVICE void set(int index, T value) {
    const auto bits = reinterpret_bits<Word<sizeof(T)>>(value);
    if constexpr (sizeof(T) == 8) {
      words[2 * index] = static_cast<std::uint32_t>(bits);
      words[2 * index + 1] = static_cast<std::uint32_t>(bits >> 32);
    } else {
      constexpr int per_word = 4 / sizeof(T);
      words[index / per_word] |= std::uint32_t{bits} << (index % per_word * 8 * sizeof(T));
    }
  }

  ASSAY_DEVICE void replace(int index, T value) {
    if constexpr (sizeof(T) < 4) {
      constexpr int per_word = 4 / sizeof(T);
      constexpr std::uint32_t mask = (1U << 8 * sizeof(T)) - 1;
      words[index / per_word] &= ~(mask << (index % per_word * 8 * sizeof(T)));
    } else if constexpr (sizeof(T) == 4) {
      words[index] = 0;
    }
    set(index, value);
  }

  // Drops the last element and puts `value` first. A loop of these needs no run-time index, which
  // would move the pack from registers to local memory.
  ASSAY_DEVICE void push_front(T value) {
    constexpr int moved_words = sizeof(T) / 4;
    ASSAY_UNROLL
    for (int word = word_count - 1; word >= 0; --word) {
      if constexpr (moved_words > 0) {
        words[word] = word >= moved_words ? words[word - moved_words] : 0;
      } else {
        words[word] = __funnelshift_l(word > 0 ? words[word - 1] : 0, words[word], 8 * sizeof(T));
      }
    }
    set(0, value);
  }
};

template <class T>
struct Pack<T, 1> {
  static constexpr int bytes = sizeof(T);

  T element;

  ASSAY_DEVICE T operator[](int /*index*/) const { return element; }
  ASSAY_DEVICE void set(int /*index*/, const T& value) { element = value; }
  ASSAY_DEVICE void replace(int /*index*/, const T& value) { element = value; }
  ASSAY_DEVICE void push_front(const T& value) { element = value; }
};

template <int Width, class T>
ASSAY_DEVICE Pack<T, Width> repeated(const T& element) {
  Pack<T, Width> pack{};
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) pack.set(index, element);
  return pack;
}

template <class T, class Value, int Width>
ASSAY_DEVICE Pack<T, Width> to_pack(const Array<Value, Width>& values) {
  Pack<T, Width> pack{};
  if constexpr (HalfFloat<T> && std::is_same_v<Value, float> && Width > 1) {
    ASSAY_UNROLL
    for (int word = 0; word < Width / 2; ++word) {
      const float low = values[2 * word];
      const float high = values[2 * word + 1];
      if constexpr (std::is_same_v<T, __half>) {
        pack.words[word] = reinterpret_bits<std::uint32_t>(__floats2half2_rn(low, high));
      } else {
        pack.words[word] = reinterpret_bits<std::uint32_t>(__floats2bfloat162_rn(low, high));
      }
    }
  } else if constexpr (Fp8<T> && Number<Value> && Width > 1) {
    ASSAY_UNROLL
    for (int pair = 0; pair < Width / 2; ++pair) {
      const std::uint32_t codes = encode_fp8_pair<T>(narrowed_for_fp8(values[2 * pair]),
                                                     narrowed_for_fp8(values[2 * pair + 1]));
      pack.words[pair / 2] |= codes << pair % 2 * 16;
    }
  } else if constexpr (Fp8<Value> && Number<T> && Width > 1) {
    Array<float, Width> floats;
    ASSAY_UNROLL
    for (int first = 0; first < Width; first += 2) {
      const auto pair = decode_fp8_pair<Value>(
          reinterpret_bits<std::uint16_t>(Array<Value, 2>{{values[first], values[first + 1]}}));
      floats[first] = pair[0];
      floats[first + 1] = pair[1];
    }
    pack = to_pack<T>(floats);
  } else {
    ASSAY_UNROLL
    for (int index = 0; index < Width; ++index) pack.set(index, convert<T>(values[index]));
  }
  return pack;
}

template <class T, int Width>
ASSAY_DEVICE Array<Computed<T>, Width> widened(const Pack<T, Width>& pack) {
  Array<Computed<T>, Width> values;
  ASSAY_UNROLL
  for (int index = 0; index < Width; ++index) values[index] = widen(pack[index]);
  return values;
}

// Which elements of a pack exist: all of them, known at compile time, or a run [first, end).
struct AllValid {
  ASSAY_DEVICE bool operator()(int /*index*/) const { return true; }
};

// At least one.
struct FirstValid {
  int count;

  ASSAY_DEVICE bool operator()(int index) const { return index == 0 || index < count; }
};

struct SomeValid {
  int first;
  int end;

  ASSAY_DEVICE bool operator()(int index) const { return index >= first && index < end; }
};

}  // namespace assay::detail
