// Short lists of integers: shapes, strides and axes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace assay {

inline constexpr int max_rank = 8;

// A list longer than max_rank keeps its size, so the call that receives it can refuse it.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<std::int64_t> values) : Dims(values.begin(), values.end()) {}
  template <std::input_iterator Iterator>
  Dims(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(static_cast<std::int64_t>(*first));
  }

  void push_back(std::int64_t value) {
    if (size_ < max_rank) values_[size_] = value;
    ++size_;
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const std::int64_t* begin() const { return values_.data(); }
  [[nodiscard]] const std::int64_t* end() const { return begin() + std::min(size_, max_rank); }
  std::int64_t operator[](int axis) const { return values_[axis]; }
  std::int64_t& operator[](int axis) { return values_[axis]; }
  bool operator==(const Dims& other) const = default;

 private:
  std::array<std::int64_t, max_rank> values_{};
  int size_ = 0;
};

[[nodiscard]] Dims row_major_strides(const Dims& shape);

// The axes that a reduction removes. Negative axes count from the last.
class Axes {
 public:
  Axes(std::initializer_list<std::int64_t> axes) : list_(axes) {}
  explicit Axes(const Dims& axes) : list_(axes) {}

  [[nodiscard]] static Axes all() {
    Axes axes = none();
    axes.is_all_ = true;
    return axes;
  }
  // Each element is reduced alone.
  [[nodiscard]] static Axes none() { return Axes(Dims()); }

  [[nodiscard]] bool is_all() const { return is_all_; }
  [[nodiscard]] const Dims& list() const { return list_; }

 private:
  Dims list_;
  bool is_all_ = false;
};

}  // namespace assay
