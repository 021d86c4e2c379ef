// One run of a subject on one back end, of which each law's test shows its own part.
#pragma once

#include "properties/campaign/chosen_subject.hpp"

namespace assay::properties {

struct SuiteOptions {
  std::string subject = "assay";
  std::string expectations;
  std::vector<std::string> regressions;
  Index cases = 2000;
  std::uint64_t seed = 0;
};

// With no failure and no reason to skip, the test passes.
struct TestResult {
  std::vector<std::string> failures;
  std::string skip;
};

// For `claims`, `expectations`, or a law's name. The first test makes the run, and the others reuse
// it; a test that is asked for again gets a new one. CTest starts a process for each test, so it
// names a file in ASSAY_SHARED_RUN through which they share it too.
TestResult result_of(const std::string& test, const SuiteOptions& options,
                     const ChosenSubject& chosen);

}  // namespace assay::properties
