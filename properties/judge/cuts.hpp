// Cuts a large case of a signature into windows that its reference can judge one at a time. A
// dimension is cut only if the reference, tried on a small case, gives the same for the parts as
// for the whole. A table that is too large for the reference is thinned, on the same terms, to the
// rows that a window's indices name.
#pragma once

#include "properties/judge/probes.hpp"

namespace assay::properties {

class Cuts {
 public:
  // The arguments must outlive this.
  Cuts(const Claim& claim, const PrecisionWords& words, const Case& test,
       const std::vector<fixtures::Pattern>& inputs);

  // False if the smallest window is still too large for the reference.
  [[nodiscard]] bool are_usable() const;
  [[nodiscard]] Window window_around(std::size_t operand, Index element) const;
  [[nodiscard]] bool can_judge(const Window& window, std::size_t output) const;

  // Before a kernel is blamed, these try the reference again on as long a case as it can take:
  // with the probes' data, and with the case's own around the element at `place` in the window.
  [[nodiscard]] bool hold_at_length() const;
  [[nodiscard]] bool hold_around(const Window& window, std::size_t output, Index place,
                                 const reference::Interval& allowed) const;

 private:
  bool thin_a_table();
  void cut();
  [[nodiscard]] Index affordable_length(std::size_t dimension) const;

  const Claim& claim_;
  const PrecisionWords& words_;
  const Case& test_;
  const std::vector<fixtures::Pattern>& inputs_;
  const Probes probes_;
  std::optional<std::size_t> table_;
  Shape units_;    // 0 for a dimension that is not cut
  Shape extents_;  // of a window
};

}  // namespace assay::properties
