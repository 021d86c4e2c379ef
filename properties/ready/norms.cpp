#include "properties/ready/references.hpp"

namespace assay::properties::ready {
namespace {

// With a residual, a kernel may normalise the sum as it computed it or as it stored it.
Row input_row(const Arrays& a, Index m) {
  const Array x = a["x"];
  const auto residual = optional(a, "residual");
  return row_of(x.extent(-1), [&](Index n) {
    if (!residual) return x(m, n);
    (*residual)(m, n) += x(m, n);
    return (*residual)(m, n).as(residual->dtype());
  });
}

void normalise(const Arrays& a, bool is_centred) {
  const Array y = a["y"];
  const auto weight = optional(a, "weight");
  const auto bias = optional(a, "bias");
  const Index width = y.extent(-1);
  for (Index m = 0; m < y.count(1); ++m) {
    const Row x = input_row(a, m);
    const Number mean = is_centred ? sum_of(width, [&](Index n) { return x[n]; }) / width : 0;
    const Number rstd =
        rsqrt(sum_of(width, [&](Index n) { return square(x[n] - mean); }) / width + a["eps"]());
    for (Index n = 0; n < width; ++n) {
      y(m, n) = (x[n] - mean) * rstd;
      if (weight) y(m, n) *= (*weight)(n);
      if (bias) y(m, n) += (*bias)(n);
    }
    if (a.has("mean")) a["mean"](m) = mean;
    if (a.has("rstd")) a["rstd"](m) = rstd;
  }
}

// The saved statistics are inputs like any other: the formula holds whatever they are.
void differentiate(const Arrays& a, bool is_centred) {
  const Array x = a["x"];
  const Array dy = a["dy"];
  const Array dx = a["dx"];
  const auto weight = optional(a, "weight");
  const auto dweight = optional(a, "dweight");
  const auto dbias = optional(a, "dbias");
  const Index width = x.extent(-1);
  for (Index n = 0; n < width; ++n) {
    if (dweight) (*dweight)(n) = 0;
    if (dbias) (*dbias)(n) = 0;
  }
  for (Index m = 0; m < x.count(1); ++m) {
    const Number mean = is_centred ? a["mean"](m) : 0;
    const Number rstd = a["rstd"](m);
    const Row normal = row_of(width, [&](Index n) { return (x(m, n) - mean) * rstd; });
    const Row slope =
        row_of(width, [&](Index n) { return weight ? dy(m, n) * (*weight)(n) : dy(m, n); });
    const Number shift = is_centred ? sum_of(width, [&](Index n) { return slope[n]; }) / width : 0;
    const Number stretch = sum_of(width, [&](Index n) { return slope[n] * normal[n]; }) / width;
    for (Index n = 0; n < width; ++n) {
      dx(m, n) = rstd * (slope[n] - shift - normal[n] * stretch);
      if (dweight) (*dweight)(n) += dy(m, n) * normal[n];
      if (dbias) (*dbias)(n) += dy(m, n);
    }
  }
}

}  // namespace

void layer_norm(const Arrays& a) { normalise(a, true); }
void rms_norm(const Arrays& a) { normalise(a, false); }
void layer_norm_backward(const Arrays& a) { differentiate(a, true); }
void rms_norm_backward(const Arrays& a) { differentiate(a, false); }

}  // namespace assay::properties::ready
