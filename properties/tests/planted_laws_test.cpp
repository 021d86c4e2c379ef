// Every law can fail: each has a planted fault that the judge reports under it.
#include <fmt/core.h>

#include "properties/tests/backends.hpp"

namespace assay::properties {
namespace {

struct Form {
  Backend backend;
  const char* module = "one_for_each_law";
};

class PlantedLaws : public testing::TestWithParam<Form> {
 protected:
  void SetUp() override {
    if (GetParam().backend != Backend::gpu) return;
    if (const auto obstacle = obstacle_to(Backend::gpu)) GTEST_SKIP() << *obstacle;
  }

  static Outcome run(Law law, bool is_planted) {
    WorkerSettings settings =
        settings_on(GetParam().backend, fixtures::module_directory() / "tests" / GetParam().module);
    if (law == Law::hang && is_planted) settings.judging.timeout_seconds = 2;
    const bool is_inexact = law == Law::bound || law == Law::repeatable;
    return Worker(settings).run(parse_line(
        fmt::format("op={} dtype=f32 shape={} values=const:2 {}", is_inexact ? "exp" : "copy",
                    (is_planted ? 100 : 200) + static_cast<int>(law),
                    law == Law::refusal     ? "misuse=null_input"
                    : law == Law::untouched ? "out.strides=2"
                    : law != Law::want      ? ""
                    : is_planted            ? "want=3"
                                            : "want=2")));
  }

  static std::vector<Law> laws_of_this_backend() {
    std::vector<Law> all;
    for (std::size_t law = 0; law < laws.size(); ++law) {
      if (must_be_claimed(static_cast<Law>(law))) continue;  // invariance_test.cpp has theirs
      if (GetParam().backend == Backend::emulator || !needs_the_emulator(static_cast<Law>(law)))
        all.push_back(static_cast<Law>(law));
    }
    return all;
  }
};

TEST_P(PlantedLaws, EachFaultIsReportedUnderItsLaw) {
  for (const Law law : laws_of_this_backend()) {
    const Outcome outcome = run(law, true);
    EXPECT_EQ(name_of(outcome.verdict), "fail") << name_of(law);
    EXPECT_EQ(name_of(outcome.law), name_of(law)) << outcome.detail;
  }
}

TEST_P(PlantedLaws, EachTwinPassesAndComesUnderThatLaw) {
  for (const Law law : laws_of_this_backend()) {
    const Outcome outcome = run(law, false);
    EXPECT_EQ(name_of(outcome.verdict), "pass") << name_of(law) << ": " << outcome.detail;
    EXPECT_TRUE(outcome.laws_applied[static_cast<std::size_t>(law)]) << name_of(law);
  }
}

TEST_P(PlantedLaws, ALawThatCouldNotBreakIsNotCounted) {
  const Outcome plain_copy = run(Law::exact, false);
  for (const Law law : {Law::plan, Law::refusal, Law::bound, Law::want, Law::uninitialised,
                        Law::barrier, Law::warp_mask, Law::deadlock})
    EXPECT_FALSE(plain_copy.laws_applied[static_cast<std::size_t>(law)]) << name_of(law);
  const Outcome refused = run(Law::refusal, false);
  for (const Law law :
       {Law::status, Law::written, Law::launch, Law::bounds, Law::alignment, Law::race})
    EXPECT_FALSE(refused.laws_applied[static_cast<std::size_t>(law)]) << name_of(law);
}

INSTANTIATE_TEST_SUITE_P(Emulator, PlantedLaws,
                         testing::Values(Form{Backend::emulator},
                                         Form{Backend::emulator, "one_for_each_law_as_source"}));
INSTANTIATE_TEST_SUITE_P(Gpu, PlantedLaws, testing::Values(Form{Backend::gpu}));

}  // namespace

}  // namespace assay::properties
