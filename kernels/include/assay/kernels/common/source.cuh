// A function together with its operands: what a map stores and a reduction folds.
#pragma once

#include <utility>

#include "assay/kernels/common/indexing.cuh"
#include "assay/kernels/common/memory.cuh"

namespace assay::detail {

template <std::size_t Position, class T>
struct Slot {
  T item;
};

template <std::size_t Position, class T>
ASSAY_DEVICE const T& slot(const Slot<Position, T>& holder) {
  return holder.item;
}

template <std::size_t Position, class T>
ASSAY_DEVICE T& slot(Slot<Position, T>& holder) {
  return holder.item;
}

template <class Function, class Positions, class... In>
struct BasicSource;

template <class Function, std::size_t... Position, class... In>
struct BasicSource<Function, std::index_sequence<Position...>, In...> {
  static constexpr int input_count = sizeof...(In);
  static constexpr int output = input_count;  // its place in `operands`

  // The function may be given stray bits, if its result is dropped.
  static constexpr bool takes_any_element = requires { Function::takes_any_element; };
  static constexpr int input_words = (0 + ... + words_for(sizeof(In)));
  template <class... Also>
  static constexpr int width = pack_width<In..., Also...>;

  using Value = decltype(std::declval<const Function&>()(std::declval<In>()...));
  using Place = Offsets<input_count + 1>;
  using NarrowPlace = Array<int, input_count + 1>;

  template <int Width>
  struct Windows : Slot<Position, Window<In, Width>>... {};

  template <int Count>
  struct Elements : Slot<Position, Array<In, Count>>... {};

  Function function;
  Operand operands[input_count + 1];

  template <class T>
  [[nodiscard]] ASSAY_DEVICE T* address(int operand, Index offset) const {
    return static_cast<T*>(operands[operand].origin) + offset;
  }

  // The same offset in every operand.
  ASSAY_DEVICE static Place flat_place(Index offset) {
    return {{(static_cast<void>(Position), offset)..., offset}};
  }

  // Calls `visit(position, address)` with each input's typed origin.
  template <class Visit>
  ASSAY_DEVICE void for_each_input([[maybe_unused]] Visit visit) const {
    (visit(int{Position}, address<const In>(Position, 0)), ...);
  }

  // Calls `visit(position, address, elements)` for each input.
  template <int Count, class Visit>
  ASSAY_DEVICE void for_each_slot([[maybe_unused]] Elements<Count>& elements,
                                  [[maybe_unused]] Visit visit) const {
    (visit(int{Position}, address<const In>(Position, 0), slot<Position>(elements)), ...);
  }

  template <int Count>
  [[nodiscard]] ASSAY_DEVICE Value value_of([[maybe_unused]] const Elements<Count>& elements,
                                            [[maybe_unused]] int index) const {
    return function(slot<Position>(elements)[index]...);
  }

  // Calls `visit(position, window)` for each input.
  template <int Width, class Visit>
  ASSAY_DEVICE static void for_each_window([[maybe_unused]] Windows<Width>& windows,
                                           [[maybe_unused]] Visit visit) {
    (visit(int{Position}, slot<Position>(windows)), ...);
  }

  // The windows that `request(position, origin)` returns.
  template <int Width, class Request>
  [[nodiscard]] ASSAY_DEVICE Windows<Width> request_each([[maybe_unused]] Request request) const {
    return {{request(int{Position}, address<const In>(Position, 0))}...};
  }

  [[nodiscard]] ASSAY_DEVICE Value value_at([[maybe_unused]] const Place& place) const {
    return function(load(address<const In>(Position, place[Position]))...);
  }

  // A user's function never sees an element that is not valid: it might use it as an index.
  template <int Width, class Valid = AllValid>
  [[nodiscard]] ASSAY_DEVICE Array<Value, Width> values(
      [[maybe_unused]] const Windows<Width>& windows, Valid valid = {}) const {
    return values_of<Width>(valid, slot<Position>(windows).realigned()...);
  }

 private:
  template <int Width, class Valid>
  [[nodiscard]] ASSAY_DEVICE Array<Value, Width> values_of(Valid valid,
                                                           const Pack<In, Width>&... packs) const {
    Array<Value, Width> results;
    ASSAY_UNROLL
    for (int index = 0; index < Width; ++index) {
      results[index] = takes_any_element || valid(index) ? function(packs[index]...) : Value{};
    }
    return results;
  }
};

template <class Function, class... In>
using Source = BasicSource<Function, std::index_sequence_for<In...>, In...>;

template <int Width, class T>
ASSAY_DEVICE Window<T, Width> aligned_window(const Pack<T, Width>& pack) {
  return {pack, {}, 0};
}

}  // namespace assay::detail
