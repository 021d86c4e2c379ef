// The arguments of a call that are not tensors.
#pragma once

#include <concepts>
#include <cstdint>

namespace assay {

// How the blocks that share an output combine their parts.
enum class Combine : std::uint8_t {
  // In a fixed order, so the bits repeat from run to run.
  ordered,
  // By atomics, in any order. For sum, prod, min and max.
  atomic,
};

struct ReduceOptions {
  Combine combine = Combine::ordered;
  // var divides by the count less this.
  double correction = 0;
};

// A number that keeps all 64 bits of an integer or a double.
class Scalar {
 public:
  template <std::integral Integer>
  Scalar(Integer value) : integer_(static_cast<std::int64_t>(value)) {}
  Scalar(double value) : real_(value), is_real_(true) {}

  [[nodiscard]] bool is_real() const { return is_real_; }
  [[nodiscard]] double real() const { return real_; }
  [[nodiscard]] std::int64_t integer() const { return integer_; }

 private:
  double real_ = 0;
  std::int64_t integer_ = 0;
  bool is_real_ = false;
};

}  // namespace assay
