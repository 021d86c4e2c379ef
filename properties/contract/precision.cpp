#include "properties/contract/precision.hpp"

#include <fmt/format.h>

#include "properties/case/words.hpp"

namespace assay::properties {
namespace {

// f64 only if no float that the kernel writes, or failing that reads, is narrower.
DType working_type_of(const Case& test) {
  for (const bool of_outputs : {true, false}) {
    std::optional<DType> working;
    for (const reference::Operand& operand : test.op->signature->operands) {
      const DType dtype = operand.dtype.value_or(test.dtype);
      if (!is_float(dtype) || operand.is_scalar || operand.is_output != of_outputs) continue;
      working = dtype == DType::f64 ? working.value_or(dtype) : DType::f32;
    }
    if (working) return *working;
  }
  return DType::f32;
}

// The 16-bit type of its tensors, or f32 if it computes in f64 from that.
DType narrow_type_of(const Case& test, DType working) {
  DType narrow = working;
  for (const reference::Operand& operand : test.op->signature->operands) {
    const DType dtype = operand.dtype.value_or(test.dtype);
    if (is_float(dtype) && size_of(dtype) > 1 && !operand.is_scalar &&
        format_of(dtype).precision < format_of(narrow).precision)
      narrow = dtype;
  }
  return narrow;
}

}  // namespace

PrecisionWords::PrecisionWords(std::string_view text) {
  for (const std::string_view part : split(text, ',')) {
    for (const std::string_view word : split(part, ' ')) {
      if (word.empty()) continue;
      const auto* const found = std::ranges::find(precision_word_names, word);
      if (found == precision_word_names.end())
        throw std::invalid_argument(fmt::format("its precision '{}' is not one of {}", word,
                                                fmt::join(precision_word_names, ", ")));
      bits_.set(found - precision_word_names.begin());
    }
  }
}

reference::Precision PrecisionWords::for_case(const Case& test) const {
  using enum PrecisionWord;
  const DType working = working_type_of(test);
  const DType narrow = narrow_type_of(test, working);
  return {.step = has(narrow_steps) || has(narrow_sums) ? narrow : working,
          .sum = has(narrow_sums) ? narrow : working,
          .is_precise = has(precise),
          .has_tf32_factors = has(tf32) && working == DType::f32,
          .has_rough_tanh = has(rough_tanh) && working == DType::f32,
          .keeps_non_finite = has(nonfinite)};
}

}  // namespace assay::properties
