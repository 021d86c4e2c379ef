// Whether strided tensors share a byte. The general question is NP-hard, so a search that runs out
// of steps answers yes; slices of one array, interleaved or side by side, take only a few.
#pragma once

#include "assay/detail/planner.hpp"

namespace assay::detail {

bool may_overlap(const Tensor& a, const Tensor& b);
bool may_overlap_itself(const Tensor& tensor);
// Equal indices give equal addresses, once `input` is broadcast.
bool are_same_elements(const Tensor& input, const Tensor& output);

}  // namespace assay::detail
