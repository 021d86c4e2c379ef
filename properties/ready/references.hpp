// The references of the ready signatures, and what they share.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "assay/arrays.hpp"

namespace assay::properties::ready {

using Index = std::int64_t;
using Row = std::vector<Number>;

inline std::optional<Array> optional(const Arrays& arrays, std::string_view name) {
  return arrays.has(name) ? std::optional(arrays[name]) : std::nullopt;
}

template <class Element>
Row row_of(Index count, Element element) {
  Row row;
  row.reserve(count);
  for (Index each = 0; each < count; ++each) row.push_back(element(each));
  return row;
}

// softmax.cpp
void softmax(const Arrays& a);
void cross_entropy(const Arrays& a);
void attention(const Arrays& a);

// norms.cpp
void layer_norm(const Arrays& a);
void rms_norm(const Arrays& a);
void layer_norm_backward(const Arrays& a);
void rms_norm_backward(const Arrays& a);

// pointwise.cpp
void swiglu(const Arrays& a);
void geglu(const Arrays& a);
void geglu_tanh(const Arrays& a);
void rotary(const Arrays& a);
void rotary_interleaved(const Arrays& a);
void adamw(const Arrays& a);
void quantise(const Arrays& a);

// sums.cpp
void matmul(const Arrays& a);
void cumsum(const Arrays& a);
void segment_sum(const Arrays& a);

// indexing.cpp
void gather(const Arrays& a);
void scatter_add(const Arrays& a);
void top_k(const Arrays& a);

}  // namespace assay::properties::ready
