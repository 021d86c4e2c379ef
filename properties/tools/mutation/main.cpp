// Scores the harness: how many of the planted faults it finds, how soon, and how small.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <fstream>
#include <future>
#include <nlohmann/json.hpp>

#include "fixtures/system/errors.hpp"
#include "properties/tools/mutation/mutants.hpp"

namespace assay::properties {
namespace {

using enum fixtures::ExitStatus;

struct Options {
  std::vector<std::string> only;
  std::vector<std::uint64_t> seeds{1, 2, 3, 4, 5};
  std::string out;
  int jobs = static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
};

Index median(std::vector<Index> values) {
  std::sort(values.begin(), values.end());
  return values.empty() ? 0 : values[values.size() / 2];
}

std::vector<Mutant> chosen_mutants(const std::vector<std::string>& only) {
  std::vector<Mutant> all = read_mutants(ASSAY_SOURCE_DIR "/fixtures/mutants");
  if (only.empty()) return all;
  std::vector<Mutant> chosen;
  for (const std::string& name : only) {
    const std::size_t before = chosen.size();
    std::copy_if(all.begin(), all.end(), std::back_inserter(chosen), [&](const Mutant& mutant) {
      return mutant.name == name || mutant.fault_class == name;
    });
    if (chosen.size() == before)
      throw fixtures::BadInput(fmt::format("no mutant or class is named '{}'", name));
  }
  return chosen;
}

std::vector<Hunt> hunt_all(const std::vector<Mutant>& mutants, const Options& options) {
  std::vector<Hunt> hunts(mutants.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t each = 0; (each = next++) < mutants.size();) {
      const Mutant& mutant = mutants[each];
      const auto control_failure =
          mutant.must_not_compile.empty() ? check_control(mutant) : std::nullopt;
      hunts[each] = control_failure
                        ? Hunt{.problem = "the unedited copy fails: " + *control_failure}
                        : hunt(mutant, options.seeds);
      const Hunt& result = hunts[each];
      fmt::print("{:<9}{:<40}{:>6} {:<14}{}\n", result.caught ? "caught" : "SURVIVED", mutant.name,
                 median(result.cases_to_failure), result.law,
                 result.caught ? result.line : result.problem);
      std::fflush(stdout);
    }
  };
  std::vector<std::future<void>> jobs(static_cast<std::size_t>(options.jobs));
  for (auto& job : jobs) job = std::async(std::launch::async, work);
  for (auto& job : jobs) job.get();
  return hunts;
}

int score(const Options& options) {
  const std::vector<Mutant> mutants = chosen_mutants(options.only);
  build_mutants(mutants, options.jobs);
  const std::vector<Hunt> hunts = hunt_all(mutants, options);

  nlohmann::ordered_json document{{"version", 1}, {"seeds", options.seeds}};
  std::vector<Index> cases;
  std::vector<Index> elements;
  std::size_t caught = 0;
  for (std::size_t each = 0; each < mutants.size(); ++each) {
    const Hunt& result = hunts[each];
    caught += result.caught ? 1 : 0;
    cases.insert(cases.end(), result.cases_to_failure.begin(), result.cases_to_failure.end());
    if (!mutants[each].needs_size)
      elements.insert(elements.end(), result.shrunk_elements.begin(), result.shrunk_elements.end());
    document["mutants"].push_back({{"name", mutants[each].name},
                                   {"class", mutants[each].fault_class},
                                   {"caught", result.caught},
                                   {"cases_to_failure", median(result.cases_to_failure)},
                                   {"case", result.line},
                                   {"law", result.law},
                                   {"cases_by_seed", result.cases_to_failure},
                                   {"elements_by_seed", result.shrunk_elements},
                                   {"needs_size", mutants[each].needs_size},
                                   {"problem", result.problem}});
  }
  if (!options.out.empty() && !(std::ofstream(options.out) << document.dump(2) << std::endl)) {
    throw fixtures::BadInput("cannot write " + options.out);
  }
  fmt::print(
      "{} of {} mutants caught on every seed, at a median of {} cases, shrunk to a median of {} "
      "elements\n",
      caught, mutants.size(), median(cases), median(elements));
  return caught == mutants.size() ? all_passed : failure_found;
}

int run(int count, char** arguments) {
  CLI::App app("Plants each fault in a copy of the library and searches for it on the emulator.");
  Options options;
  app.add_option("only", options.only, "Mutants or classes [all]");
  app.add_option("--seeds", options.seeds, "Each must catch every mutant")
      ->delimiter(',')
      ->capture_default_str();
  app.add_option("--out", options.out, "A file for the results, as JSON");
  app.add_option("--jobs", options.jobs)->check(CLI::Range(1, 1024));
  fixtures::read_numbers_as_decimal(app);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? all_passed : bad_usage;
  }
  return score(options);
}

}  // namespace
}  // namespace assay::properties

int main(int count, char** arguments) {
  return assay::fixtures::run_program("assay_mutation",
                                      [&] { return assay::properties::run(count, arguments); });
}
