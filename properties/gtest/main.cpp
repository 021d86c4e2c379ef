// assay-tests: every law, on each back end, as GoogleTest tests of one subject.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <CLI/CLI.hpp>

#include "fixtures/system/errors.hpp"
#include "fixtures/system/program.hpp"
#include "fixtures/system/text.hpp"
#include "properties/case/case_file.hpp"
#include "properties/gtest/shared_run.hpp"
#include "properties/report/output.hpp"
#include "properties/worker/source_lines.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {
namespace {

using fixtures::Backend;
using enum fixtures::ExitStatus;

class SubjectTest : public testing::Test {
 public:
  using Body = std::function<void(const ChosenSubject&)>;

  SubjectTest(std::string subject, Backend backend, Body body)
      : subject_(std::move(subject)), backend_(backend), body_(std::move(body)) {}

  void TestBody() override {
    std::optional<ChosenSubject> chosen;
    try {
      chosen = choose_subject({name_of(backend_), subject_});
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

void show(const TestResult& result) {
  for (const std::string& failure : result.failures) ADD_FAILURE() << failure;
  if (result.failures.empty() && !result.skip.empty()) GTEST_SKIP() << result.skip;
}

std::vector<std::filesystem::path> files_in(const std::vector<std::string>& paths) {
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path path : paths) {
    if (is_directory(path)) {
      files.insert(files.end(), std::filesystem::directory_iterator(path), {});
    } else if (exists(path)) {  // `assay save` may have yet to make it
      files.push_back(path);
    }
  }
  return files;
}

TestResult replay_regressions(const SuiteOptions& options, const ChosenSubject& chosen) {
  Worker worker(chosen.settings);
  TestResult result;
  bool has_a_case = false;
  for (const std::filesystem::path& file : files_in(options.regressions)) {
    for_each_case_in(file, chosen.catalogue(), [&](const Case& test) {
      has_a_case = true;
      const Outcome outcome = worker.run(test);
      if (outcome.verdict == Verdict::fail) {
        result.failures.push_back(describe_failure(
            {test, 0, test, outcome.law, with_source_lines(outcome.detail)}, chosen));
      } else if (outcome.verdict != Verdict::pass) {
        result.skip += fmt::format("{}: {}\n", printable(outcome.detail), to_line(test));
      }
    });
  }
  return has_a_case ? result : TestResult{{}, "none has been saved"};
}

void register_tests(const SuiteOptions& options, Backend backend) {
  const auto add = [&](const std::string& name) {
    const auto body = [&options, name](const ChosenSubject& chosen) {
      show(name == "regressions" ? replay_regressions(options, chosen)
                                 : result_of(name, options, chosen));
    };
    testing::RegisterTest(name_of(backend), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [&options, backend, body]() -> SubjectTest* {
                            return new SubjectTest(options.subject, backend, body);
                          });
  };
  for (std::size_t place = 0; place < laws.size(); ++place) {
    const auto law = static_cast<Law>(place);
    // Only a case line gives `want`.
    if (law != Law::want && (!needs_the_emulator(law) || backend == Backend::emulator))
      add(std::string(name_of(law)));
  }
  add("claims");
  if (!options.regressions.empty()) add("regressions");
  if (!options.expectations.empty()) add("expectations");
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
  app.add_option("--cases", options.cases, "Of the one run that the laws' tests share")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--seed", options.seed)->capture_default_str();
  fixtures::read_numbers_as_decimal(app);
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
  return assay::fixtures::run_program("assay-tests",
                                      [&] { return assay::properties::run(count, arguments); });
}
