// Oracles for reductions. They take terms with multiplicities, in any order, so a huge input with a
// short period costs one period.
#pragma once

#include <memory>

#include "reference/numbers/arithmetic.hpp"
#include "reference/oracles/fold.hpp"

namespace assay::reference {

// `count` equal elements, at logical indices from `first` to `last`.
struct Term {
  Real value;
  std::int64_t count;
  std::int64_t first;
  std::int64_t last;
};

struct ReductionSetting {
  DType dtype;
  DType output;
  std::int64_t count;
  // The most roundings between an element and the result. It is at most `count`.
  std::int64_t depth;
  double correction = 0;
  // atomicAdd on f32 flushes subnormals to zero.
  bool is_atomic = false;
  bool is_narrow = false;  // it accumulates in the dtype itself
  bool flushes = false;    // every f32 subnormal
  bool errs_by_mean = false;
  // A mean, a norm or a variance may leave the accumulator's range only if its result does.
  bool has_whole_range = false;

  [[nodiscard]] DType accumulator() const { return is_narrow ? dtype : working_type(dtype); }
  // What a step can lose at the bottom of the accumulator's range.
  [[nodiscard]] Real finest() const {
    return flushes && is_flushed(accumulator()) ? smallest_normal(accumulator())
                                                : smallest_subnormal(accumulator());
  }
};

class Oracle {
 public:
  virtual ~Oracle() = default;
  virtual void add(const Term& term) = 0;
  // What the output may be, in the output's dtype.
  [[nodiscard]] virtual Interval result() const = 0;
};

class SoftmaxOracle : public Oracle {
 public:
  // The outputs of softmax and log_softmax for an element of the row that was added.
  [[nodiscard]] virtual Interval share_of(Real element) const = 0;
  [[nodiscard]] virtual Interval log_share_of(Real element) const = 0;
};

std::unique_ptr<Oracle> make_oracle(Fold fold, const ReductionSetting& setting);
std::unique_ptr<SoftmaxOracle> make_softmax_oracle(const ReductionSetting& setting);

}  // namespace assay::reference
