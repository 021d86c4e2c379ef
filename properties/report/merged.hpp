// The results of any number of runs, put together by subject and device.
#pragma once

#include <set>

#include "properties/campaign/tally.hpp"
#include "properties/report/record.hpp"

namespace assay::properties {

struct Run {
  std::string file;
  std::string runner;
  std::uint64_t seed = 0;
  Index shard = 0;
  Index shards = 1;
  // Runs with equal streams are shards of one another.
  std::string stream;
  Index cases = 0;
  double seconds = 0;
  bool is_complete = true;
  // What `--cases` said, over all shards; then this shard's part of the budget, and how far it got.
  // Older results have none of these.
  std::optional<Index> asked{};
  std::optional<Index> planned{};
  Index drawn = 0;
  std::string ending{};

  [[nodiscard]] bool was_cut_short() const {
    return planned && (ending == "time" || ending == "failures");
  }
};

struct ReportedFailure {
  Record record;
  std::string op;
  std::string dtype;
  int runs = 1;

  [[nodiscard]] std::string replay() const {
    return replay_command_for("assay", record.subject, record.backend, record.line, record.options);
  }
};

// One subject on one kind of device.
struct Group {
  std::string subject;
  std::string release;
  std::string backend;
  std::string device;
  std::string architecture;
  std::vector<Run> runs{};
  // By operation, then dtype; "all" in results that do not tell the dtypes apart.
  std::map<std::string, std::map<std::string, VerdictCounts>> cells{};
  std::map<std::string, VerdictCounts> claims{};
  std::map<std::string, Index> laws{};
  std::map<std::string, Index> edges{};
  std::map<std::string, BoundUse> bound_use{};
  std::map<std::string, Index> reasons{};
  std::vector<ReportedFailure> failures{};
  std::vector<std::string> unexpected_passes{};
  std::set<std::string> unconfirmed{};  // known failures, each with the reason
  std::map<std::string, Index> refusals{};
  std::set<std::string> warnings{};
  struct WorstAllowed {
    double error = -1;
    std::string text;
    Index cases = 0;
  };
  std::map<std::string, WorstAllowed> let_through{};  // by claim
  bool used_source_emulator = false;
  Index sampled = 0;
  std::map<std::string, Index> search_lacks{};
  std::set<std::string> unfinished{};
  // By file, among the runs that measured it: how many lines have code, and those that none
  // reached.
  struct Coverage {
    Index lines = 0;
    std::vector<int> unreached;
  };
  std::map<std::string, Coverage> coverage{};
  // What was asked for and did not run, such as "shard 1/4 of seed 7 is missing".
  std::vector<std::string> gaps{};
  // What else a green result leaves open, such as "12 cases were skipped".
  std::vector<std::string> caveats{};

  [[nodiscard]] std::string title() const;
  // "passed" only for a GPU.
  [[nodiscard]] std::string word_for(Verdict verdict) const;
  // Such as "90 passed, 2 failed".
  [[nodiscard]] std::string summary_of(const VerdictCounts& counts) const;
  [[nodiscard]] VerdictCounts totals() const;
};

struct Merged {
  std::vector<Group> groups;
  // Files that could not be read, each with the cause.
  std::vector<std::string> unreadable;

  // A run that is already in counts once. Throws BadInput.
  void add(const Json& results, const std::filesystem::path& path);

  [[nodiscard]] bool has_failures() const;
  [[nodiscard]] bool has_gaps() const;
};

// Every run's results in or below the paths.
Merged merge_results(const std::vector<std::string>& paths);
// Of one run alone, which misses none of the other shards.
Merged report_of(const Json& results);

Json json_report(const Merged& merged);
std::string junit_report(const Merged& merged);
std::string html_report(const Merged& merged);

}  // namespace assay::properties
