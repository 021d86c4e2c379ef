#include "properties/report/output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "fixtures/system/text.hpp"
#include "properties/case/line.hpp"
#include "properties/report/record.hpp"

namespace assay::properties {
namespace {

// Relative to the working directory when it lies below it.
std::string own_program() {
  // The wheel's command chooses the interpreter, and then starts this program.
  if (const char* const launcher = std::getenv("ASSAY_LAUNCHER")) return launcher;
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("assay");
  const auto relative = program.lexically_relative(std::filesystem::current_path());
  if (relative.empty() || *relative.begin() == "..") return program.string();
  return relative.has_parent_path() ? relative.string() : "./" + relative.string();
}

}  // namespace

Json json_header(const ChosenSubject& chosen) {
  const fixtures::DeviceFacts& device = chosen.device;
  return {{"version", results_version},
          {"subject", chosen.settings.subject},
          {"backend", name_of(chosen.settings.backend)},
          {"device", device.name},
          {"emulator", device.emulator},
          {"options", chosen.options},
          {"multiprocessors", device.multiprocessors},
          {"limits",
           {{"multiprocessors", device.multiprocessors},
            {"max_shared_bytes", device.max_shared_bytes},
            {"memory_bytes", device.memory_bytes},
            {"architecture", device.architecture}}},
          {"versions",
           {{"assay", ASSAY_VERSION},
            {"subject", chosen.declaration.release},
            {"cuda_driver", device.driver},
            {"cuda_runtime", device.runtime}}}};
}

std::string portable_line(const Case& test, const ChosenSubject& chosen) {
  return line_under_limits(to_line(test), chosen.device.multiprocessors,
                           chosen.device.max_shared_bytes);
}

std::vector<std::string_view> dtypes_of(const Fingerprint& fingerprint) {
  std::vector<std::string_view> names;
  for (const DType dtype : reference::all_dtypes) {
    if (fingerprint.dtypes[static_cast<std::size_t>(dtype)]) names.push_back(name_of(dtype));
  }
  return names;
}

std::string replay_command_for(const Case& test, const ChosenSubject& chosen) {
  return replay_command_for(shell_word(own_program()), chosen.settings.subject,
                            name_of(chosen.settings.backend), portable_line(test, chosen),
                            chosen.options);
}

std::string describe_failure(const Failure& failure, const ChosenSubject& chosen) {
  std::string text =
      fmt::format("FAILED law {}: {}\n  case:   {}\n  seen:   {}\n", name_of(failure.law),
                  laws[static_cast<std::size_t>(failure.law)].meaning, to_line(failure.shrunk),
                  printable(failure.detail));
  for (const std::string& note : failure.notes)
    text += fmt::format("          {}\n", printable(note));
  if (failure.fingerprint.dtypes.count() > 1)
    text += fmt::format("  dtypes: {}\n", fmt::join(dtypes_of(failure.fingerprint), " "));
  if (!failure.reproduces)
    text +=
        "  note:   it did not fail again in another process, so it depends on timing or on earlier "
        "calls\n";
  return text + fmt::format("  replay: {}\n", replay_command_for(failure.shrunk, chosen));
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
