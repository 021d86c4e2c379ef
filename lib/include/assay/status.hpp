// What every call returns.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace assay {

enum class ErrorCode : std::uint8_t {
  ok,
  shape,
  axis,
  dtype,
  overlap,
  null_pointer,
  misaligned_pointer,
  size_overflow,
  workspace,
  option,
  cuda,
};

// After any error but `cuda`, nothing was launched and nothing is written.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}
  Status(const Status&) = default;
  Status(Status&&) = default;
  ~Status() = default;

  // Returns nothing, because nvcc takes an unused Status& for a discarded status.
  void operator=(Status other) noexcept {  // NOLINT(misc-unconventional-assign-operator)
    code_ = other.code_;
    message_ = std::move(other.message_);
  }

  [[nodiscard]] bool ok() const { return code_ == ErrorCode::ok; }
  [[nodiscard]] ErrorCode code() const { return code_; }
  // Names the operation, the operand and the cause. Empty on success.
  [[nodiscard]] const std::string& message() const { return message_; }

 private:
  ErrorCode code_ = ErrorCode::ok;
  std::string message_;
};

}  // namespace assay
