// The reductions whose result is one exact value, and the choice of oracle.
#include "reference/oracles/reduction.hpp"

#include <algorithm>

#include "reference/oracles/rounded_reductions.hpp"

namespace assay::reference {
namespace {

class IntegerTotal : public Oracle {
 public:
  IntegerTotal(bool multiplies, DType output)
      : multiplies_(multiplies), output_(output), total_(multiplies ? 1 : 0) {}

  void add(const Term& term) override {
    Bits value = encode(DType::i64, term.value);
    if (!multiplies_) {
      total_ += value * static_cast<Bits>(term.count);
      return;
    }
    for (std::int64_t power = term.count; power > 0; power /= 2, value *= value) {
      if (power % 2 == 1) total_ *= value;
    }
  }
  [[nodiscard]] Interval result() const override {
    return Interval::exactly(wrap_to(output_, total_));
  }

 private:
  bool multiplies_;
  DType output_;
  Bits total_;
};

class Extremes : public Oracle {
 public:
  Extremes(Fold fold, DType dtype) : fold_(fold), dtype_(dtype) {}

  void add(const Term& term) override {
    least_ = minimum(least_, term.value);
    greatest_ = maximum(greatest_, term.value);
  }
  [[nodiscard]] Interval result() const override {
    if (fold_ != Fold::range) return Interval::exactly(fold_ == Fold::min ? least_ : greatest_);
    return Arithmetic(dtype_).sub(Interval::exactly(greatest_), Interval::exactly(least_));
  }

 private:
  Fold fold_;
  DType dtype_;
  Real least_ = infinity;
  Real greatest_ = -infinity;
};

class FirstExtreme : public Oracle {
 public:
  explicit FirstExtreme(bool greatest) : sign_(greatest ? 1 : -1) {}

  void add(const Term& term) override {
    const Real value = sign_ * term.value;
    const bool ties = value == best_ || (std::isnan(value) && std::isnan(best_));
    if (index_ < 0 || (ties ? term.first < index_ : std::isnan(value) || value > best_)) {
      best_ = value;
      index_ = term.first;
    }
  }
  [[nodiscard]] Interval result() const override {
    return Interval::exactly(static_cast<Real>(index_));
  }

 private:
  Real sign_;
  Real best_ = 0;
  std::int64_t index_ = -1;
};

class Truth : public Oracle {
 public:
  explicit Truth(bool every) : every_(every), holds_(every) {}

  void add(const Term& term) override {
    if ((term.value != 0) != every_) holds_ = !every_;
  }
  [[nodiscard]] Interval result() const override { return Interval::exactly(holds_ ? 1 : 0); }

 private:
  bool every_;
  bool holds_;
};

class LastPositive : public Oracle {
 public:
  void add(const Term& term) override {
    if (term.value > 0) index_ = std::max(index_, term.last);
  }
  [[nodiscard]] Interval result() const override {
    return Interval::exactly(static_cast<Real>(index_));
  }

 private:
  std::int64_t index_ = -1;
};

}  // namespace

std::unique_ptr<Oracle> make_oracle(Fold fold, const ReductionSetting& setting) {
  switch (fold) {
    case Fold::sum:
    case Fold::prod:
      if (!is_float(setting.dtype))
        return std::make_unique<IntegerTotal>(fold == Fold::prod, setting.output);
      return fold == Fold::sum ? make_sum_oracle(fold, setting) : make_product_oracle(setting);
    case Fold::mean:
    case Fold::norm2:
      return make_sum_oracle(fold, setting);
    case Fold::min:
    case Fold::max:
    case Fold::range:
      return std::make_unique<Extremes>(fold, setting.dtype);
    case Fold::argmin:
    case Fold::argmax:
      return std::make_unique<FirstExtreme>(fold == Fold::argmax);
    case Fold::any:
    case Fold::all:
      return std::make_unique<Truth>(fold == Fold::all);
    case Fold::var:
      return make_variance_oracle(setting);
    case Fold::logsumexp:
    case Fold::softmax:
      return make_softmax_oracle(setting);
    case Fold::last_positive:
      return std::make_unique<LastPositive>();
    case Fold::by_host:
    case Fold::none:
      break;
  }
  return nullptr;
}

}  // namespace assay::reference
