#include "properties/report/results.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <set>
#include <utility>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/files.hpp"
#include "properties/case/line.hpp"
#include "properties/report/coverage.hpp"
#include "properties/report/merged.hpp"

namespace assay::properties {
namespace {

template <class Named, std::size_t Size>
Json counts_by_name(const std::array<Named, Size>& names, const std::array<Index, Size>& counts) {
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

Json count_json(std::optional<Index> count) { return count ? Json(*count) : Json(); }

Json failure_json(const Failure& failure, const ChosenSubject& chosen) {
  const DType output = failure.shrunk.output_dtype();
  return {{"case", to_line(failure.shrunk)},
          {"law", name_of(failure.law)},
          {"detail", failure.detail},
          {"severity", severity_names[static_cast<std::size_t>(failure.severity)]},
          {"notes", failure.notes},
          {"got", json_numbers(failure.got, output)},
          {"want", json_numbers(failure.want, output)},
          {"dtypes", dtypes_of(failure.fingerprint)},
          {"replay", replay_command_for(failure.shrunk, chosen)},
          {"original", to_line(failure.original)},
          {"index", failure.index},
          {"cases_before", failure.cases_before},
          {"reproduces", failure.reproduces},
          {"shrunk", failure.is_shrunk}};
}

Json search_json(const SearchTally& search) {
  Json object{{"mode", search_mode_names[static_cast<std::size_t>(search.mode)]},
              {"cases", verdicts_json(search.verdicts)},
              {"largest_whole", search.largest_whole},
              {"largest_sampled", search.largest_sampled},
              {"skipped", search.lacks}};
  for (std::size_t origin = 0; origin < origin_names.size(); ++origin)
    object["origins"][std::string(origin_names[origin])] = search.by_origin[origin];
  return object;
}

Json selection_json(const CampaignSettings& settings) {
  std::set<std::string_view> names(settings.selection.operations.begin(),
                                   settings.selection.operations.end());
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
  if (error == std::errc::no_space_on_device) return (folder / name).string();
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
    if (errno == ENOSPC || errno == EDQUOT) return stem;  // the first write says so
    if (errno != EEXIST)
      throw fixtures::BadInput(
          fmt::format("--out: cannot write {}.cases: {}", stem, std::strerror(errno)));
  }
}

}  // namespace

Json results_of(const Tally& tally, const CampaignSettings& settings, const ChosenSubject& chosen) {
  Json results = json_header(chosen);
  results.update(
      {{"runner", runner_name()},
       {"seed", settings.seed},
       {"shard", fmt::format("{}/{}", settings.budget.shard, settings.budget.shards)},
       {"selection", selection_json(settings)},
       {"complete", tally.ending != Ending::running && tally.ending != Ending::interrupt},
       {"ending", ending_names[static_cast<std::size_t>(tally.ending)]},
       {"asked", count_json(settings.budget.cases)},
       {"planned", count_json(tally.budget.cases_of_this_shard())},
       {"drawn", drawn_among(tally.verdicts)},
       {"cases", tally.executed()},
       {"passed", tally.count(Verdict::pass)},
       {"failed", tally.count(Verdict::fail)},
       {"expected", tally.count(Verdict::expected)},
       {"unsupported", tally.count(Verdict::unsupported)},
       {"skipped", tally.count(Verdict::skipped)},
       {"seconds", tally.seconds},
       {"failures", Json::array()},
       {"unexpected_passes", settings.known.unexpected_passes},
       {"unconfirmed", Json::array()},
       {"extra_cases", tally.extra_cases},
       {"search", search_json(tally.search)},
       {"sampled", tally.sampled},
       {"unfinished", tally.unfinished},
       {"untried", tally.untried_claims()},
       {"reasons", {{"unsupported", tally.objections}, {"skipped", tally.lacks}}},
       {"refusals", tally.refusals},
       {"warnings", Json::array()},
       {"let_through", Json::array()},
       {"edges", counts_by_name(edges, tally.edges_reached)},
       {"laws", counts_by_name(laws, tally.laws_applied)}});
  for (const Failure& failure : tally.failures)
    results["failures"].push_back(failure_json(failure, chosen));
  for (const auto& [key, warning] : tally.warnings) {
    results["warnings"].push_back({{"detail", warning.text},
                                   {"case", to_line(warning.first_case)},
                                   {"cases", warning.cases}});
  }
  for (const auto& [claim, allowed] : tally.let_through) {
    results["let_through"].push_back({{"claim", claim},
                                      {"detail", allowed.worst.detail},
                                      {"error", allowed.worst.error},
                                      {"case", to_line(allowed.worst_case)},
                                      {"cases", allowed.cases}});
  }
  for (const auto& [line, reason] : settings.known.unconfirmed)
    results["unconfirmed"].push_back({{"case", line}, {"reason", reason}});
  for (const auto& [claim, counts] : tally.by_claim)
    results["claims"][claim] = verdicts_json(counts);
  for (const auto& [op, counts] : tally.by_operation)
    results["operations"][op] = verdicts_json(counts);
  for (const auto& [target, counts] : tally.by_target) {
    results["operations"][target.first]["dtypes"][std::string(name_of(target.second))] =
        verdicts_json(counts);
  }
  for (const auto& [op, use] : tally.bound_use)
    results["bound_use"][op] = {{"cases", use.cases}, {"most", use.most}};
  if (tally.code) results["coverage"] = coverage_json(tally);
  const Group alone = report_of(results).groups.front();
  results.update({{"gaps", alone.gaps}, {"caveats", alone.caveats}});
  return results;
}

ResultFolder::ResultFolder(const std::filesystem::path& folder, const CampaignSettings& settings,
                           const ChosenSubject& chosen)
    : settings_(settings), chosen_(chosen) {
  if (folder.empty()) return;
  stem_ =
      claim_stem(folder, fmt::format("{}-seed{}-shard{}of{}", name_of(settings.worker.backend),
                                     settings.seed, settings.budget.shard, settings.budget.shards));
  append_case("# Failing cases as they were found, and the distinct ones shrunk.");
  save({});
}

bool ResultFolder::attempt(const std::function<void()>& write) {
  if (stem_.empty()) return false;
  try {
    write();
    return true;
  } catch (const fixtures::BadInput& error) {
    if (!std::exchange(has_lost_a_write_, true))
      fmt::print(stderr, "assay: {}; the run goes on, and prints its failures\n",
                 printable(error.what()));
    return false;
  }
}

void ResultFolder::append_case(const std::string& line) {
  attempt([&] { fixtures::append_to_file(stem_ + ".cases", line + "\n"); });
}

void ResultFolder::add_found(const Failure& failure) {
  append_case(portable_line(failure.original, chosen_));
}

std::string ResultFolder::add_shrunk(const Failure& failure) {
  append_case(fmt::format("{}  # shrunk; law {}", portable_line(failure.shrunk, chosen_),
                          name_of(failure.law)));
  Json record = json_header(chosen_);
  record.update({{"runner", runner_name()}, {"seed", settings_.seed}});
  record.update(failure_json(failure, chosen_));
  const std::string path = fmt::format("{}-failure{}.json", stem_, ++records_);
  return attempt([&] { fixtures::replace_file(path, json_text(record)); }) ? path : "";
}

void ResultFolder::save(const Tally& tally) {
  if (stem_.empty()) return;
  const Json results = results_of(tally, settings_, chosen_);
  attempt([&] { fixtures::replace_file(stem_ + ".json", json_text(results)); });
  if (tally.ending != Ending::running)
    attempt([&] { fixtures::replace_file(stem_ + ".xml", junit_report(report_of(results))); });
}

}  // namespace assay::properties
