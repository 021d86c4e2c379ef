#include "overlap.hpp"

#include <numeric>

#include "checks.hpp"

namespace assay::detail {
namespace {

using Wide = __int128_t;

// Whether some sum of step * k, with each k in [0, most], lies in a range.
class BoundedSum {
 public:
  void add(Index step, Index most) {
    if (step == 0 || most == 0) return;
    Term* const end = terms_.data() + count_;
    Term* const place =
        std::find_if(terms_.data(), end, [&](const Term& term) { return term.step <= step; });
    if (place == end || place->step != step) {
      std::move_backward(place, end, end + 1);
      *place = {step, 0};
      ++count_;
    }
    place->most += most;
  }

  bool may_reach(Wide low, Wide high) { return search(0, low, high); }

 private:
  struct Term {
    Index step;
    Wide most;
  };

  bool search(int first, Wide low, Wide high) {
    if (high < 0) return false;
    if (low <= 0) return true;
    if (first == count_) return false;
    const Term& term = terms_[first];
    Wide later_reach = 0;
    Index divisor = term.step;
    for (int later = first + 1; later < count_; ++later) {
      later_reach += terms_[later].most * terms_[later].step;
      divisor = std::gcd(divisor, terms_[later].step);
    }
    if (high / divisor * divisor < low) return false;
    for (Wide k = std::min(term.most, high / term.step);
         k >= 0 && k * term.step + later_reach >= low; --k) {
      if (--steps_left_ < 0 || search(first + 1, low - k * term.step, high - k * term.step)) {
        return true;
      }
    }
    return false;
  }

  std::array<Term, std::size_t{2} * max_rank> terms_{};  // largest step first
  int count_ = 0;
  int steps_left_ = 1 << 16;
};

Index step_of(const Tensor& tensor, int axis) {
  return tensor.shape[axis] > 1 ? std::abs(tensor.strides[axis]) : 0;
}

}  // namespace

// An element of `a`, counted up from its lowest, meets one of `b`, counted down from its highest.
bool may_overlap(const Tensor& a, const Tensor& b) {
  const ByteSpan a_span = span_of(a);
  const ByteSpan b_span = span_of(b);
  if (!a_span.meets(b_span)) return false;
  BoundedSum sum;
  for (const Tensor* tensor : {&a, &b}) {
    for (int axis = 0; axis < tensor->shape.size(); ++axis) {
      sum.add(step_of(*tensor, axis) * tensor->element_size, tensor->shape[axis] - 1);
    }
  }
  const Wide distance = Wide{b_span.end} - 1 - a_span.begin;
  return sum.may_reach(distance - (a.element_size - 1) - (b.element_size - 1), distance);
}

// Two indices meet when their difference, whose first non-zero axis is positive, moves nowhere.
bool may_overlap_itself(const Tensor& tensor) {
  if (count_of(tensor.shape) == 0) return false;
  for (int first = 0; first < tensor.shape.size(); ++first) {
    if (tensor.shape[first] == 1) continue;
    BoundedSum sum;
    sum.add(step_of(tensor, first), tensor.shape[first] - 2);
    Wide target = -step_of(tensor, first);
    for (int axis = first + 1; axis < tensor.shape.size(); ++axis) {
      sum.add(step_of(tensor, axis), 2 * (tensor.shape[axis] - 1));
      target += Wide{step_of(tensor, axis)} * (tensor.shape[axis] - 1);
    }
    if (sum.may_reach(target, target)) return true;
  }
  return false;
}

bool are_same_elements(const Tensor& input, const Tensor& output) {
  if (input.data != output.data || input.element_size != output.element_size) return false;
  const int added = output.shape.size() - input.shape.size();
  for (int axis = 0; axis < output.shape.size(); ++axis) {
    if (output.shape[axis] == 1) continue;
    if (axis < added || input.shape[axis - added] != output.shape[axis] ||
        input.strides[axis - added] != output.strides[axis]) {
      return false;
    }
  }
  return true;
}

}  // namespace assay::detail
