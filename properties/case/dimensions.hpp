// Finding extents that keep to a signature's constraints.
#pragma once

#include "properties/case/case.hpp"

namespace assay::properties {

// Of the constraints that can be decided once `dimension` joins the `known` ones, a bit for each.
class ExtentSearch {
 public:
  ExtentSearch(const reference::Signature& signature, Shape extents, unsigned known,
               std::size_t dimension);

  // The positive numbers in those constraints, such as a limit or a divisor.
  [[nodiscard]] const Shape& mentioned() const { return mentioned_; }
  // The nearest extent from `least` to `most` that keeps to them, if a short search finds one.
  [[nodiscard]] std::optional<Index> nearest(Index target, Index least, Index most = INT32_MAX);

 private:
  [[nodiscard]] bool allows(Index extent);

  std::vector<const reference::Formula*> constraints_;
  Shape extents_;
  std::size_t dimension_;
  Shape mentioned_;
};

// The extents of the case with one of them at or near `target`, and another lowered if it has to
// be.
std::optional<Shape> with_smaller_dimension(const Case& test, std::size_t dimension, Index target);

}  // namespace assay::properties
