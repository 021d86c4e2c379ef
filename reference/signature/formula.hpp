// Integer arithmetic on a signature's dimensions, such as `2*D` or `D % 8 == 0`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace assay::reference {

inline constexpr std::size_t most_dimensions = 16;

class Formula {
 public:
  using Values = std::span<const std::int64_t>;

  // A name that is not among `dimensions` joins them. Throws std::invalid_argument.
  Formula(std::string_view text, std::vector<std::string>& dimensions);

  [[nodiscard]] const std::string& text() const { return text_; }
  // A bit for each dimension in it.
  [[nodiscard]] unsigned uses() const { return nodes_.back().uses; }

  // Nothing after a division by zero or an overflow. True is 1.
  [[nodiscard]] std::optional<std::int64_t> at(Values values) const {
    return node_at(nodes_.size() - 1, values);
  }
  [[nodiscard]] bool holds(Values values) const { return at(values).value_or(0) != 0; }
  // Of all its parts that use only the `known` dimensions.
  [[nodiscard]] std::vector<std::int64_t> parts_at(Values values, unsigned known) const;

 private:
  class Parser;
  struct Node {
    char operation;  // '#' for a number, and '$' for a dimension
    std::int64_t value;
    std::size_t left;
    std::size_t right;
    unsigned uses;
  };

  [[nodiscard]] std::optional<std::int64_t> node_at(std::size_t place, Values values) const;

  std::string text_;
  std::vector<Node> nodes_;  // the last is the whole
};

// The letters, digits and underscores at the start of `text`.
std::string_view leading_word(std::string_view text);
std::string_view trimmed(std::string_view text);

}  // namespace assay::reference
