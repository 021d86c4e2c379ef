// Variance, logsumexp, softmax and its logarithm.
#include <algorithm>

#include "reference/oracles/rounded_reductions.hpp"

namespace assay::reference {
namespace {

class Variance : public Oracle {
 public:
  explicit Variance(const ReductionSetting& setting)
      : setting_(setting), accumulator_(setting.accumulator()) {}

  void add(const Term& term) override {
    if (!std::isfinite(term.value)) {
      is_finite_ = false;
      return;
    }
    if (least_ > greatest_) pivot_ = term.value;
    least_ = std::min(least_, term.value);
    greatest_ = std::max(greatest_, term.value);
    const Real shifted = term.value - pivot_;
    const auto count = static_cast<Real>(term.count);
    shifted_.add(count * shifted);
    shifted_squares_.add(count * shifted * shifted);
    squares_ += count * term.value * term.value;
  }

  // The bound grows with the range of the data and not with its mean: that is what stable means.
  [[nodiscard]] Interval result() const override {
    const auto count = static_cast<Real>(setting_.count);
    const Real freedom = count - setting_.correction;
    if (!is_finite_ || count == 0 || freedom <= 0) return Interval::exactly(not_a_number);
    const Real deviations =
        std::max<Real>(shifted_squares_.value() - shifted_.value() * shifted_.value() / count, 0);
    const Real range = setting_.errs_by_mean
                           ? std::max<Real>(greatest_, 0) - std::min<Real>(least_, 0)
                           : greatest_ - least_;
    const auto depth = static_cast<Real>(setting_.depth);

    // Joining two parts rounds their mean 8 times at the size of the range; a gap has two means.
    const Real gap_error = error_of_roundings(accumulator_, 2 * 8 * depth + 4) * range;
    const Real join_weights = count * std::max<Real>(std::log2(count), 2) / 2;
    const Real relative = error_of_roundings(accumulator_, 2 * depth + 8);
    Real error = relative * deviations + 2 * gap_error * std::sqrt(deviations * join_weights) +
                 gap_error * gap_error * join_weights + 4 * own_error * shifted_squares_.value();
    if (range > 0) error += (2 * count + freedom) * setting_.finest();
    const Real variance = deviations / freedom;
    Interval allowed = Interval::between(variance, std::max<Real>(deviations - error, 0) / freedom,
                                         (deviations + error) / freedom);
    if (setting_.has_whole_range) {
      if (std::isinf(round_to(accumulator_, allowed.high))) allowed.allows_nan = true;
      return allowed.rounded_to(setting_.output);
    }
    // Welford's method squares the gap between two parts before it weights it.
    const Real largest_square =
        std::max(std::min(squares_, deviations + error), setting_.errs_by_mean ? range * range : 0);
    if (largest_square * (1 + relative) > largest(accumulator_)) {
      return Interval::anything(round_to(setting_.output, variance));
    }
    return allowed.rounded_to(setting_.output);
  }

 private:
  ReductionSetting setting_;
  DType accumulator_;
  bool is_finite_ = true;
  Real pivot_ = 0;
  Real least_ = infinity;
  Real greatest_ = -infinity;
  Real squares_ = 0;
  CompensatedSum shifted_;
  CompensatedSum shifted_squares_;
};

class Exponentials : public SoftmaxOracle {
 public:
  explicit Exponentials(const ReductionSetting& setting)
      : setting_(setting), accumulator_(setting.accumulator()) {}

  void add(const Term& term) override {
    if (!std::isfinite(term.value)) {
      if (!(term.value < 0)) non_finite_ += term.value;
      return;
    }
    if (term.value > peak_) {
      if (sum_.value() > 0) {
        const Real rise = term.value - peak_;
        const Real factor = decay(rise);
        weighted_distance_ = (weighted_distance_ + rise * sum_.value()) * factor;
        sum_.scale(factor);
      }
      peak_ = term.value;
    }
    const Real weight = static_cast<Real>(term.count) * decay(peak_ - term.value);
    sum_.add(weight);
    weighted_distance_ += weight * (peak_ - term.value);
  }

  [[nodiscard]] Interval result() const override {
    if (non_finite_ != 0) return Interval::exactly(non_finite_);
    if (peak_ == -infinity) return Interval::exactly(-infinity);
    Interval total = Interval::around(peak_ + std::log(sum_.value()),
                                      logarithm_error() + own_error * std::fabs(peak_));
    total.include(total.rounded_to(accumulator_));
    return total.rounded_to(setting_.output);
  }

  [[nodiscard]] Interval share_of(Real element) const override {
    if (non_finite_ != 0 || peak_ == -infinity) return Interval::exactly(not_a_number);
    if (element == -infinity) return Interval::exactly(0);
    const Real distance = peak_ - element;
    const Real share = decay(distance) / sum_.value();
    // One exp, a reciprocal and a product; a subnormal exp is off by whole steps.
    const Real relative =
        share == 0 ? 0 : error_of_roundings(accumulator_, exp_roundoffs + 2 + slope() * distance);
    const Real error = share * (relative + sum_error() * (1 + relative)) + 3 * setting_.finest();
    return Interval{share, std::max<Real>(share - error, 0), share + error, false}.rounded_to(
        setting_.output);
  }

  // The error grows with the distance below the peak, and not with the peak.
  [[nodiscard]] Interval log_share_of(Real element) const override {
    if (non_finite_ != 0 || peak_ == -infinity) return Interval::exactly(not_a_number);
    if (element == -infinity) return Interval::exactly(-infinity);
    const Real distance = peak_ - element;
    Interval share =
        Interval::around(-distance - std::log(sum_.value()),
                         logarithm_error() + error_of_roundings(accumulator_, 1) * distance);
    share.include(share.rounded_to(accumulator_));
    return share.rounded_to(setting_.output);
  }

 private:
  // 2 ulps from the rounded result, in units of roundoff.
  static constexpr Real exp_roundoffs = 5;

  [[nodiscard]] Real decay(Real distance) const {
    return accumulator_ == DType::f64 ? std::exp(-distance)
                                      : std::exp(static_cast<double>(-distance));
  }

  // Roundoffs for each unit of an exponent: one for the subtraction, and for 16-bit data __expf's
  // 1.173 ulps as well.
  [[nodiscard]] Real slope() const { return is_half(setting_.dtype) ? 1 + 2 * 1.173L : 1; }

  // Each level may rescale a term (an exp and a product) and adds it once.
  [[nodiscard]] Real sum_error() const {
    const Real roundoffs = (exp_roundoffs + 2) * static_cast<Real>(setting_.depth) + exp_roundoffs +
                           slope() * weighted_distance_ / sum_.value();
    return error_of_roundings(accumulator_, roundoffs);
  }

  // log is within 1 ulp of the rounded result: 3 units of roundoff.
  [[nodiscard]] Real logarithm_error() const {
    const Real of_sum = sum_error();
    return of_sum + error_of_roundings(accumulator_, 3) * (std::log(sum_.value()) + of_sum);
  }

  ReductionSetting setting_;
  DType accumulator_;
  Real non_finite_ = 0;
  Real peak_ = -infinity;
  CompensatedSum sum_;
  Real weighted_distance_ = 0;
};

}  // namespace

std::unique_ptr<Oracle> make_variance_oracle(const ReductionSetting& setting) {
  return std::make_unique<Variance>(setting);
}

std::unique_ptr<SoftmaxOracle> make_softmax_oracle(const ReductionSetting& setting) {
  return std::make_unique<Exponentials>(setting);
}

}  // namespace assay::reference
