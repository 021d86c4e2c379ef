// The weights and the saved statistics of a row-wise operation, whose one axis has been checked.
#pragma once

#include "iteration.hpp"

namespace assay::detail {

Status check_companions(const ReduceRequest& request, const Dims& shape);
void add_companion_strides(const ReduceRequest& request, const Dims& shape, int axis,
                           LoopAxis& loop);

}  // namespace assay::detail
