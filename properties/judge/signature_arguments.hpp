// A signature's case, as the subject interface presents it.
#pragma once

#include "assay/subject.h"
#include "properties/case/problem.hpp"

namespace assay::properties {

class SignatureArguments {
 public:
  // The tensors' pointers have the right alignment and nothing behind them.
  SignatureArguments(const Case& test, const Problem& problem);

  // It points into this.
  [[nodiscard]] AssayArguments view() const;
  void place(std::size_t operand, void* data) { operands_[operand].tensor.data = data; }

 private:
  std::vector<AssayOperand> operands_;
  std::vector<AssayDimension> dimensions_;
};

}  // namespace assay::properties
