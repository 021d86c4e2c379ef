// The words that make the judgement of a signature stricter or looser.
#pragma once

#include <bitset>

#include "properties/case/problem.hpp"
#include "reference/bounded/bounded.hpp"

namespace assay::properties {

// The looser ones come last, from the mildest.
enum class PrecisionWord : std::uint8_t {
  precise,
  nonfinite,
  atomics,
  rough_tanh,
  tf32,
  narrow_steps,
  narrow_sums
};
inline constexpr std::array<std::string_view, 7> precision_word_names{
    "precise", "nonfinite", "atomics", "rough_tanh", "tf32", "narrow_steps", "narrow_sums"};
inline constexpr std::array loosening_words{PrecisionWord::rough_tanh, PrecisionWord::tf32,
                                            PrecisionWord::narrow_steps,
                                            PrecisionWord::narrow_sums};

class PrecisionWords {
 public:
  // Separated by spaces or commas. Throws std::invalid_argument.
  explicit PrecisionWords(std::string_view text);

  [[nodiscard]] bool has(PrecisionWord word) const { return bits_[static_cast<std::size_t>(word)]; }
  [[nodiscard]] PrecisionWords with(PrecisionWord word, bool is_given = true) const {
    PrecisionWords words = *this;
    words.bits_[static_cast<std::size_t>(word)] = is_given;
    return words;
  }

  [[nodiscard]] reference::Precision for_case(const Case& test) const;

 private:
  std::bitset<precision_word_names.size()> bits_;
};

}  // namespace assay::properties
