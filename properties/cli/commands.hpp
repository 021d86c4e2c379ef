// The subcommands, apart from how their options are parsed. Each returns the exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "properties/campaign/campaign.hpp"
#include "properties/campaign/chosen_subject.hpp"

namespace assay::properties {

using enum fixtures::ExitStatus;

struct CommonOptions : SubjectOptions {
  bool json = false;
};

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
  std::string search = "guided";
  std::string corpus;
  std::string lcov;
  int max_failures = static_cast<int>(CampaignSettings{}.max_failures);
  double shrink_seconds = CampaignSettings{}.shrink_seconds;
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
  bool plans = false;
  bool widths = false;
  bool real_shapes = false;
  int survey = 0;
  std::uint64_t survey_seed = 0;
  std::int64_t survey_bytes = 0;
};

struct SweepOptions : CommonOptions {
  std::vector<std::string> operations;
  std::vector<std::string> dtypes;
  bool full = false;
  int jobs = 0;
};

// Of --op and --dtype. Throws BadInput, naming the option.
Selection selection_from(const std::vector<std::string>& operations,
                         const std::vector<std::string>& dtypes,
                         const reference::Catalogue& catalogue);

int check_command(const CheckOptions& options);
int replay_command(const ReplayOptions& options);
int save_command(const SaveOptions& options);
int report_command(const ReportOptions& options);
int list_command(const CommonOptions& options);
int bench_command(const BenchOptions& options);
int sweep_command(const SweepOptions& options);

}  // namespace assay::properties
