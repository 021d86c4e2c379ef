// The two laws that a claim asks for, with and without a reference.
#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

class EmulatorOfInvariance : public testing::TestWithParam<std::string> {
 protected:
  static json check(const std::string& op, int status) {
    return assay_json({"check", "--subject", fixtures::module_directory() / "tests" / "invariance",
                       "--op", op + GetParam(), "--family", "small", "--cases", "200", "--seed",
                       "1", "--max-failures", "1"},
                      status);
  }
};

TEST_P(EmulatorOfInvariance, HoldsOfASteadyKernel) {
  const json laws = check("steady", 0)["laws"];
  EXPECT_GT(laws["batch_invariant"], 20);
  EXPECT_GT(laws["placement_invariant"], 100);
}

TEST_P(EmulatorOfInvariance, NamesWhatTheBitsDependOn) {
  for (const auto& [op, law, detail] : std::vector<std::array<std::string, 3>>{
           {"by_batch", "batch_invariant", "when its row is alone"},
           {"by_alignment", "placement_invariant", "at other offsets"},
           {"by_device", "placement_invariant", "with sms="}}) {
    const json failure = check(op, 1)["failures"][0];
    EXPECT_EQ(failure["law"], law);
    EXPECT_THAT(failure["detail"].get<std::string>(), HasSubstr(detail));
  }
}

INSTANTIATE_TEST_SUITE_P(Emulator, EmulatorOfInvariance, testing::Values("", "_with_no_reference"));

}  // namespace
}  // namespace assay::properties
