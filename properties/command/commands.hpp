// The subcommands, apart from how their options are parsed. Each returns the exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "properties/run/protocol.hpp"

namespace assay::properties {

enum ExitStatus : int { all_passed = 0, failure_found = 1, bad_usage = 2, could_not_run = 77 };

struct CommonOptions {
  std::string backend = "auto";
  std::string subject = "assay";
  bool json = false;
  unsigned timeout = WorkerSettings{}.judging.timeout_seconds;
  bool for_sanitizer = false;
};

inline constexpr Index default_cases = 50000;

struct CheckOptions : CommonOptions {
  std::vector<std::string> operations;
  std::vector<std::string> dtypes;
  std::vector<std::string> families;
  std::optional<std::string> seed;
  std::optional<Index> cases;
  std::optional<double> seconds;
  std::string shard = "0/1";
  std::string out;
  int jobs = 0;
  int max_failures = 5;
  double shrink_seconds = 30;
};

struct ReplayOptions : CommonOptions {
  std::vector<std::string> sources;
  bool shrink = false;
};

struct BenchOptions : CommonOptions {
  std::vector<std::string> workloads;
  std::vector<std::string> subjects;
  bool widths = false;
};

struct SweepOptions : CommonOptions {
  std::vector<std::string> operations;
  std::vector<std::string> dtypes;
  bool full = false;
  int jobs = 0;
};

int check_command(const CheckOptions& options);
int replay_command(const ReplayOptions& options);
int list_command(const CommonOptions& options);
int bench_command(const BenchOptions& options);
int sweep_command(const SweepOptions& options);

}  // namespace assay::properties
