#include <numbers>

#include "properties/ready/references.hpp"

namespace assay::properties::ready {
namespace {

// Frameworks store the activation before they multiply, and fused kernels do not.
template <class Activation>
void gated(const Arrays& a, Activation activation) {
  const Array gate = a["gate"];
  const Array up = a["up"];
  const Array y = a["y"];
  for (Index each = 0; each < y.count(); ++each)
    y(each) = activation(gate(each)).as(y.dtype()) * up(each);
}

void rotate(const Arrays& a, bool is_interleaved) {
  const Array x = a["x"];
  const Array y = a["y"];
  const Array cos = a["cos"];
  const Array sin = a["sin"];
  const Index pairs = cos.extent(-1);
  for (Index s = 0; s < x.count(2); ++s) {
    for (Index h = 0; h < x.extent(-2); ++h) {
      for (Index d = 0; d < pairs; ++d) {
        const Index first = is_interleaved ? 2 * d : d;
        const Index second = first + (is_interleaved ? 1 : pairs);
        y(s, h, first) = x(s, h, first) * cos(s, d) - x(s, h, second) * sin(s, d);
        y(s, h, second) = x(s, h, second) * cos(s, d) + x(s, h, first) * sin(s, d);
      }
    }
  }
}

double largest_code(std::int32_t dtype) {
  if (dtype == ASSAY_I8) return 127;
  if (dtype == ASSAY_E4M3) return 448;
  if (dtype == ASSAY_E5M2) return 57344;
  throw std::invalid_argument("'q' must be i8, e4m3 or e5m2");
}

}  // namespace

void swiglu(const Arrays& a) {
  gated(a, [](const Number& x) { return silu(x); });
}

void geglu(const Arrays& a) {
  gated(a, [](const Number& x) { return gelu(x); });
}

void geglu_tanh(const Arrays& a) {
  gated(a, [](const Number& x) {
    return 0.5 * x * (1 + tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * square(x))));
  });
}

void rotary(const Arrays& a) { rotate(a, false); }
void rotary_interleaved(const Arrays& a) { rotate(a, true); }

void adamw(const Arrays& a) {
  const Array p = a["p"];
  const Array g = a["g"];
  const Array m = a["m"];
  const Array v = a["v"];
  const Number lr = a["lr"]();
  const Number beta1 = a["beta1"]();
  const Number beta2 = a["beta2"]();
  const Number first_weight = 1 - pow(beta1, a["step"]());
  const Number second_weight = 1 - pow(beta2, a["step"]());
  for (Index n = 0; n < p.count(); ++n) {
    m(n) = beta1 * m(n) + (1 - beta1) * g(n);
    v(n) = beta2 * v(n) + (1 - beta2) * square(g(n));
    p(n) = p(n) * (1 - lr * a["decay"]()) -
           lr * (m(n) / first_weight) / (sqrt(v(n) / second_weight) + a["eps"]());
  }
}

// Kernels keep a scale from zero in many ways, so a tiny group may have any small scale. Its codes
// are then judged by the scale that the kernel chose.
void quantise(const Arrays& a) {
  constexpr double tiny = 1e-10;
  const Array x = a["x"];
  const Array q = a["q"];
  const Array scale = a["scale"];
  const double most = largest_code(q.dtype());
  for (Index group = 0; group < scale.count(); ++group) {
    const Index size = x.count() / scale.count();
    const Index first = group * size;
    const Number ideal = max_of(size, [&](Index n) { return abs(x(first + n)); }) / most;
    const bool is_tiny = ideal.range().low < tiny;
    scale(group) = is_tiny ? either(ideal, ideal.range().high == 0 ? 1 : tiny) : ideal;
    const Number chosen = is_tiny ? a.got("scale")(group) : ideal;
    for (Index n = first; n < first + size; ++n) {
      const Number code = x(n).range().ideal == 0 ? 0 : clamp(x(n) / chosen, -most, most);
      q(n) = q.dtype() == ASSAY_I8 ? rint(code) : code;
    }
  }
}

}  // namespace assay::properties::ready
