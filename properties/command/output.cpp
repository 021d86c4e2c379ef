#include "properties/command/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "properties/case/line.hpp"

namespace assay::properties {
namespace {

std::string shell_word(const std::string& text) {
  if (text.find_first_not_of(
          "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-") ==
      std::string::npos)
    return text;
  std::string word = "'";
  for (const char letter : text)
    word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

// Relative to the working directory when it lies below it.
std::string own_program() {
  const auto program = std::filesystem::read_symlink("/proc/self/exe");
  const auto relative = program.lexically_relative(std::filesystem::current_path());
  if (relative.empty() || *relative.begin() == "..") return program.string();
  return relative.has_parent_path() ? relative.string() : "./" + relative.string();
}

}  // namespace

Json json_header(const Placement& placement) {
  return {{"version", results_version},
          {"subject", placement.settings.subject},
          {"backend", name_of(placement.settings.backend)},
          {"device", placement.device},
          {"multiprocessors", placement.multiprocessors}};
}

std::string json_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json json_number(Real value, DType dtype) {
  if (!std::isfinite(value) || (value == 0 && std::signbit(value))) return number_text(value);
  if (!is_float(dtype)) return static_cast<std::int64_t>(value);
  return static_cast<double>(value);
}

std::string replay_command_for(const Case& test, const Placement& placement) {
  // The plan depends on the device's size, and the line must give the same plan anywhere.
  Case portable = test;
  if (portable.limits.sms == 0 &&
      placement.multiprocessors != fixtures::Testbed{}.multiprocessors()) {
    portable.limits.sms = placement.multiprocessors;
  }
  const std::string& subject = placement.settings.subject;
  return fmt::format("{} replay{}{} {}", shell_word(own_program()),
                     placement.is_emulated() ? " --backend emulator" : "",
                     subject == "assay" ? "" : " --subject " + shell_word(subject),
                     shell_word(to_line(portable)));
}

std::string describe_failure(const Failure& failure, const Placement& placement) {
  return fmt::format(
      "FAILED law {}: {}\n  case:   {}\n  seen:   {}\n{}  replay: {}\n", name_of(failure.law),
      laws[static_cast<std::size_t>(failure.law)].meaning, to_line(failure.shrunk), failure.detail,
      failure.reproduces
          ? ""
          : "  note:   it did not fail again in a fresh process, so it was not shrunk\n",
      replay_command_for(failure.shrunk, placement));
}

void Progress::show(double seconds, const std::string& text) {
  constexpr double log_interval = 10;
  if (isatty(STDERR_FILENO) != 0) {
    fmt::print(stderr, "\r\033[K{:4.0f} s  {}", seconds, text);
    is_drawn_ = true;
  } else if (seconds - last_logged_ >= log_interval) {
    last_logged_ = seconds;
    fmt::print(stderr, "{:4.0f} s  {}\n", seconds, text);
  }
}

void Progress::clear() {
  if (std::exchange(is_drawn_, false)) fmt::print(stderr, "\r\033[K");
}

}  // namespace assay::properties
