#include "properties/tools/sweep/precise.hpp"

#include <mpfr.h>

#include <map>

namespace assay::properties {
namespace {

constexpr mpfr_prec_t precision = 192;

// MPFR keeps constants for each thread, and does not free them when it ends.
struct ThreadCache {
  ~ThreadCache() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
};

using Function = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

int relu(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  const bool passes = mpfr_nan_p(x) != 0 || mpfr_sgn(x) > 0;
  return passes ? mpfr_set(result, x, rounding) : mpfr_set_ui(result, 0, rounding);
}

// mpfr_rec_sqrt gives +inf for -0, where IEEE 754 gives -inf.
int rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  mpfr_sqrt(result, x, rounding);
  return mpfr_ui_div(result, 1, result, rounding);
}

int sigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  mpfr_neg(result, x, rounding);
  mpfr_exp(result, result, rounding);
  mpfr_add_ui(result, result, 1, rounding);
  return mpfr_ui_div(result, 1, result, rounding);
}

int gelu(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_inf_p(x) != 0 && mpfr_sgn(x) < 0) return mpfr_set_d(result, -0.0, rounding);
  mpfr_sqrt_ui(result, 2, rounding);
  mpfr_div(result, x, result, rounding);
  mpfr_neg(result, result, rounding);
  mpfr_erfc(result, result, rounding);
  mpfr_mul(result, result, x, rounding);
  return mpfr_div_2ui(result, result, 1, rounding);
}

}  // namespace

std::optional<reference::Real> precise_value(std::string_view op, reference::Real x) {
  static const std::map<std::string_view, Function> functions{
      {"cast", mpfr_set},  {"neg", mpfr_neg}, {"abs", mpfr_abs},   {"relu", relu},
      {"sqrt", mpfr_sqrt}, {"rsqrt", rsqrt},  {"exp", mpfr_exp},   {"log", mpfr_log},
      {"sin", mpfr_sin},   {"cos", mpfr_cos}, {"tanh", mpfr_tanh}, {"sigmoid", sigmoid},
      {"erf", mpfr_erf},   {"gelu", gelu}};
  const auto function = functions.find(op);
  if (function == functions.end()) return std::nullopt;
  thread_local const ThreadCache cache;
  MPFR_DECL_INIT(argument, precision);
  MPFR_DECL_INIT(result, precision);
  mpfr_set_ld(argument, x, MPFR_RNDN);
  function->second(result, argument, MPFR_RNDN);
  return mpfr_get_ld(result, MPFR_RNDN);
}

}  // namespace assay::properties
