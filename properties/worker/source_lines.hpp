// Turning the emulator's code addresses into source lines.
#pragma once

#include <string>

namespace assay::properties {

// Replaces each {module+0xOFFSET} with its file and line, where addr2line and line tables exist.
std::string with_source_lines(std::string text);

}  // namespace assay::properties
