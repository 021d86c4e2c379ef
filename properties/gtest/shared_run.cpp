#include "properties/gtest/shared_run.hpp"

#include <fmt/format.h>

#include <fstream>

#include "fixtures/system/files.hpp"
#include "properties/report/results.hpp"
#include "properties/report/summary.hpp"

namespace assay::properties {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestResult, failures, skip)

namespace {

using TestResults = std::map<std::string, TestResult>;

// One failure can stand for cases that broke other laws of its kind.
TestResult result_for_law(Law law, const Tally& tally, const ChosenSubject& chosen) {
  const auto place = static_cast<std::size_t>(law);
  TestResult result;
  for (const Failure& failure : tally.failures) {
    if (failure.law == law ||
        (tally.laws_broken[place] > 0 && kind_of(failure.law) == kind_of(law)))
      result.failures.push_back(describe_failure(failure, chosen));
  }
  if (result.failures.empty() && tally.laws_broken[place] > 0)
    result.failures.push_back(
        fmt::format("{} cases broke it, and the run stopped before they were shrunk",
                    tally.laws_broken[place]));
  if (tally.executed() == 0) result.failures.emplace_back("the subject took none of the cases");
  if (tally.laws_applied[place] == 0) {
    result.skip =
        "it applied to no case: the subject does nothing that could break it, or another law broke "
        "first";
  } else if (tally.ending == Ending::failures) {
    result.skip = "the run stopped early, after many failures of other laws";
  }
  return result;
}

TestResults make_run(const SuiteOptions& options, const ChosenSubject& chosen) {
  CampaignSettings settings{.worker = chosen.settings,
                            .seed = options.seed,
                            .budget = {options.cases},
                            .has_huge_cases = false};
  if (!options.expectations.empty())
    settings.known =
        try_known_failures(options.expectations, chosen.catalogue(), {}, chosen.settings);
  const Tally tally = run_campaign(settings);
  const Json summary = results_of(tally, settings, chosen);
  fmt::print("{}", summary_of(tally, summary, chosen));

  TestResults results{{"claims", {}}, {"expectations", {}}};
  for (std::size_t law = 0; law < laws.size(); ++law)
    results[std::string(laws[law].name)] = result_for_law(static_cast<Law>(law), tally, chosen);
  if (!tally.untried_claims().empty() || !tally.refusals.empty())
    results["claims"].failures = {shortfalls_in(summary)};
  for (const std::string& line : settings.known.unexpected_passes) {
    results["expectations"].failures.push_back(
        fmt::format("UNEXPECTED PASS: take this line out of {}\n  {}", options.expectations, line));
  }
  for (const auto& [line, reason] : settings.known.unconfirmed)
    results["expectations"].skip +=
        fmt::format("Not confirmed, since {}: {}\n", printable(reason), line);
  return results;
}

TestResult take(TestResults& unread, const std::string& test, const SuiteOptions& options,
                const ChosenSubject& chosen) {
  if (!unread.contains(test)) unread = make_run(options, chosen);
  return std::move(unread.extract(test).mapped());
}

}  // namespace

TestResult result_of(const std::string& test, const SuiteOptions& options,
                     const ChosenSubject& chosen) {
  static std::map<fixtures::Backend, TestResults> unread;
  const char* const path = std::getenv("ASSAY_SHARED_RUN");
  if (path == nullptr) return take(unread[chosen.settings.backend], test, options, chosen);

  // A file that cannot be read or written only costs another run.
  const fixtures::FileLock lock(path);
  const auto kept = nlohmann::json::parse(std::ifstream(path), nullptr, false);
  TestResults shared = kept.is_object() ? kept.get<TestResults>() : TestResults{};
  TestResult result = take(shared, test, options, chosen);
  std::ofstream(path) << nlohmann::json(shared).dump(-1, ' ', false,
                                                     nlohmann::json::error_handler_t::replace);
  return result;
}

}  // namespace assay::properties
