#include "properties/judge/signature_arguments.hpp"

#include "properties/case/signature_case.hpp"
#include "properties/judge/call.hpp"

namespace assay::properties {

SignatureArguments::SignatureArguments(const Case& test, const Problem& problem) {
  constexpr std::uintptr_t spacing = std::uintptr_t{1} << 56;
  const reference::Signature& signature = *test.op->signature;
  for (std::size_t place = 0; place < signature.operands.size(); ++place) {
    const reference::Operand& stated = signature.operands[place];
    const Input& stored = problem.operands[place];
    AssayOperand& operand = operands_.emplace_back(AssayOperand{
        stated.name.c_str(), unplaced_tensor(stored.layout, stored.dtype, (place + 1) * spacing),
        stated.is_input ? 1 : 0, -1, stated.is_scalar ? 1 : 0, 0, 0});
    if (!stated.is_scalar) continue;
    const Real value = decode(stored.dtype, operand_pattern(test, problem, place).at(0));
    operand.tensor.data = nullptr;
    operand.real_value = static_cast<double>(value);
    operand.integer_value = static_cast<std::int64_t>(
        encode(stored.dtype == DType::u64 ? DType::u64 : DType::i64, value));
  }
  for (std::size_t place = 0; place < signature.outputs.size(); ++place)
    operands_[signature.outputs[place]].output_place = static_cast<std::int32_t>(place);
  for (const std::string& name : signature.dimensions)
    dimensions_.push_back({name.c_str(), test.shape[dimensions_.size()]});
  if (signature.has_batch())
    dimensions_.push_back({"...", fixtures::count_of({test.shape.begin() + std::ssize(dimensions_),
                                                      test.shape.end()})});
}

AssayArguments SignatureArguments::view() const {
  return {static_cast<std::int32_t>(operands_.size()),
          static_cast<std::int32_t>(dimensions_.size()), operands_.data(), dimensions_.data()};
}

}  // namespace assay::properties
