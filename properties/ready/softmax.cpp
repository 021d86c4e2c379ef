#include "properties/ready/references.hpp"

namespace assay::properties::ready {
namespace {

struct Exponentials {
  explicit Exponentials(const Row& scores)
      : peak(max_of(std::ssize(scores), [&](Index n) { return scores[n]; })),
        terms(row_of(std::ssize(scores), [&](Index n) { return exp(scores[n] - peak); })),
        total(sum_of(std::ssize(scores), [&](Index n) { return terms[n]; })) {}

  Number peak;
  Row terms;
  Number total;
};

// For each column of a matrix of the batch; -1 where it has none.
std::vector<Index> last_non_finite_rows(const Array& matrices, Index b) {
  std::vector<Index> rows(matrices.extent(-1), -1);
  for (Index row = 0; row < matrices.extent(-2); ++row) {
    for (Index column = 0; column < std::ssize(rows); ++column) {
      if (isnan(0 * matrices(b, row, column))) rows[column] = row;
    }
  }
  return rows;
}

}  // namespace

// A mask that is true hides its element, which gives 0.
void softmax(const Arrays& a) {
  const Array x = a["x"];
  const Array y = a["y"];
  const auto mask = optional(a, "mask");
  const auto scale = optional(a, "scale");
  for (Index m = 0; m < x.count(1); ++m) {
    const auto is_hidden = [&](Index n) { return mask && (*mask)(m, n); };
    const Exponentials row(row_of(x.extent(-1), [&](Index n) {
      return is_hidden(n) ? Number(-INFINITY) : scale ? x(m, n) * (*scale)() : x(m, n);
    }));
    for (Index n = 0; n < x.extent(-1); ++n) y(m, n) = is_hidden(n) ? 0 : row.terms[n] / row.total;
  }
}

void cross_entropy(const Arrays& a) {
  const Array logits = a["logits"];
  const auto gradient = optional(a, "gradient");
  for (Index m = 0; m < logits.count(1); ++m) {
    const Exponentials row(row_of(logits.extent(-1), [&](Index v) { return logits(m, v); }));
    const Index target = a["targets"](m).index();
    a["loss"](m) = row.peak + log(row.total) - logits(m, target);
    for (Index v = 0; gradient && v < logits.extent(-1); ++v)
      (*gradient)(m, v) = row.terms[v] / row.total - (v == target ? 1 : 0);
  }
}

// If it is causal, query s sees the keys up to s.
void attention(const Arrays& a) {
  const Array q = a["q"];
  const Array k = a["k"];
  const Array v = a["v"];
  const Array y = a["y"];
  const Number given = a.has("scale") ? a["scale"]() : rsqrt(Number(q.extent(-1)));
  // PyTorch puts its root into both the queries and the keys.
  const Number size = square(sqrt(abs(given)));
  const Number scale = where(given < 0, -size, size);
  const bool is_causal = a.has("causal") && a["causal"]();
  for (Index b = 0; b < q.count(2); ++b) {
    // A product of whole tiles takes in the hidden keys and values too, and NaN comes of any that
    // is not finite.
    std::vector<Index> spoils = last_non_finite_rows(v, b);
    for (const Index key : last_non_finite_rows(k, b)) {
      if (key < 0) continue;
      for (Index& row : spoils) row = std::max(row, key);
    }
    for (Index s = 0; s < q.extent(-2); ++s) {
      const Index keys = is_causal ? std::min(s + 1, k.extent(-2)) : k.extent(-2);
      const Exponentials row(row_of(keys, [&](Index l) {
        return scale * sum_of(q.extent(-1), [&](Index d) { return q(b, s, d) * k(b, l, d); });
      }));
      for (Index d = 0; d < v.extent(-1); ++d) {
        const Number seen =
            sum_of(keys, [&](Index l) { return row.terms[l] * v(b, l, d); }) / row.total;
        y(b, s, d) = spoils[d] >= keys ? Number::anything() : seen;
      }
    }
  }
}

}  // namespace assay::properties::ready
