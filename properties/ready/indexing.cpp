#include <algorithm>
#include <numeric>

#include "properties/ready/references.hpp"

namespace assay::properties::ready {

void gather(const Arrays& a) {
  const Array table = a["table"];
  const Array ids = a["ids"];
  const Array y = a["y"];
  for (Index n = 0; n < ids.count(); ++n) {
    const Index row = ids(n).index();
    for (Index d = 0; d < table.extent(-1); ++d) y(n, d) = table(row, d);
  }
}

void scatter_add(const Arrays& a) {
  const Array table = a["table"];
  const Array ids = a["ids"];
  const Array x = a["x"];
  for (Index n = 0; n < ids.count(); ++n) {
    const Index row = ids(n).index();
    for (Index d = 0; d < table.extent(-1); ++d) table(row, d) += x(n, d);
  }
}

// Largest first, and NaN before all. Equal values may come in any order, each index once.
void top_k(const Arrays& a) {
  const Array x = a["x"];
  const Array indices = a["indices"];
  const Array got = a.got("indices");
  const auto values = optional(a, "values");
  std::vector<Index> order(x.extent(-1));
  for (Index m = 0; m < x.count(1); ++m) {
    std::vector<double> row(order.size());
    for (Index n = 0; n < std::ssize(row); ++n) row[n] = x(m, n).range().ideal;
    const auto comes_first = [&](Index left, Index right) {
      return std::isnan(row[left]) ? !std::isnan(row[right]) : row[left] > row[right];
    };
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, comes_first);
    for (Index k = 0; k < indices.extent(-1); ++k) {
      const auto chosen = std::find(order.begin() + k, order.end(), got(m, k).range().ideal);
      if (chosen != order.end() && !comes_first(order[k], *chosen))
        std::iter_swap(order.begin() + k, chosen);
      indices(m, k) = order.at(k);
      if (values) (*values)(m, k) = x(m, order[k]);
    }
  }
}

}  // namespace assay::properties::ready
