// Tests that run once on each back end. With no GPU, those for it are skipped.
#pragma once

#include <gtest/gtest.h>

#include "fixtures/system/errors.hpp"
#include "properties/campaign/campaign.hpp"
#include "properties/case/line.hpp"
#include "properties/worker/worker.hpp"

namespace assay::properties {

using fixtures::Backend;

inline WorkerSettings settings_on(Backend backend, const std::string& subject = "assay") {
  return {subject, backend};
}

// Why the back end cannot run, or nothing.
inline std::optional<std::string> obstacle_to(Backend backend) {
  try {
    Worker(settings_on(backend)).greeting();
    return std::nullopt;
  } catch (const fixtures::CannotRun& lack) {
    return lack.what();
  }
}

class OnBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    const auto obstacle = obstacle_to(GetParam());
    if (obstacle && GetParam() == Backend::gpu) GTEST_SKIP() << *obstacle;
    ASSERT_FALSE(obstacle) << *obstacle;
  }
};

inline void expect_no_failures(const Tally& tally) {
  for (const Failure& failure : tally.failures) {
    ADD_FAILURE() << "law " << name_of(failure.law) << ": " << failure.detail
                  << "\n  assay replay '" << to_line(failure.shrunk) << "'";
  }
}

#define ASSAY_ON_BOTH_BACKENDS(Suite)                                            \
  INSTANTIATE_TEST_SUITE_P(Emulator, Suite, testing::Values(Backend::emulator)); \
  INSTANTIATE_TEST_SUITE_P(Gpu, Suite, testing::Values(Backend::gpu))

}  // namespace assay::properties
