// The harness against a subject that is wrong on purpose.
#include <gmock/gmock.h>

#include "properties/tests/backends.hpp"

namespace assay::properties {
namespace {

class Harness : public OnBackend {
 protected:
  static WorkerSettings faulty() {
    const std::string file = std::string("faulty.") + name_of(GetParam()) + ".so";
    WorkerSettings settings =
        settings_on(GetParam(), fixtures::module_directory() / "tests" / file);
    settings.judging.timeout_seconds = 2;
    return settings;
  }

  static Tally check(const std::vector<const char*>& operations) {
    CampaignSettings settings{
        .worker = faulty(), .selection = {{}, {DType::i32}, {Family::small}}, .budget = {400}};
    for (const char* name : operations) settings.selection.operations.emplace_back(name);
    return run_campaign(settings);
  }
};

TEST_P(Harness, ShrinksAnUnwrittenLastElementToTheSmallestCase) {
  const Tally tally = check({"cast"});
  ASSERT_EQ(tally.failures.size(), 1);
  EXPECT_EQ(to_line(tally.failures[0].shrunk), "op=cast dtype=i32 shape=37");
  EXPECT_THAT(tally.failures[0].detail, testing::HasSubstr("output[36]"));
}

TEST_P(Harness, SeesAWritePastTheEnd) {
  const Outcome outcome =
      Worker(faulty()).run(parse_line("op=fill dtype=i32 shape=37 values=const:5"));
  EXPECT_EQ(name_of(outcome.verdict), "fail");
  EXPECT_EQ(outcome.law, GetParam() == Backend::gpu ? Law::untouched : Law::bounds);
}

TEST_P(Harness, APoisonThatEqualsTheRightValueHidesNothing) {
  const Outcome outcome =
      Worker(faulty()).run(parse_line("op=cast dtype=i32 shape=37 values=const:-1"));
  EXPECT_EQ(name_of(outcome.law), "written");
}

TEST_P(Harness, ShrinksACrashAndGoesOn) {
  const Tally tally = check({"neg", "copy", "copy"});
  ASSERT_EQ(tally.failures.size(), 1);
  EXPECT_EQ(name_of(tally.failures[0].law), "crash");
  EXPECT_EQ(to_line(tally.failures[0].shrunk), "op=neg dtype=i32 shape=37");
  EXPECT_GT(tally.by_operation.at("copy")[static_cast<std::size_t>(Verdict::pass)], 10);
  EXPECT_EQ(tally.executed() + tally.count(Verdict::unsupported) + tally.count(Verdict::skipped),
            400);
}

TEST_P(Harness, OutlivesAHangAndAnIllegalAccess) {
  Worker worker(faulty());
  for (const char* op : {"abs", "copy", "relu", "copy"})
    worker.submit(parse_line(std::string("dtype=i32 shape=40 op=") + op));
  EXPECT_EQ(name_of(worker.receive().law), "hang");
  EXPECT_EQ(name_of(worker.receive().verdict), "pass");
  EXPECT_EQ(worker.receive().law, GetParam() == Backend::gpu ? Law::crash : Law::bounds);
  EXPECT_EQ(name_of(worker.receive().verdict), "pass");
}

ASSAY_ON_BOTH_BACKENDS(Harness);

}  // namespace
}  // namespace assay::properties
