// `assay run`: any CUDA program on the PTX emulator.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

namespace assay::properties {

struct RunOptions {
  std::vector<std::string> program;
  std::string architecture;
  std::uint64_t seed = 0;
  bool strict = false;
};

CLI::App& add_run(CLI::App& app, RunOptions& options);
int run_command(const RunOptions& options);

}  // namespace assay::properties
