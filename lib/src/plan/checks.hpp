// Whether a call's tensors are valid, alone and together.
#pragma once

#include <bitset>
#include <string>

#include "assay/detail/planner.hpp"

namespace assay::detail {

// Leaves the kernels room to step past the end of a tensor without overflow.
inline constexpr Index max_count = Index{1} << 62;

using AxisSet = std::bitset<max_rank>;

struct ByteSpan {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  [[nodiscard]] bool meets(const ByteSpan& other) const {
    return begin < other.end && other.begin < end;
  }
};

// These two need a tensor that has passed check_tensors.
Index count_of(const Dims& shape);
ByteSpan span_of(const Tensor& tensor);

std::string to_text(const Dims& dims);
std::string input_name(std::size_t index);
Status refuse(const Request& request, ErrorCode code, const std::string& cause);

// A tensor's rank, extents, size and pointer. The message is to follow its name.
Status check_tensor(const Tensor& tensor);
Status check_tensors(const Request& request);
// The shape that all inputs broadcast to.
Status common_shape(const Request& request, Dims& shape);
Status check_broadcasts_to(const Request& request, const Dims& shape);
// `given` must be `shape` with the reduced axes dropped, or with an extent of 1 for each.
Status check_reduced_shape(const Request& request, const std::string& name, const Dims& given,
                           const Dims& shape, const AxisSet& reduced);
Status check_overlaps(const Request& request, bool allow_in_place);

}  // namespace assay::detail
