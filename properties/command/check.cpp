#include <fmt/core.h>

#include <fstream>
#include <random>

#include "fixtures/core/errors.hpp"
#include "properties/case/line.hpp"
#include "properties/case/words.hpp"
#include "properties/command/output.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;

// More contexts than this on one card only take turns.
constexpr int most_gpu_jobs = 4;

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

// Writes each failure as soon as it is known, and never over an earlier run's.
class ResultFolder {
 public:
  ResultFolder(const std::filesystem::path& folder, const CampaignSettings& settings) {
    if (folder.empty()) return;
    std::error_code error;
    create_directories(folder, error);
    const std::string name = fmt::format("{}-seed{}-shard{}of{}", name_of(settings.worker.backend),
                                         settings.seed, settings.shard, settings.shards);
    stem_ = (folder / name).string();
    for (int repeat = 2; std::filesystem::exists(stem_ + ".cases", error); ++repeat) {
      stem_ = (folder / fmt::format("{}-{}", name, repeat)).string();
    }
    append(".cases", "# Failing cases: each as it was found, then shrunk.\n");
  }

  void append(const char* extension, const std::string& text) const {
    if (stem_.empty()) return;
    std::ofstream file(stem_ + extension, std::ios::app);
    if (!(file << text << std::flush))
      throw BadInput(fmt::format("--out: cannot write {}{}", stem_, extension));
  }

 private:
  std::string stem_;
};

template <std::size_t Size>
Json counts_by_name(const std::array<Described, Size>& names,
                    const std::array<Index, Size>& counts) {
  Json object = Json::object();
  for (std::size_t each = 0; each < Size; ++each)
    object[std::string(names[each].name)] = counts[each];
  return object;
}

Json results_of(const Tally& tally, const CampaignSettings& settings, const Placement& placement) {
  Json results = json_header(placement);
  results.update({{"seed", settings.seed},
                  {"shard", fmt::format("{}/{}", settings.shard, settings.shards)},
                  {"cases", tally.executed()},
                  {"passed", tally.count(Verdict::pass)},
                  {"failed", tally.count(Verdict::fail)},
                  {"unsupported", tally.count(Verdict::unsupported)},
                  {"skipped", tally.count(Verdict::skipped)},
                  {"seconds", tally.seconds},
                  {"failures", Json::array()},
                  {"edges", counts_by_name(edges, tally.edges_reached)},
                  {"laws", counts_by_name(laws, tally.laws_applied)}});
  for (const Failure& failure : tally.failures) {
    results["failures"].push_back({{"case", to_line(failure.shrunk)},
                                   {"law", name_of(failure.law)},
                                   {"detail", failure.detail},
                                   {"replay", replay_command_for(failure.shrunk, placement)},
                                   {"original", to_line(failure.original)},
                                   {"index", failure.index},
                                   {"reproduces", failure.reproduces}});
  }
  for (const auto& [operation, verdicts] : tally.by_operation) {
    for (std::size_t verdict = 0; verdict < verdicts.size(); ++verdict) {
      results["operations"][operation][std::string(verdict_names[verdict])] = verdicts[verdict];
    }
  }
  return results;
}

void print_summary(const Tally& tally, const Placement& placement) {
  fmt::print("Edge classes reached:\n");
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    fmt::print("  {:<20}{:>8}{}", edges[edge].name, tally.edges_reached[edge],
               edge % 3 == 2 ? "\n" : "   ");
  }
  fmt::print("{} cases {} in {:.1f} s: {} passed, {} failed", tally.executed(),
             placement.is_emulated() ? "emulated" : "on " + placement.device, tally.seconds,
             tally.count(Verdict::pass), tally.count(Verdict::fail));
  if (tally.count(Verdict::unsupported) > 0)
    fmt::print("; {} more unsupported", tally.count(Verdict::unsupported));
  if (tally.count(Verdict::skipped) > 0)
    fmt::print("; {} more skipped ({})", tally.count(Verdict::skipped), tally.first_skip_reason);
  fmt::print("\n");
}

}  // namespace

int check_command(const CheckOptions& options) {
  CampaignSettings settings = settings_from(options);
  const Placement placement = place(options);
  settings.worker = placement.settings;
  settings.jobs = options.jobs > 0 ? options.jobs
                                   : std::min(usable_cores(),
                                              placement.is_emulated() ? INT32_MAX : most_gpu_jobs);
  const ResultFolder folder(options.out, settings);
  std::FILE* const text = options.json ? stderr : stdout;
  fmt::print(text, "Checking {} on {}, with seed {}\n", options.subject, placement.description(),
             settings.seed);
  std::fflush(text);

  Progress progress;
  settings.on_progress = [&](const Tally& tally) {
    progress.show(tally.seconds,
                  fmt::format("{} cases, {} failed", tally.executed(), tally.count(Verdict::fail)));
  };
  settings.on_found = [&](const Failure& failure) {
    progress.clear();
    fmt::print(stderr, "Case {} breaks the law {}; shrinking it\n", failure.index,
               name_of(failure.law));
    folder.append(".cases", to_line(failure.original) + "\n");
  };
  settings.on_shrunk = [&](const Failure& failure) {
    fmt::print(text, "{}", describe_failure(failure, placement));
    std::fflush(text);
    folder.append(".cases", fmt::format("{}  # shrunk; law {}\n", to_line(failure.shrunk),
                                        name_of(failure.law)));
  };
  const Tally tally = run_campaign(settings);
  progress.clear();

  const std::string results = json_text(results_of(tally, settings, placement));
  if (options.json) {
    fmt::print("{}", results);
  } else {
    print_summary(tally, placement);
  }
  folder.append(".json", results);
  if (tally.executed() == 0) throw fixtures::CannotRun("no case was executed");
  return tally.failures.empty() ? all_passed : failure_found;
}

}  // namespace assay::properties
