// Reading the values of a case line's words. Each function throws BadInput with the cause.
#pragma once

#include <span>
#include <string>

#include "properties/case/case.hpp"

namespace assay::properties {

std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
// The place of `text` among `choices`.
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices);

Index parse_integer(std::string_view text, Index least, Index most);
std::uint64_t parse_seed(std::string_view text);
Shape parse_integers(std::string_view text, char separator, Index least, Index most);
// A 64-bit integer keeps all its digits; anything else is read as a double.
Real parse_number(std::string_view text);
std::vector<Real> parse_numbers(std::string_view text);
Recipe parse_recipe(std::string_view text);
std::vector<Planted> parse_planted(std::string_view text);

}  // namespace assay::properties
