// Cuts a large case of a signature into windows that its reference can judge one at a time. A
// dimension is cut only if the reference, tried on a small case, gives the same for the parts as
// for the whole.
#pragma once

#include "properties/case/window.hpp"
#include "properties/judge/evaluation.hpp"

namespace assay::properties {

class Cuts {
 public:
  // The arguments must outlive this.
  Cuts(const Claim& claim, const PrecisionWords& words, const Case& test);

  // False if the smallest window is still too large for the reference.
  [[nodiscard]] bool are_usable() const;
  [[nodiscard]] Window window_around(std::size_t operand, Index element) const;
  // Tries the reference again on as long a case as it can take, before a kernel is blamed.
  [[nodiscard]] bool hold_at_length() const;

 private:
  [[nodiscard]] bool is_separable(std::size_t dimension, Index unit, Index units) const;

  const Claim& claim_;
  const PrecisionWords& words_;
  const Case& test_;
  Shape units_;    // 0 for a dimension that is not cut
  Shape extents_;  // of a window
};

// The reference's view of a window. `got` holds the window's elements.
Evaluated evaluate_within(const Claim& claim, const PrecisionWords& words, const Case& test,
                          const std::vector<fixtures::Pattern>& inputs, const Window& window,
                          const OperandBits& got);

}  // namespace assay::properties
