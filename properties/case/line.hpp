// The case line: a case as `key=value` words. docs/case-line.md describes it.
#pragma once

#include <filesystem>
#include <string>

#include "properties/case/case.hpp"

namespace assay::properties {

inline constexpr int case_line_version = 1;

// Leaves out what has its default. Parsing the result gives the same case.
std::string to_line(const Case& test);
// Throws BadInput, naming the word and the cause.
Case parse_line(std::string_view line);

// Each line of the file that holds a case. Errors name the file and the line.
std::vector<Case> read_case_file(const std::filesystem::path& path);
std::vector<Case> parse_cases(std::string_view text, const std::string& source);

// These take aliases such as float16, in any letter case, and throw BadInput with the choices.
DType parse_dtype(std::string_view text);
Law parse_law(std::string_view text);
const reference::Operation& parse_operation(std::string_view text);

// The shortest text that reads back as the same value of the dtype.
std::string number_text(Real value, DType dtype = DType::f64);

}  // namespace assay::properties
