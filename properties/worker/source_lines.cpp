#include "properties/worker/source_lines.hpp"

#include <filesystem>
#include <sstream>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/process.hpp"

namespace assay::properties {
namespace {

// The innermost line outside the emulator and the system's headers, and those it was inlined into.
std::string source_line(const std::string& module, const std::string& offset) {
  constexpr int most_lines = 4;
  std::string chain;
  try {
    std::istringstream frames(
        fixtures::run_and_capture({"addr2line", "--inlines", "--exe", module, offset}).output);
    int lines = 0;
    for (std::string frame; lines < most_lines && std::getline(frames, frame);) {
      if (frame.starts_with("??") || frame.starts_with("/usr/include") ||
          frame.find("/assay/emulator/") != std::string::npos)
        continue;
      frame = frame.substr(frame.rfind('/') + 1);
      chain += (lines++ == 0 ? "" : " < ") + frame.substr(0, frame.find(' '));
    }
  } catch (const fixtures::CannotRun&) {
    chain.clear();
  }
  return chain.empty() ? std::filesystem::path(module).filename().string() + "+" + offset : chain;
}

}  // namespace

std::string with_source_lines(std::string text) {
  for (std::size_t plus = 0; (plus = text.find("+0x", plus)) != std::string::npos;) {
    const std::size_t open = text.rfind('{', plus);
    const std::size_t close = text.find('}', plus);
    if (open == std::string::npos || close == std::string::npos) break;
    const std::string line = source_line(text.substr(open + 1, plus - open - 1),
                                         text.substr(plus + 1, close - plus - 1));
    text.replace(open, close - open + 1, line);
    plus = open + line.size();
  }
  return text;
}

}  // namespace assay::properties
