#include "properties/report/results.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/files.hpp"
#include "properties/case/line.hpp"
#include "properties/report/merged.hpp"

namespace assay::properties {
namespace {

template <std::size_t Size>
Json counts_by_name(const std::array<Described, Size>& names,
                    const std::array<Index, Size>& counts) {
  Json object = Json::object();
  for (std::size_t each = 0; each < Size; ++each)
    object[std::string(names[each].name)] = counts[each];
  return object;
}

Json verdicts_json(const VerdictCounts& counts) {
  Json object;
  for (std::size_t verdict = 0; verdict < counts.size(); ++verdict)
    object[std::string(verdict_names[verdict])] = counts[verdict];
  return object;
}

Json failure_json(const Failure& failure, const ChosenSubject& chosen) {
  const DType output = resolve(failure.shrunk).output_dtype;
  return {{"case", to_line(failure.shrunk)},
          {"law", name_of(failure.law)},
          {"detail", failure.detail},
          {"got", json_numbers(failure.got, output)},
          {"want", json_numbers(failure.want, output)},
          {"dtypes", dtypes_of(failure.fingerprint)},
          {"replay", replay_command_for(failure.shrunk, chosen)},
          {"original", to_line(failure.original)},
          {"index", failure.index},
          {"reproduces", failure.reproduces},
          {"shrunk", failure.is_shrunk}};
}

Json selection_json(const CampaignSettings& settings) {
  std::set<std::string_view> names;
  for (const reference::Operation* op : settings.selection.operations) names.insert(op->name);
  for (const DType dtype : settings.selection.dtypes) names.insert(name_of(dtype));
  for (const Family family : settings.selection.families)
    names.insert(family_names[static_cast<std::size_t>(family)]);
  return names;
}

std::string runner_name() {
  if (const char* const given = std::getenv("ASSAY_RUNNER")) return given;
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// Runs that share a folder, even at the same moment, each get a name of their own.
std::string claim_stem(const std::filesystem::path& folder, const std::string& name) {
  std::error_code error;
  create_directories(folder, error);
  for (int repeat = 1;; ++repeat) {
    std::string stem =
        (folder / (repeat == 1 ? name : fmt::format("{}-{}", name, repeat))).string();
    if (std::filesystem::exists(stem + ".json", error)) continue;
    if (const int file =
            open((stem + ".cases").c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        file >= 0) {
      close(file);
      return stem;
    }
    if (errno != EEXIST)
      throw fixtures::BadInput(
          fmt::format("--out: cannot write {}.cases: {}", stem, std::strerror(errno)));
  }
}

}  // namespace

Json results_of(const Tally& tally, const CampaignSettings& settings, const ChosenSubject& chosen) {
  Json results = json_header(chosen);
  results.update({{"runner", runner_name()},
                  {"seed", settings.seed},
                  {"shard", fmt::format("{}/{}", settings.shard, settings.shards)},
                  {"selection", selection_json(settings)},
                  {"complete", tally.is_complete},
                  {"cases", tally.executed()},
                  {"passed", tally.count(Verdict::pass)},
                  {"failed", tally.count(Verdict::fail)},
                  {"expected", tally.count(Verdict::expected)},
                  {"unsupported", tally.count(Verdict::unsupported)},
                  {"skipped", tally.count(Verdict::skipped)},
                  {"seconds", tally.seconds},
                  {"failures", Json::array()},
                  {"unexpected_passes", Json::array()},
                  {"reasons", {{"unsupported", tally.objections}, {"skipped", tally.lacks}}},
                  {"edges", counts_by_name(edges, tally.edges_reached)},
                  {"laws", counts_by_name(laws, tally.laws_applied)}});
  for (const Failure& failure : tally.failures)
    results["failures"].push_back(failure_json(failure, chosen));
  for (const Case& line : settings.expectations.unexpected_passes)
    results["unexpected_passes"].push_back(to_line(line));
  for (const auto& [op, counts] : tally.by_operation)
    results["operations"][op] = verdicts_json(counts);
  for (const auto& [target, counts] : tally.by_target) {
    results["operations"][target.first]["dtypes"][std::string(name_of(target.second))] =
        verdicts_json(counts);
  }
  for (const auto& [op, use] : tally.bound_use)
    results["bound_use"][op] = {{"cases", use.cases}, {"most", use.most}};
  return results;
}

ResultFolder::ResultFolder(const std::filesystem::path& folder, const CampaignSettings& settings,
                           const ChosenSubject& chosen)
    : settings_(settings), chosen_(chosen) {
  if (folder.empty()) return;
  stem_ = claim_stem(folder, fmt::format("{}-seed{}-shard{}of{}", name_of(settings.worker.backend),
                                         settings.seed, settings.shard, settings.shards));
  fixtures::append_to_file(stem_ + ".cases",
                           "# Failing cases as they were found, and the distinct ones shrunk.\n");
  save({});
}

void ResultFolder::add_found(const Failure& failure) const {
  if (!stem_.empty())
    fixtures::append_to_file(stem_ + ".cases", portable_line(failure.original, chosen_) + "\n");
}

std::string ResultFolder::add_shrunk(const Failure& failure) {
  if (stem_.empty()) return "";
  fixtures::append_to_file(
      stem_ + ".cases", fmt::format("{}  # shrunk; law {}\n",
                                    portable_line(failure.shrunk, chosen_), name_of(failure.law)));
  Json record = json_header(chosen_);
  record.update({{"runner", runner_name()}, {"seed", settings_.seed}});
  record.update(failure_json(failure, chosen_));
  std::string path = fmt::format("{}-failure{}.json", stem_, ++records_);
  fixtures::replace_file(path, json_text(record));
  return path;
}

void ResultFolder::save(const Tally& tally) const {
  if (stem_.empty()) return;
  const Json results = results_of(tally, settings_, chosen_);
  fixtures::replace_file(stem_ + ".json", json_text(results));
  if (!tally.is_complete) return;
  Merged alone;
  alone.add(results, stem_ + ".json");
  fixtures::replace_file(stem_ + ".xml", junit_report(alone));
}

}  // namespace assay::properties
