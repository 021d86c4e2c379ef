// Tries a signature's reference on made-up cases, to see whether a part gives what the whole does.
#pragma once

#include "properties/case/window.hpp"
#include "properties/judge/evaluation.hpp"

namespace assay::properties {

inline constexpr Index most_work_of_a_window = Index{1} << 19;

class Probes {
 public:
  // The arguments must outlive this. A probe has the case's scalars, and data of its own.
  Probes(const Claim& claim, const PrecisionWords& words, const Case& test)
      : claim_(claim), words_(words), test_(test) {}

  // The other dimensions have these `extents`.
  [[nodiscard]] bool is_separable(const Shape& extents, std::size_t dimension, Index unit,
                                  Index units) const;
  // To `extents[table]` rows.
  [[nodiscard]] bool can_be_thinned(const Shape& extents, std::size_t table,
                                    Index least_rows) const;

 private:
  [[nodiscard]] bool parts_agree(const Case& probe, const std::vector<fixtures::Pattern>& inputs,
                                 const std::vector<Window>& parts) const;

  const Claim& claim_;
  const PrecisionWords& words_;
  const Case& test_;
};

bool is_same(const reference::Interval& a, const reference::Interval& b);

// The reference's view of a window. `got` holds the window's elements.
Evaluated evaluate_within(const Claim& claim, const PrecisionWords& words, const Case& test,
                          const std::vector<fixtures::Pattern>& inputs, const Window& window,
                          const OperandBits& got);
// With zeros for the outputs.
Evaluated evaluate_within(const Claim& claim, const PrecisionWords& words, const Case& test,
                          const std::vector<fixtures::Pattern>& inputs, const Window& window);

}  // namespace assay::properties
