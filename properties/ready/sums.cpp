#include "properties/ready/references.hpp"

namespace assay::properties::ready {

void matmul(const Arrays& a) {
  const Array left = a["a"];
  const Array right = a["b"];
  const Array product = a["c"];
  const auto bias = optional(a, "bias");
  for (Index m = 0; m < left.count(1); ++m) {
    for (Index n = 0; n < right.extent(-1); ++n) {
      product(m, n) = sum_of(left.extent(-1), [&](Index k) { return left(m, k) * right(k, n); });
      if (bias) product(m, n) += (*bias)(n);
    }
  }
}

void cumsum(const Arrays& a) {
  const Array x = a["x"];
  const Array y = a["y"];
  for (Index m = 0; m < x.count(1); ++m) {
    Number total;
    for (Index n = 0; n < x.extent(-1); ++n) y(m, n) = total += x(m, n);
  }
}

void segment_sum(const Arrays& a) {
  const Array x = a["x"];
  const Array y = a["y"];
  const Array offsets = a["offsets"];
  for (Index s = 0; s < y.count(1); ++s) {
    const Index first = offsets(s).index();
    const Index length = offsets(s + 1).index() - first;
    for (Index d = 0; d < y.extent(-1); ++d)
      y(s, d) = sum_of(length, [&](Index n) { return x(first + n, d); });
  }
}

}  // namespace assay::properties::ready
