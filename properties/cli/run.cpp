#include "properties/cli/run.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <map>

#include "fixtures/loader/emulators.hpp"
#include "fixtures/system/errors.hpp"
#include "fixtures/system/process.hpp"
#include "properties/cli/commands.hpp"

namespace assay::properties {
namespace {

void prepend_to_environment(const char* name, const std::string& value) {
  const char* const before = std::getenv(name);
  setenv(name, (before == nullptr || *before == 0 ? value : value + ":" + before).c_str(), 1);
}

// The loader then gives the program, and its children, the stand-ins for NVIDIA's libraries.
void arrange_stand_ins() {
  prepend_to_environment("LD_LIBRARY_PATH", fixtures::stand_in_directory());
  // By name, since LD_PRELOAD cannot hold a path with a space.
  prepend_to_environment("LD_PRELOAD", fixtures::stand_in_runtime);
}

std::string counted(int count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

CLI::App& add_run(CLI::App& app, RunOptions& options) {
  CLI::App& command = *app.add_subcommand(
      "run", "Run a program built by nvcc -cudart shared on the emulator, with every check");
  command.add_option("program", options.program, "The program and its arguments, after --")
      ->required();
  command
      .add_option("--arch", options.architecture,
                  "The device [the newest that the program has PTX for]")
      ->check(CLI::IsMember(fixtures::emulated_architectures));
  command.add_option("--seed", options.seed, "Of the order in which blocks and warps run")
      ->capture_default_str();
  command.add_flag("--strict", options.strict, "Warnings fail too");
  return command;
}

int run_command(const RunOptions& options) {
  arrange_stand_ins();
  // The runtime adds a line to this for each finding and refusal, and for its first launch.
  const int log = memfd_create("assay run", MFD_CLOEXEC);
  if (log < 0)
    throw fixtures::CannotRun(std::string("cannot make a file in memory: ") + std::strerror(errno));
  const std::string log_path = fmt::format("/proc/{}/fd/{}", getpid(), log);
  setenv("ASSAY_RUN_LOG", log_path.c_str(), 1);
  setenv("ASSAY_RUN_ARCH",
         options.architecture.empty() ? "" : options.architecture.c_str() + std::strlen("sm_"), 1);
  setenv("ASSAY_RUN_SEED", std::to_string(options.seed).c_str(), 1);
  const int ending = fixtures::wait_for(fixtures::spawn(options.program, {}));

  std::map<std::string, int> events;
  std::string device;
  std::ifstream lines(log_path);
  for (std::string line; std::getline(lines, line); ++events[line]) {
    if (line.starts_with("sm_")) device = line;
  }
  if (WIFSIGNALED(ending))
    fmt::print(stderr, "assay: the program was ended by a signal: {}\n",
               strsignal(WTERMSIG(ending)));
  fmt::print(stderr, "assay: {}{}: {}, {}\n",
             device.empty() ? "no kernel ran" : "emulated on " + device,
             events["refusal"] > 0 ? ", and stopped before the end" : "",
             counted(events["error"], "error"), counted(events["warning"], "warning"));
  if (events["error"] > 0 || (options.strict && events["warning"] > 0)) return failure_found;
  if (events["refusal"] > 0) return could_not_run;
  return WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
}

}  // namespace assay::properties
