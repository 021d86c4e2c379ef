// The expressions of docs/library.md that examples/fused.cu lacks. Dry runs need no GPU.
#include <assay/expression.cuh>
#include <assay/fused.cuh>
#include <tuple>

using namespace assay;

// Never launched, which would cost the compiler seconds for each.
auto every_function(View<float> a, View<const float> b, View<float> c) {
  const auto unary = neg(abs(relu(sqrt(rsqrt(exp(log(sin(cos(sigmoid(erf(gelu(-a))))))))))));
  const auto binary = add(sub(mul(div(pow(minimum(maximum(b, 1), 2), 3), 4), 5), 6), 7) / 8;
  const auto choice = where(a < 0, 1.F, cast<float>(cast<__half>(c)));
  const auto truths = eq(a > 0, b >= 1) + lt(c, 2) * le(c, 3) + (c <= 4);
  return std::tuple(fma(unary, binary, choice), truths);
}

using Term = decltype(square(View<float>{}));
#define REDUCES(name, Out)                                                               \
  static_assert(                                                                         \
      std::is_same_v<Status, decltype(assay::name(std::declval<Context&>(), View<Out>{}, \
                                                  std::declval<Term>(), {0}, ReduceOptions{}))>)
REDUCES(prod, float);
REDUCES(min, float);
REDUCES(max, float);
REDUCES(mean, float);
REDUCES(var, float);
REDUCES(norm2, float);
REDUCES(logsumexp, float);
REDUCES(argmin, std::int64_t);
REDUCES(argmax, std::int64_t);
REDUCES(any, bool);
REDUCES(all, bool);

int main() {
  Context context(ContextOptions{.limits = DeviceLimits{}, .dry_run = true});
  alignas(16) static float memory[4][8];
  const auto matrix = [](int each) { return view(memory[each], {2, 4}); };
  const bool fits = assign(context, matrix(0), tanh(matrix(1) * matrix(2) + matrix(3))).ok();
  return fits && context.last_plan().launch_count == 1 ? 0 : 1;
}
