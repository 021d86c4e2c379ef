#include <fmt/core.h>

#include <random>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/text.hpp"
#include "properties/case/line.hpp"
#include "properties/case/words.hpp"
#include "properties/report/results.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;

// More contexts than this on one card only take turns.
constexpr int most_gpu_jobs = 4;
// Compiling takes the host far longer than the kernel takes the card.
constexpr int most_compiling_jobs = 12;

template <class Parse>
auto parse_option(const char* option, Parse parse) {
  try {
    return parse();
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", option, error.what()));
  }
}

CampaignSettings settings_from(const CheckOptions& options) {
  CampaignSettings settings;
  Selection& selection = settings.selection;
  for (const std::string& name : options.operations)
    selection.operations.push_back(parse_option("--op", [&] { return &parse_operation(name); }));
  for (const std::string& name : options.dtypes)
    selection.dtypes.push_back(parse_option("--dtype", [&] { return parse_dtype(name); }));
  for (const std::string& name : options.families) {
    selection.families.push_back(static_cast<Family>(
        parse_option("--family", [&] { return parse_choice(name, family_names); })));
  }
  const Shape shard =
      parse_option("--shard", [&] { return parse_integers(options.shard, '/', 0, 1 << 20); });
  if (shard.size() != 2 || shard[0] >= shard[1])
    throw BadInput("--shard takes I/N, with I from 0 to N - 1");
  settings.shard = shard[0];
  settings.shards = shard[1];
  // Shards must draw from one stream, so they cannot each pick a seed.
  settings.seed = options.seed ? parse_option("--seed", [&] { return parse_seed(*options.seed); })
                  : settings.shards > 1 ? 0
                                        : std::random_device()();
  settings.seconds = options.seconds;
  settings.cases = options.cases.value_or(options.seconds ? settings.cases : default_cases);
  settings.max_failures = static_cast<std::size_t>(options.max_failures);
  settings.shrink_seconds = options.shrink_seconds;
  return settings;
}

int default_jobs(const ChosenSubject& chosen) {
  if (chosen.settings.backend != fixtures::Backend::gpu) return usable_cores();
  return std::min(usable_cores(), compiles_on_demand(chosen.declaration.claims)
                                      ? most_compiling_jobs
                                      : most_gpu_jobs);
}

// A subject with claims may have one kernel or hundreds, and may be slow to call.
void fit_default_budget(const CheckOptions& options, const Declaration& declaration,
                        CampaignSettings& settings) {
  constexpr Index cases_for_a_claim = 2000;
  if (options.cases || options.seconds || declaration.claims.empty()) return;
  settings.cases =
      std::clamp<Index>(cases_for_a_claim * std::ssize(declaration.claims), 10000, 250000);
  if (settings.shards > 1) return;  // shards must add up to the whole run
  settings.seconds = 65;
  settings.last_second = 90;
}

void print_expectations(std::FILE* stream, const KnownFailures& expectations) {
  for (const Case& line : expectations.unexpected_passes) {
    fmt::print(stream, "UNEXPECTED PASS: take this line out of the expectations\n  case:   {}\n",
               to_line(line));
  }
  for (const auto& [line, reason] : expectations.untried) {
    fmt::print(stream, "Not confirmed, since {}: {}\n", printable(reason), to_line(line));
  }
}

void print_reasons(const char* verdict, const std::map<std::string, Index>& reasons) {
  for (const auto& [reason, count] : reasons)
    fmt::print("  {:>7} {}: {}\n", count, verdict, printable(reason));
}

void print_summary(const Tally& tally, const ChosenSubject& chosen) {
  fmt::print("Edge classes reached:\n");
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    fmt::print("  {:<20}{:>8}{}", edges[edge].name, tally.edges_reached[edge],
               edge % 3 == 2 ? "\n" : "   ");
  }
  if (!tally.objections.empty() || !tally.lacks.empty()) fmt::print("Not run:\n");
  print_reasons("unsupported", tally.objections);
  print_reasons("skipped", tally.lacks);
  fmt::print("{} cases {} in {:.1f} s: {} passed, {} failed", tally.executed(),
             chosen.is_emulated() ? "emulated" : "on " + chosen.device.name, tally.seconds,
             tally.count(Verdict::pass), tally.count(Verdict::fail));
  if (!tally.failures.empty()) fmt::print(" ({} distinct)", tally.failures.size());
  if (tally.count(Verdict::expected) > 0)
    fmt::print(", {} failed as expected", tally.count(Verdict::expected));
  for (const Verdict verdict : {Verdict::unsupported, Verdict::skipped}) {
    if (tally.count(verdict) > 0)
      fmt::print("; {} more {}", tally.count(verdict), name_of(verdict));
  }
  fmt::print("\n");
}

Tally run_and_record(CampaignSettings& settings, const ChosenSubject& chosen, ResultFolder& folder,
                     std::FILE* text) {
  constexpr double save_interval = 5;
  Progress progress;
  double last_saved = 0;
  settings.on_progress = [&](const Tally& tally, bool failures_changed) {
    progress.show(tally.seconds,
                  fmt::format("{} cases, {} failed", tally.executed(), tally.count(Verdict::fail)));
    if (!failures_changed && tally.seconds - last_saved < save_interval) return;
    last_saved = tally.seconds;
    folder.save(tally);
  };
  settings.on_found = [&](const Failure& failure) { folder.add_found(failure); };
  settings.on_shrunk = [&](const Failure& failure) {
    const std::string record = folder.add_shrunk(failure);
    progress.clear();
    fmt::print(text, "{}", describe_failure(failure, chosen));
    if (!record.empty()) fmt::print(text, "  record: {}\n", printable(record));
    std::fflush(text);
  };
  Tally tally = run_campaign(settings);
  progress.clear();
  folder.save(tally);
  return tally;
}

}  // namespace

int check_command(const CheckOptions& options) {
  // Bad usage is named even where nothing can run, unless it takes the subject to read it.
  if (fixtures::is_a_name(options.subject.value_or("assay"))) settings_from(options);
  const ChosenSubject chosen = choose_subject(options);
  CampaignSettings settings = settings_from(options);
  settings.worker = chosen.settings;
  settings.jobs = options.jobs > 0 ? options.jobs : default_jobs(chosen);
  aim_at(chosen.declaration, settings.worker.backend, settings.selection);
  fit_default_budget(options, chosen.declaration, settings);
  const std::vector<Case> expected = options.expectations.empty()
                                         ? std::vector<Case>{}
                                         : read_known_failures(options.expectations);
  ResultFolder folder(options.out, settings, chosen);
  std::FILE* const text = options.json ? stderr : stdout;
  const std::string& release = chosen.declaration.release;
  fmt::print(text, "Checking {} on {}, with seed {}\n",
             printable(settings.worker.subject + (release.empty() ? "" : " " + release)),
             chosen.description(), settings.seed);
  settings.expectations = try_known_failures(expected, settings.selection, settings.worker);
  print_expectations(text, settings.expectations);
  std::fflush(text);

  const Tally tally = run_and_record(settings, chosen, folder, text);
  if (options.json) {
    fmt::print("{}", json_text(results_of(tally, settings, chosen)));
  } else {
    print_summary(tally, chosen);
  }
  if (!tally.failures.empty() || !settings.expectations.unexpected_passes.empty())
    return failure_found;
  if (tally.executed() == 0) throw fixtures::CannotRun("no case was executed");
  return all_passed;
}

}  // namespace assay::properties
