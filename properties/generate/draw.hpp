// Choices from RapidCheck's random source.
#pragma once

#include <rapidcheck/Random.h>

#include <initializer_list>

#include "properties/case/case.hpp"

namespace assay::properties {

// Uniform whatever RapidCheck's size is: its own inRange all but never reaches the top of a range.
class Draw {
 public:
  explicit Draw(const rc::Random& random) : random_(random) {}

  Index below(Index limit) {
    return static_cast<Index>(random_.next() % static_cast<std::uint64_t>(limit));
  }
  Index between(Index least, Index most) { return least + below(most - least + 1); }
  bool percent(int chance) { return below(100) < chance; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<Index>(choices.size()))];
  }
  template <class T>
  const T& one_of(const std::vector<T>& choices) {
    return choices[below(static_cast<Index>(choices.size()))];
  }

  // The place of a weight, chosen in proportion to it.
  int weighted(std::initializer_list<int> weights) {
    int total = 0;
    for (const int weight : weights) total += weight;
    Index ticket = below(total);
    int place = 0;
    while ((ticket -= weights.begin()[place]) >= 0) ++place;
    return place;
  }

  // A small multiple of 2^k, or a neighbour of one: where packs, warps, blocks and tiles end.
  Index near_boundary(int least_power, int most_power) {
    const Index boundary = one_of<Index>({1, 1, 1, 2, 3}) << between(least_power, most_power);
    return std::max<Index>(boundary + one_of<Index>({-1, 0, 1, 1, between(-9, 9)}), 1);
  }

 private:
  rc::Random random_;
};

}  // namespace assay::properties
