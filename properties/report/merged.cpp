#include "properties/report/merged.hpp"

#include <fmt/format.h>

#include <set>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/files.hpp"
#include "properties/case/words.hpp"
#include "properties/report/gaps.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;

const Json& none() {
  static const Json empty = Json::object();
  return empty;
}

const Json& part(const Json& object, const char* key) {
  return object.contains(key) ? object.at(key) : none();
}

void add_count(Index& total, const Json& count) {
  if (!count.is_number_integer() || count < 0 || count > Index{1} << 48)
    throw BadInput("a count is not a whole number from 0 to 2^48");
  total += count.get<Index>();
}

std::optional<Index> optional_count(const Json& results, const char* key) {
  if (!results.contains(key) || results.at(key).is_null()) return std::nullopt;
  return results.at(key).get<Index>();
}

void add_verdicts(VerdictCounts& totals, const Json& counts) {
  for (std::size_t verdict = 0; verdict < totals.size(); ++verdict)
    add_count(totals[verdict], counts.value(std::string(verdict_names[verdict]), Json(0)));
}

std::string value_in(const std::string& line, std::string_view key) {
  for (const std::string_view word : split(line, ' ')) {
    if (word.starts_with(key)) return std::string(word.substr(key.size()));
  }
  return "";
}

Run run_of(const Json& results, const std::filesystem::path& path) {
  const Shape shard = parse_integers(results.at("shard").get<std::string>(), '/', 0, 1 << 20);
  if (shard.size() != 2 || shard[0] >= shard[1]) throw BadInput("its shard is not I/N");
  return {path.string(),
          results.value("runner", ""),
          results.at("seed"),
          shard[0],
          shard[1],
          fmt::format("{} {} {}", results.at("seed").dump(), shard[1],
                      part(results, "selection").dump()),
          results.at("cases"),
          results.at("seconds"),
          results.value("complete", true),
          optional_count(results, "asked"),
          optional_count(results, "planned"),
          optional_count(results, "drawn").value_or(0),
          results.value("ending", "")};
}

void add_counts(const Json& results, Group& group) {
  for (const auto& [op, counts] : part(results, "operations").items()) {
    if (!counts.contains("dtypes")) add_verdicts(group.cells[op]["all"], counts);
    for (const auto& [dtype, of_dtype] : part(counts, "dtypes").items())
      add_verdicts(group.cells[op][dtype], of_dtype);
  }
  for (const auto& [claim, counts] : part(results, "claims").items())
    add_verdicts(group.claims[claim], counts);
  for (const auto& [law, count] : part(results, "laws").items()) add_count(group.laws[law], count);
  for (const auto& [edge, count] : results.at("edges").items()) add_count(group.edges[edge], count);
  for (const char* verdict : {"unsupported", "skipped"}) {
    for (const auto& [reason, count] : part(part(results, "reasons"), verdict).items())
      add_count(group.reasons[fmt::format("{}: {}", verdict, reason)], count);
  }
  for (const auto& [reason, count] : part(results, "refusals").items())
    add_count(group.refusals[reason], count);
  for (const auto& [op, use] : part(results, "bound_use").items()) {
    BoundUse& total = group.bound_use[op];
    for (std::size_t bin = 0; bin < total.cases.size(); ++bin)
      add_count(total.cases[bin], use.at("cases").at(bin));
    total.most = std::clamp(use.at("most").get<double>(), total.most, 1.0);
  }
}

void add_search(const Json& results, Group& group) {
  add_count(group.sampled, results.value("sampled", Json(0)));
  for (const auto& [reason, count] : part(part(results, "search"), "skipped").items())
    add_count(group.search_lacks[reason], count);
  for (const Json& line : part(results, "unfinished"))
    group.unfinished.insert(line.get<std::string>());
  for (const auto& [path, file] : part(part(results, "coverage"), "files").items()) {
    const std::set<int> unreached = file.at("unreached");
    const auto [known, is_first] = group.coverage.try_emplace(
        path, Group::Coverage{file.at("lines"), {unreached.begin(), unreached.end()}});
    std::erase_if(known->second.unreached, [&](int line) { return !unreached.contains(line); });
  }
}

void add_failures(const Json& results, const std::filesystem::path& path, Group& group) {
  for (const Record& record : records_in(results, path)) {
    const auto same = std::find_if(
        group.failures.begin(), group.failures.end(), [&](const ReportedFailure& each) {
          return each.record.line == record.line && each.record.law == record.law;
        });
    if (same != group.failures.end()) {
      ++same->runs;
    } else {
      group.failures.push_back(
          {record, value_in(record.line, "op="), value_in(record.line, "dtype=")});
    }
  }
  for (const Json& warning : part(results, "warnings"))
    group.warnings.insert(
        fmt::format("{}; first in {}", warning.value("detail", ""), warning.value("case", "")));
  for (const Json& entry : part(results, "let_through")) {
    Group::WorstAllowed& worst = group.let_through[entry.at("claim")];
    add_count(worst.cases, entry.at("cases"));
    if (const double error = entry.at("error"); error > worst.error)
      worst = {error, fmt::format("{}, in {}", entry.value("detail", ""), entry.value("case", "")),
               worst.cases};
  }
  for (const Json& line : part(results, "unconfirmed"))
    group.unconfirmed.insert(
        fmt::format("since {}: {}", line.value("reason", ""), line.value("case", "")));
  for (const Json& line : part(results, "unexpected_passes")) {
    if (std::count(group.unexpected_passes.begin(), group.unexpected_passes.end(),
                   line.get<std::string>()) == 0)
      group.unexpected_passes.push_back(line);
  }
}

std::set<std::filesystem::path> json_files_in(const std::vector<std::string>& paths) {
  std::set<std::filesystem::path> files;
  for (const std::filesystem::path path : paths) {
    std::error_code error;
    if (is_regular_file(path, error)) {
      files.insert(path);
      continue;
    }
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path, error)) {
      if (entry.path().extension() == ".json" && entry.is_regular_file())
        files.insert(entry.path());
    }
    if (error) throw BadInput(fmt::format("cannot read {}: {}", path.string(), error.message()));
  }
  return files;
}

}  // namespace

std::string Group::title() const {
  return fmt::format("{}{} on {}", subject, release.empty() ? "" : " " + release,
                     backend == "gpu"
                         ? device
                         : "the " + backend + (architecture.empty() ? "" : ", as " + architecture));
}

std::string Group::word_for(Verdict verdict) const {
  if (verdict == Verdict::pass)
    return backend == "gpu" ? "passed" : backend == "host" ? "on host" : "emulated";
  return verdict == Verdict::fail ? "failed" : std::string(name_of(verdict));
}

std::string Group::summary_of(const VerdictCounts& counts) const {
  std::vector<std::string> parts;
  for (std::size_t verdict = 0; verdict < counts.size(); ++verdict) {
    if (counts[verdict] > 0)
      parts.push_back(
          fmt::format("{} {}", counts[verdict], word_for(static_cast<Verdict>(verdict))));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

VerdictCounts Group::totals() const {
  VerdictCounts totals{};
  for (const auto& [op, row] : cells) {
    for (const auto& [dtype, counts] : row)
      std::transform(counts.begin(), counts.end(), totals.begin(), totals.begin(), std::plus{});
  }
  return totals;
}

void Merged::add(const Json& results, const std::filesystem::path& path) {
  try {
    Group named{results.at("subject"), part(results, "versions").value("subject", ""),
                results.at("backend"), results.at("device"),
                part(results, "limits").value("architecture", "")};
    const auto found = std::find_if(groups.begin(), groups.end(), [&](const Group& group) {
      return group.title() == named.title();
    });
    // Built apart, so that a file that is refused half way leaves nothing behind.
    Group group = found != groups.end() ? *found : named;
    const Run run = run_of(results, path);
    if (std::any_of(group.runs.begin(), group.runs.end(), [&](const Run& each) {
          return std::tie(each.stream, each.shard, each.seconds, each.runner) ==
                 std::tie(run.stream, run.shard, run.seconds, run.runner);
        })) {
      return;
    }
    group.runs.push_back(run);
    group.used_source_emulator |= results.value("emulator", "") == "source";
    add_counts(results, group);
    add_search(results, group);
    add_failures(results, path, group);
    (found != groups.end() ? *found : groups.emplace_back()) = std::move(group);
  } catch (const std::exception& error) {
    throw BadInput(fmt::format("{}: {}", path.string(), error.what()));
  }
}

bool Merged::has_failures() const {
  return std::any_of(groups.begin(), groups.end(), [](const Group& group) {
    return !group.failures.empty() || !group.unexpected_passes.empty() ||
           group.totals()[static_cast<std::size_t>(Verdict::fail)] > 0;
  });
}

bool Merged::has_gaps() const {
  return !unreadable.empty() || std::any_of(groups.begin(), groups.end(),
                                            [](const Group& group) { return !group.gaps.empty(); });
}

Merged merge_results(const std::vector<std::string>& paths) {
  Merged merged;
  for (const std::filesystem::path& file : json_files_in(paths)) {
    try {
      // Records, reports and other programs' files lie beside results.
      if (const Json document = parse_document(fixtures::read_file(file), file);
          document.contains("shard") && document.contains("failures"))
        merged.add(document, file);
    } catch (const BadInput& error) {
      merged.unreadable.emplace_back(error.what());
    }
  }
  for (Group& group : merged.groups) {
    note_gaps_between_shards(group);
    note_gaps_and_caveats(group);
  }
  return merged;
}

Merged report_of(const Json& results) {
  Merged alone;
  alone.add(results, "");
  note_gaps_and_caveats(alone.groups.front());
  return alone;
}

}  // namespace assay::properties
