#include <fmt/core.h>

#include <random>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/files.hpp"
#include "fixtures/system/interrupt.hpp"
#include "properties/campaign/corpus.hpp"
#include "properties/case/line.hpp"
#include "properties/case/words.hpp"
#include "properties/cli/commands.hpp"
#include "properties/report/coverage.hpp"
#include "properties/report/results.hpp"
#include "properties/report/summary.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;

template <class Parse>
auto parse_option(const char* option, Parse parse) {
  try {
    return parse();
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", option, error.what()));
  }
}

CampaignSettings settings_from(const CheckOptions& options, const Catalogue& catalogue) {
  CampaignSettings settings{.selection =
                                selection_from(options.operations, options.dtypes, catalogue)};
  Selection& selection = settings.selection;
  for (const std::string& name : options.families) {
    selection.families.push_back(static_cast<Family>(
        parse_option("--family", [&] { return parse_choice(name, family_names); })));
  }
  const Shape shard =
      parse_option("--shard", [&] { return parse_integers(options.shard, '/', 0, 1 << 20); });
  if (shard.size() != 2 || shard[0] >= shard[1])
    throw BadInput("--shard takes I/N, with I from 0 to N - 1");
  settings.budget = {options.cases, options.seconds, shard[0], shard[1]};
  // Shards must draw from one stream, so they cannot each pick a seed.
  settings.seed = options.seed   ? parse_option("--seed", [&] { return parse_seed(*options.seed); })
                  : shard[1] > 1 ? 0
                                 : std::random_device()();
  settings.jobs = options.jobs;
  settings.search = static_cast<SearchMode>(parse_choice(options.search, search_mode_names));
  // Of a part of the subject, it would only say that the other parts were not reached.
  settings.measures_coverage =
      !options.lcov.empty() ||
      (options.operations.empty() && options.dtypes.empty() && options.families.empty());
  settings.max_failures = static_cast<std::size_t>(options.max_failures);
  settings.shrink_seconds = options.shrink_seconds;
  return settings;
}

Tally run_and_record(CampaignSettings& settings, const ChosenSubject& chosen, ResultFolder& folder,
                     std::FILE* text) {
  constexpr double save_interval = 5;
  Progress progress;
  double last_saved = 0;
  std::string slight_failures;  // they come last, so that they hide no worse one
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
    const std::string shown =
        describe_failure(failure, chosen) +
        (record.empty() ? "" : fmt::format("  record: {}\n", printable(record)));
    if (failure.severity == Severity::slight) {
      slight_failures += shown;
      return;
    }
    progress.clear();
    fmt::print(text, "{}", shown);
    std::fflush(text);
  };
  Tally tally = run_campaign(settings);
  progress.clear();
  fmt::print(text, "{}", slight_failures);
  folder.save(tally);
  return tally;
}

// False, after saying why, if a file could not be written.
bool keep_what_was_learnt(const CheckOptions& options, const Tally& tally, std::FILE* text) try {
  if (!options.corpus.empty())
    fmt::print(text, "Added {} cases to {}\n", extend_corpus(options.corpus, tally.useful),
               printable(options.corpus));
  if (options.lcov.empty()) return true;
  if (!tally.code)
    throw BadInput("--lcov: the subject's PTX has no source lines; compile it with -lineinfo");
  fixtures::replace_file(options.lcov, coverage_as_lcov(tally));
  return true;
} catch (const BadInput& error) {
  fmt::print(stderr, "assay: {}\n", printable(error.what()));
  return false;
}

}  // namespace

Selection selection_from(const std::vector<std::string>& operations,
                         const std::vector<std::string>& dtypes, const Catalogue& catalogue) {
  Selection selection;
  for (const std::string& name : operations)
    selection.operations.push_back(
        parse_option("--op", [&] { return parse_operation(name, catalogue)->name; }));
  for (const std::string& name : dtypes)
    selection.dtypes.push_back(parse_option("--dtype", [&] { return parse_dtype(name); }));
  return selection;
}

int check_command(const CheckOptions& options) {
  const ChosenSubject chosen = choose_subject(
      options, [&](const Catalogue& catalogue) { settings_from(options, catalogue); });
  CampaignSettings settings = settings_from(options, chosen.catalogue());
  settings.worker = chosen.settings;
  if (settings.jobs == 0) settings.jobs = jobs_for(chosen.declaration, chosen.settings.backend);
  selected_claims(chosen.declaration, settings.selection);  // refused before anything is written
  if (!options.lcov.empty() && chosen.device.emulator != "ptx")
    throw BadInput("--lcov needs the PTX emulator, which counts what device code was reached");
  if (!options.corpus.empty()) settings.corpus = read_corpus(options.corpus, chosen.catalogue());

  std::FILE* const text = options.json ? stderr : stdout;
  const std::string& release = chosen.declaration.release;
  fmt::print(text, "Checking {} on {}, with seed {}\n",
             printable(settings.worker.subject + (release.empty() ? "" : " " + release)),
             chosen.description(), settings.seed);
  if (!options.expectations.empty())
    settings.known = try_known_failures(options.expectations, chosen.catalogue(),
                                        settings.selection, settings.worker);
  for (const std::string& line : settings.known.unexpected_passes)
    fmt::print(text, "UNEXPECTED PASS: take this line out of the expectations\n  case:   {}\n",
               line);
  std::fflush(text);

  fixtures::defer_interrupts();
  ResultFolder folder(options.out, settings, chosen);
  const Tally tally = run_and_record(settings, chosen, folder, text);
  const Json results = results_of(tally, settings, chosen);
  if (options.json) fmt::print("{}", json_text(results));
  fmt::print(text, "{}",
             options.json ? shortfalls_in(results) : summary_of(tally, results, chosen));

  const fixtures::ExitStatus status = status_of(tally, settings.known);
  const bool has_kept_all = keep_what_was_learnt(options, tally, text);
  if (status == failure_found) return status;
  if (!has_kept_all) return bad_usage;
  if (folder.has_lost_a_write()) throw BadInput("--out: the results could not all be written");
  if (tally.executed() == 0) throw fixtures::CannotRun("no case was executed");
  return status;
}

}  // namespace assay::properties
