// The operations that replace each row along one axis. <assay/assay.hpp> includes this.
#pragma once

#include <optional>

#include "assay/context.hpp"
#include "assay/view.hpp"

namespace assay {

enum class RowBits : std::uint8_t {
  // The order of a row's sums follows the number of rows, their alignment and the device.
  fastest,
  // A row's bits depend on none of these.
  batch_invariant,
};

struct NormOptions {
  // Each has one axis of the row's length, and the input's dtype.
  std::optional<AnyConstView> weight{};
  std::optional<AnyConstView> bias{};
  // Added to the variance, or to the mean square.
  double epsilon = 1e-5;
  // Where to save each row's statistics, in f32, or in f64 for an f64 input. Their shape is the
  // input's with the axis dropped, or at extent 1. rms_norm has no mean.
  std::optional<AnyView> mean{};
  std::optional<AnyView> rstd{};
  std::int64_t axis = -1;
  RowBits bits = RowBits::fastest;
};

Status softmax(Context& context, const AnyView& out, const AnyConstView& in,
               std::int64_t axis = -1);
Status softmax(Context& context, const AnyView& out, const AnyConstView& in, std::int64_t axis,
               RowBits bits);
Status log_softmax(Context& context, const AnyView& out, const AnyConstView& in,
                   std::int64_t axis = -1, RowBits bits = RowBits::fastest);

// (x - mean) * rstd * weight + bias, where rstd = 1 / sqrt(variance + epsilon).
Status layer_norm(Context& context, const AnyView& out, const AnyConstView& in,
                  const NormOptions& options = {});
// x * rstd * weight + bias, where rstd = 1 / sqrt(mean square + epsilon).
Status rms_norm(Context& context, const AnyView& out, const AnyConstView& in,
                const NormOptions& options = {});

}  // namespace assay
