// assay-tests, as CTest runs it.
#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

using testing::Not;

Captured run_tests(const std::string& filter, const std::string& shared_file = "") {
  Words words{
      "env", program + "-tests",        "--subject", declared, "--backend", "emulator", "--cases",
      "300", "--gtest_filter=" + filter};
  if (!shared_file.empty()) words.insert(words.begin() + 1, "ASSAY_SHARED_RUN=" + shared_file);
  return run_and_capture(words, true);
}

const char* const sign_of_a_run = "Edge classes reached";

TEST(Emulator, TheTestsOfAllLawsShowOneRun) {
  const std::string output = run_tests("*").output;
  EXPECT_EQ(output.find(sign_of_a_run), output.rfind(sign_of_a_run));
  for (const char* line : {"FAILED  ] emulator.exact", "OK ] emulator.bounds",
                           "OK ] emulator.claims", "SKIPPED ] emulator.barrier"})
    EXPECT_THAT(output, HasSubstr(line));
}

TEST(Emulator, ProcessesShareARunButNoTestReadsItTwice) {
  const Folder folder;
  EXPECT_THAT(run_tests("*.bounds", folder / "shared").output, HasSubstr(sign_of_a_run));
  const Captured second = run_tests("*.exact", folder / "shared");
  EXPECT_EQ(second.exit_status, 1);
  EXPECT_THAT(second.output, testing::AllOf(HasSubstr("replay: "), Not(HasSubstr(sign_of_a_run))));
  EXPECT_THAT(run_tests("*.exact", folder / "shared").output, HasSubstr(sign_of_a_run));
}

}  // namespace

}  // namespace assay::properties
