#include "properties/report/text.hpp"

#include <fmt/core.h>

#include <boost/locale/utf.hpp>

namespace assay::properties {

std::string printable(std::string_view text) {
  std::string shown;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const first = next;
    // Above every character for bytes that are not UTF-8.
    const auto letter = boost::locale::utf::utf_traits<char>::decode(next, text.end());
    const bool is_control = letter < 0x20 || (letter >= 0x7f && letter < 0xa0);
    if (!is_control && letter != 0xfffe && letter != 0xffff && letter <= 0x10ffff) {
      shown.append(first, next);
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(*first));
      next = first + 1;
    }
  }
  return shown;
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
  if (!text.empty() && text.find_first_not_of(plain) == std::string::npos) return std::string(text);
  const bool needs_escapes = printable(text) != text;
  std::string word;
  for (const char letter : text) {
    if (needs_escapes && (letter == '\'' || letter == '\\')) word += '\\';
    word += letter == '\'' && !needs_escapes ? std::string("'\\''") : std::string(1, letter);
  }
  return (needs_escapes ? "$'" : "'") + printable(word) + "'";
}

}  // namespace assay::properties
