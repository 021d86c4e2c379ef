#include "properties/case/words.hpp"

#include <fmt/format.h>

#include <charconv>

#include "fixtures/system/errors.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;

template <class Number>
std::errc read_whole(std::string_view text, Number& value) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

void check_arguments(const Recipe& recipe, std::string_view name) {
  const std::vector<Real>& given = recipe.arguments;
  const auto expect = [&](bool holds, const char* what) {
    if (!holds) throw BadInput(fmt::format("{} takes {}", name, what));
  };
  const bool two_finite = given.size() == 2 && std::isfinite(given[0]) && std::isfinite(given[1]);
  switch (recipe.kind) {
    case RecipeKind::constant:
      return expect(given.size() == 1, "one value");
    case RecipeKind::list:
    case RecipeKind::blocks:
    case RecipeKind::pick:
      return expect(!given.empty(), "at least one value");
    case RecipeKind::uniform:
      return expect(two_finite && given[0] <= given[1], "two finite values, the lower first");
    case RecipeKind::normal:
      return expect(two_finite && given[1] >= 0, "a finite mean and a deviation of 0 or more");
    default:
      return expect(given.empty(), "no values");
  }
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    parts.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return parts;
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::find(choices.begin(), choices.end(), text);
  if (found == choices.end())
    throw BadInput(fmt::format("'{}' is not one of {}", text, fmt::join(choices, ", ")));
  return static_cast<std::size_t>(found - choices.begin());
}

Index parse_integer(std::string_view text, Index least, Index most) {
  Index value = 0;
  const std::errc error = read_whole(text, value);
  if (error == std::errc::invalid_argument)
    throw BadInput(fmt::format("'{}' is not a whole number", text));
  if (error != std::errc{} || value < least || value > most) {
    throw BadInput(fmt::format("{} is outside {} to {}", text, least, most));
  }
  return value;
}

std::uint64_t parse_seed(std::string_view text) {
  std::uint64_t value = 0;
  if (read_whole(text, value) != std::errc{}) {
    throw BadInput(fmt::format("'{}' is not a whole number from 0 to 2^64 - 1", text));
  }
  return value;
}

Shape parse_integers(std::string_view text, char separator, Index least, Index most) {
  Shape values;
  for (const std::string_view part : split(text, separator))
    values.push_back(parse_integer(part, least, most));
  return values;
}

Real parse_number(std::string_view text) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  if (std::int64_t integer = 0; read_whole(text, integer) == std::errc{} && integer != 0) {
    return static_cast<Real>(integer);
  }
  if (std::uint64_t integer = 0; read_whole(text, integer) == std::errc{} && integer != 0) {
    return static_cast<Real>(integer);
  }
  double value = 0;
  const std::errc error = read_whole(text, value);
  if (error == std::errc::result_out_of_range)
    throw BadInput(fmt::format("{} is outside the range of f64", text));
  if (error != std::errc{}) throw BadInput(fmt::format("'{}' is not a number", text));
  return value;
}

std::vector<Real> parse_numbers(std::string_view text) {
  std::vector<Real> values;
  for (const std::string_view part : split(text, ',')) values.push_back(parse_number(part));
  return values;
}

Recipe parse_recipe(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string_view name = text.substr(0, colon);
  Recipe recipe{static_cast<RecipeKind>(parse_choice(name, recipe_names))};
  if (colon != std::string_view::npos) recipe.arguments = parse_numbers(text.substr(colon + 1));
  check_arguments(recipe, name);
  return recipe;
}

std::vector<Planted> parse_planted(std::string_view text) {
  std::vector<Planted> planted;
  for (const std::string_view entry : split(text, ',')) {
    const std::vector<std::string_view> parts = split(entry, ':');
    if (parts.size() != 2) throw BadInput(fmt::format("'{}' is not INDEX:VALUE", entry));
    planted.push_back({parse_integer(parts[0], 0, INT64_MAX), parse_number(parts[1])});
  }
  return planted;
}

}  // namespace assay::properties
