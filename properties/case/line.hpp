// The case line: a case as `key=value` words. docs/case-line.md describes it.
#pragma once

#include <string>

#include "properties/case/problem.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace assay::properties {

using reference::Catalogue;

inline constexpr int case_line_version = 1;
inline constexpr std::size_t longest_line = 1 << 20;

// Leaves out what has its default. Parsing the result gives the same case.
std::string to_line(const Case& test);

// These throw BadInput, naming the word and the cause.
std::pair<Case, Problem> parse_and_resolve(std::string_view line, const Catalogue& catalogue);
inline Case parse_line(std::string_view line, const Catalogue& catalogue = {}) {
  return parse_and_resolve(line, catalogue).first;
}
// False for a blank line or a comment.
bool holds_a_case(std::string_view line);

// These take aliases such as float16, in any letter case, and throw BadInput with the choices.
DType parse_dtype(std::string_view text);
Law parse_law(std::string_view text);
reference::SharedOperation parse_operation(std::string_view text, const Catalogue& catalogue = {});

// The shortest text that reads back as the same value of the dtype.
std::string number_text(Real value, DType dtype = DType::f64);

}  // namespace assay::properties
