// assay-tests: every law, on each back end, as GoogleTest tests of one subject.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <CLI/CLI.hpp>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/text.hpp"
#include "properties/case/line.hpp"
#include "properties/report/output.hpp"
#include "properties/worker/source_lines.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {
namespace {

using fixtures::Backend;

struct SuiteOptions {
  std::string subject = "assay";
  std::string expectations;
  std::vector<std::string> regressions;
  Index cases = 2000;
  std::uint64_t seed = 0;
};

class SubjectTest : public testing::Test {
 public:
  using Body = std::function<void(const ChosenSubject&)>;

  SubjectTest(std::string subject, Backend backend, Body body)
      : subject_(std::move(subject)), backend_(backend), body_(std::move(body)) {}

  void TestBody() override {
    CommonOptions options;
    options.backend = name_of(backend_);
    std::optional<ChosenSubject> chosen;
    try {
      chosen = choose_subject(options, subject_);
    } catch (const fixtures::CannotRun& lack) {
      const char* const required = std::getenv("ASSAY_REQUIRE_GPU");
      if (backend_ == Backend::gpu && (required == nullptr || *required == '\0'))
        GTEST_SKIP() << printable(lack.what());
      FAIL() << printable(lack.what());
    }
    body_(*chosen);
  }

 private:
  std::string subject_;
  Backend backend_;
  Body body_;
};

KnownFailures expectations_for(const SuiteOptions& options, const ChosenSubject& chosen) {
  if (options.expectations.empty()) return {};
  return try_known_failures(read_known_failures(options.expectations), {}, chosen.settings);
}

// Every law's test runs the same cases, so each failure shows in exactly one of them.
void check_law(const SuiteOptions& options, const ChosenSubject& chosen, Law law) {
  CampaignSettings settings{.worker = chosen.settings,
                            .seed = options.seed,
                            .cases = options.cases,
                            .expectations = expectations_for(options, chosen),
                            .only_law = law};
  aim_at(chosen.declaration, chosen.settings.backend, settings.selection);
  settings.selection.huge_interval = 0;
  const Tally tally = run_campaign(settings);
  for (const Failure& failure : tally.failures) ADD_FAILURE() << describe_failure(failure, chosen);
  ASSERT_GT(tally.executed(), 0) << "the subject took none of the cases";
  if (tally.failures.empty() && tally.laws_applied[static_cast<std::size_t>(law)] == 0) {
    GTEST_SKIP()
        << "it applied to no case: the subject does not claim it, or another law broke first";
  }
}

std::vector<Case> regressions_in(const std::vector<std::string>& paths) {
  std::vector<Case> cases;
  const auto read = [&](const std::filesystem::path& file) {
    for (Case& test : read_case_file(file)) cases.push_back(std::move(test));
  };
  for (const std::filesystem::path path : paths) {
    if (!is_directory(path)) {
      if (exists(path)) read(path);  // `assay save` has yet to make it
      continue;
    }
    for (const auto& entry : std::filesystem::directory_iterator(path)) read(entry);
  }
  return cases;
}

void check_regressions(const SuiteOptions& options, const ChosenSubject& chosen) {
  const std::vector<Case> cases = regressions_in(options.regressions);
  if (cases.empty()) GTEST_SKIP() << "none has been saved";
  Worker worker(chosen.settings);
  std::string not_run;
  for (const Case& test : cases) {
    const Outcome outcome = worker.run(test);
    if (outcome.verdict == Verdict::fail) {
      ADD_FAILURE() << describe_failure(
          {test, 0, test, outcome.law, with_source_lines(outcome.detail)}, chosen);
    } else if (outcome.verdict != Verdict::pass) {
      not_run += fmt::format("{}: {}\n", printable(outcome.detail), to_line(test));
    }
  }
  if (!not_run.empty() && !testing::Test::HasFailure()) GTEST_SKIP() << not_run;
}

void check_expectations(const SuiteOptions& options, const ChosenSubject& chosen) {
  for (const Case& line : expectations_for(options, chosen).unexpected_passes) {
    ADD_FAILURE() << "UNEXPECTED PASS: take this line out of " << options.expectations << "\n  "
                  << to_line(line);
  }
}

void register_tests(const SuiteOptions& options, Backend backend) {
  const auto add = [&](std::string_view name, const SubjectTest::Body& body) {
    testing::RegisterTest(name_of(backend), std::string(name).c_str(), nullptr, nullptr, __FILE__,
                          __LINE__, [&options, backend, body]() -> SubjectTest* {
                            return new SubjectTest(options.subject, backend, body);
                          });
  };
  for (std::size_t place = 0; place < laws.size(); ++place) {
    const auto law = static_cast<Law>(place);
    // Only a case line gives `want`.
    if (law == Law::want || (needs_the_emulator(law) && backend != Backend::emulator)) continue;
    add(name_of(law),
        [&options, law](const ChosenSubject& chosen) { check_law(options, chosen, law); });
  }
  if (!options.regressions.empty())
    add("regressions", [&](const ChosenSubject& chosen) { check_regressions(options, chosen); });
  if (!options.expectations.empty())
    add("expectations", [&](const ChosenSubject& chosen) { check_expectations(options, chosen); });
}

int run(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  SuiteOptions options;
  std::vector<std::string> backends{"emulator", "gpu"};
  CLI::App app(
      "Every law as a GoogleTest test of one subject. With ASSAY_REQUIRE_GPU set, a missing GPU "
      "fails.",
      "assay-tests");
  app.add_option("--subject", options.subject, "A name, the path of a module, or a Python file")
      ->capture_default_str();
  app.add_option("--backend", backends)
      ->delimiter(',')
      ->check(CLI::IsMember({"gpu", "emulator", "host"}))
      ->capture_default_str();
  app.add_option("--expectations", options.expectations, "A file of known failures");
  app.add_option("--regressions", options.regressions, "Case files, or folders of them");
  app.add_option("--cases", options.cases, "For each law")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--seed", options.seed)->capture_default_str();
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? all_passed : bad_usage;
  }
  for (const Backend backend : {Backend::emulator, Backend::host, Backend::gpu}) {
    if (std::count(backends.begin(), backends.end(), name_of(backend)) > 0)
      register_tests(options, backend);
  }
  return RUN_ALL_TESTS();
}

}  // namespace
}  // namespace assay::properties

int main(int count, char** arguments) {
  try {
    return assay::properties::run(count, arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "assay-tests: %s\n", error.what());
    return assay::properties::bad_usage;
  }
}
