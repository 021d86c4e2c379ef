// Keeping text from subjects and files as text, wherever it is shown.
#pragma once

#include <string>

namespace assay::properties {

// Valid UTF-8 on one line: control characters and stray bytes become escapes such as \x1b.
std::string printable(std::string_view text);
// One word of a POSIX shell command, or of a Bash one if it has control characters.
std::string shell_word(std::string_view text);

}  // namespace assay::properties
