// The subcommands, apart from how their options are parsed. Each returns the exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "properties/worker/protocol.hpp"

namespace assay::properties {

enum ExitStatus : int { all_passed = 0, failure_found = 1, bad_usage = 2, could_not_run = 77 };

struct CommonOptions {
  std::string backend = "auto";
  std::optional<std::string> subject;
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
  std::string expectations;
  int max_failures = 100;
  double shrink_seconds = 30;
};

struct ReplayOptions : CommonOptions {
  std::vector<std::string> sources;
  bool shrink = false;
};

struct SaveOptions : CommonOptions {
  std::vector<std::string> sources;
  std::string to;
  bool expected = false;
};

struct ReportOptions {
  std::vector<std::string> folders;
  std::string out = "report.html";
  std::string junit;
  bool json = false;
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
int save_command(const SaveOptions& options);
int report_command(const ReportOptions& options);
int list_command(const CommonOptions& options);
int bench_command(const BenchOptions& options);
int sweep_command(const SweepOptions& options);

}  // namespace assay::properties
