// Runs that end early, or whose output is lost, say so.
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

using fixtures::read_file;
using testing::Contains;

const std::string failing_check =
    "check --backend emulator --op cast --dtype i32 --family small --seed 0 --cases 400 --subject "
    "\"$1\"";

Captured in_a_shell(const std::string& script, const std::string& folder = "") {
  return run_and_capture({"sh", "-c", "exec 2>&1; " + script, program, faulty, folder});
}

TEST(Emulator, ARunThatIsCutShortLeavesAGap) {
  const Folder folder;
  const json results = assay_json({"check", "--op", "neg", "--family", "small", "--cases",
                                   "100000000", "--time", "1", "--out", folder / ""},
                                  0);
  EXPECT_EQ(results["ending"], "time");
  expect_output(
      {"check", "--op", "neg", "--family", "small", "--cases", "100000000", "--time", "0.2"}, 0,
      "was cut short by its time, after");
  EXPECT_THAT(results["gaps"].get<Words>(), Contains(HasSubstr("of 100000000 cases")));
  expect_output({"report", folder / "", "--out", folder / ""}, 77, "was cut short by its time");
  EXPECT_THAT(read_file(folder / "report.html"), HasSubstr("was cut short by its time"));
}

TEST(Emulator, ARunOfOnlyATimeLeavesNoGap) {
  const Folder folder;
  assay_json({"check", "--op", "neg", "--family", "small", "--time", "0.5", "--out", folder / ""},
             0);
  assay_json({"report", folder / "", "--out", folder / ""}, 0);
}

TEST(Emulator, ShardsOfDifferentCountsLeaveAGapUntilOneIsRunAgain) {
  const Folder folder;
  const auto run = [&](const char* shard, const char* cases) {
    assay_json({"check", "--op", "neg", "--cases", cases, "--shard", shard, "--out", folder / ""},
               0);
  };
  run("0/2", "200");
  run("1/2", "100");
  expect_output({"report", folder / "", "--out", folder / ""}, 77, "different --cases (100, 200)");
  run("1/2", "200");
  assay_json({"report", folder / "", "--out", folder / ""}, 0);
}

TEST(Emulator, AFullDiskHidesNoFailure) {
  const Folder folder;
  const Captured failed =
      in_a_shell("ulimit -f 0; \"$0\" " + failing_check + " --out \"$2\"", folder / "");
  EXPECT_EQ(failed.exit_status, 1);
  EXPECT_THAT(failed.output,
              testing::AllOf(HasSubstr("cannot write"), HasSubstr("op=cast dtype=i32 shape=37")));
  const Captured passed = in_a_shell(
      "ulimit -f 0; \"$0\" check --backend emulator --op neg --family small --cases 50 --out "
      "\"$2\"",
      folder / "");
  EXPECT_EQ(passed.exit_status, 2);
  EXPECT_THAT(passed.output, HasSubstr("50 passed"));
}

TEST(Emulator, OutputThatCannotBeWrittenIsAnError) {
  for (const char* arguments :
       {"replay --json 'op=neg dtype=f32 shape=1'", "replay 'op=neg dtype=f32 shape=1'",
        "list --json", "check --op neg --cases 9 --json", "--version"}) {
    const Captured captured = in_a_shell(std::string("\"$0\" ") + arguments + " >/dev/full");
    EXPECT_EQ(captured.exit_status, 2) << arguments;
    EXPECT_THAT(captured.output, HasSubstr("cannot write to standard output"));
  }
}

TEST(Emulator, AnInterruptedRunWritesItsSummaryAndItsFiles) {
  for (const int interrupt : {SIGINT, SIGTERM}) {
    const Folder folder;
    std::signal(interrupt, SIG_DFL);  // a shell starts its background jobs with SIGINT ignored
    // Cases of abs hang, so the interrupt finds workers that do not answer.
    const std::string script =
        "exec \"$0\" check --backend emulator --subject \"$1\" --op copy,abs --dtype i32 --family "
        "small --seed 0 --timeout 1000 --out \"$2\" >\"$2/printed\"";
    const pid_t run = fixtures::spawn({"sh", "-c", script, program, faulty, folder / ""}, {});
    const std::string stem = folder / "emulator-seed0-shard0of1";
    for (int waits = 0; waits < 6000 && !std::filesystem::exists(stem + ".json"); ++waits)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::this_thread::sleep_for(std::chrono::seconds(1));
    kill(run, interrupt);
    const int status = fixtures::wait_for(run);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == interrupt) << status;
    EXPECT_THAT(read_file(folder / "printed"),
                testing::AllOf(HasSubstr("did not finish"), HasSubstr("cases emulated")));
    EXPECT_EQ(json::parse(read_file(stem + ".json"))["ending"], "interrupt");
    EXPECT_THAT(read_file(stem + ".xml"), HasSubstr("<error"));
  }
}

TEST(Emulator, FailuresStandAtTheTopOfThePage) {
  const Folder folder;
  assay_json({"check", "--op", "neg", "--cases", "50", "--out", folder / "a"}, 0);
  in_a_shell("\"$0\" " + failing_check + " --out \"$2\"", folder / "b");
  assay_json({"report", folder / "", "--out", folder / ""}, 1);
  const std::string page = read_file(folder / "report.html");
  EXPECT_LT(page.find("shape=37"), page.find("<table"));
}

}  // namespace

}  // namespace assay::properties
