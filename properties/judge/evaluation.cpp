#include "properties/judge/evaluation.hpp"

#include <fmt/core.h>

#include <map>

#include "fixtures/buffers/pages.hpp"
#include "properties/case/signature_case.hpp"
#include "properties/contract/scope.hpp"
#include "properties/contract/signature_claim.hpp"
#include "properties/judge/arithmetic_interface.hpp"
#include "properties/judge/signature_arguments.hpp"

namespace assay::properties {
namespace {

using reference::Bounded;
using reference::BoundedArithmetic;
using Numbers = std::vector<AssayNumber>;

Numbers numbers_of(const BoundedArithmetic& arithmetic, DType dtype,
                   const std::vector<fixtures::Bits>& elements) {
  Numbers numbers;
  numbers.reserve(elements.size());
  for (const fixtures::Bits bits : elements) {
    const Real value = decode(dtype, bits);
    numbers.push_back(packed(is_float(dtype) ? arithmetic.real(value) : arithmetic.integer(value)));
  }
  return numbers;
}

// The kernel's outputs as numbers, for the few references that ask.
struct Written {
  const BoundedArithmetic& arithmetic;
  const Problem& problem;
  const OperandBits& bits;
  std::map<std::int32_t, Numbers> numbers{};

  static AssayNumber* of(void* context, std::int32_t place) {
    Written& written = *static_cast<Written*>(context);
    Numbers& kept = written.numbers[place];
    if (kept.empty())
      kept = numbers_of(written.arithmetic, written.problem.operands.at(place).dtype,
                        written.bits.at(place));
    return kept.data();
  }
};

}  // namespace

std::vector<fixtures::Pattern> patterns_for(const Case& test, const Problem& problem) {
  std::vector<fixtures::Pattern> patterns;
  patterns.reserve(problem.operands.size());
  for (std::size_t place = 0; place < problem.operands.size(); ++place)
    patterns.push_back(operand_pattern(test, problem, place));
  return patterns;
}

OperandBits zeros_for(const Problem& problem) {
  OperandBits zeros;
  for (const Input& operand : problem.operands) zeros.emplace_back(operand.layout.count());
  return zeros;
}

Evaluated evaluate(const Claim& claim, const PrecisionWords& words, const Case& test,
                   const Problem& problem, const std::vector<fixtures::Pattern>& inputs,
                   const OperandBits& got) {
  // An empty operand bounds none of the other extents.
  const Index size = work_of(test.shape) == 0 ? work_of(test) : 0;
  if (std::max(size, problem.count) > most_signature_elements)
    throw Unsupported{too_large_for_a_reference};
  const std::vector<reference::Operand>& operands = test.op->signature->operands;
  const BoundedArithmetic arithmetic(words.for_case(test));
  SignatureArguments arguments(test, problem);
  OperandBits bits(operands.size());
  std::vector<Numbers> numbers(operands.size());
  std::vector<AssayNumber*> pointers;
  for (std::size_t place = 0; place < operands.size(); ++place) {
    const Input& stored = problem.operands[place];
    const Index count = stored.layout.count();
    if (count > Index{1} << 18)
      fixtures::require_host_memory(2 * count * Index{sizeof(AssayNumber)});
    for (Index index = 0; operands[place].is_input && index < count; ++index)
      bits[place].push_back(inputs[place].at(index));
    numbers[place] = operands[place].is_input ? numbers_of(arithmetic, stored.dtype, bits[place])
                                              : Numbers(count);
    arguments.place(place, bits[place].data());
    pointers.push_back(numbers[place].data());
  }

  Written written{arithmetic, problem, got};
  const AssayArithmetic interface = interface_to(arithmetic);
  AssayMessage message{};
  const std::int32_t result = claim.evaluate(
      {arguments.view(), pointers.data(), &interface, Written::of, &written}, message);
  if (result == ASSAY_UNSUPPORTED) throw Unsupported{message.text};
  if (result != ASSAY_OK)
    throw BrokenReference{fmt::format("the reference of {} failed: {}", claim.op, message.text)};

  Evaluated evaluated{decltype(Evaluated::allowed)(operands.size()), !written.numbers.empty()};
  for (const std::size_t place : test.op->signature->outputs) {
    evaluated.allowed[place].reserve(numbers[place].size());
    for (const AssayNumber& each : numbers[place]) {
      const Bounded number = unpacked(each);
      if (number.kind == Bounded::Kind::unset) {
        throw BrokenReference{
            fmt::format("the reference of {} leaves an element of {} unset, or reads an output "
                        "before setting it",
                        claim.op, operands[place].name)};
      }
      evaluated.allowed[place].push_back(arithmetic.stored(number, problem.operands[place].dtype));
    }
  }
  return evaluated;
}

}  // namespace assay::properties
