// The assay command as scripts see it.
#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

TEST(Emulator, CheckCountsItsCasesAndEdges) {
  const json results = assay_json({"check", "--seed", "1", "--cases", "900"}, 0);
  EXPECT_EQ(results["cases"], 900);
  EXPECT_EQ(results["backend"], "emulator");
  EXPECT_EQ(results["failures"], json::array());
  for (const char* edge : {"empty", "odd_half", "index64", "multi_block_atomic"})
    EXPECT_GT(results["edges"][edge], 0) << edge;
}

TEST(Emulator, ShardsAddUpToTheWholeRun) {
  const auto edges = [](const char* shard) {
    return assay_json({"check", "--seed", "4", "--cases", "301", "--shard", shard}, 0)["edges"];
  };
  const json whole = edges("0/1");
  const json even = edges("0/2");
  const json odd = edges("1/2");
  for (const auto& [edge, count] : whole.items())
    EXPECT_EQ(even[edge].get<int>() + odd[edge].get<int>(), count) << edge;
}

TEST(Emulator, AFailurePrintsACommandThatReplaysAndIsSaved) {
  const std::filesystem::path folder =
      std::filesystem::path(testing::TempDir()) / ("assay results " + std::to_string(getpid()));
  const json results =
      assay_json({"check", "--subject", faulty, "--op", "cast", "--dtype", "i32", "--family",
                  "small", "--seed", "0", "--cases", "400", "--out", folder},
                 1);
  const Captured replayed = run_and_capture({"sh", "-c", results["failures"][0]["replay"]}, true);
  EXPECT_EQ(replayed.exit_status, 1);
  EXPECT_THAT(replayed.output, HasSubstr("output[36]: got 1835887981, want -1, bound exact"));
  EXPECT_EQ(
      assay({"replay", "--subject", faulty, folder / "emulator-seed0-shard0of1.cases"}).exit_status,
      1);
  remove_all(folder);
}

TEST(Emulator, ReplayShowsGotAgainstWant) {
  const json results =
      assay_json({"replay", "op=neg dtype=f16 shape=4 values=list:0,inf,nan,0.5",
                  "op=sum dtype=i64 shape=2 values=list:9007199254740992,1 want=5"},
                 1)["results"];
  EXPECT_EQ(results[0]["verdict"], "pass");
  EXPECT_EQ(results[0]["got"], json({"-0", "-inf", "nan", -0.5}));
  EXPECT_EQ(results[1]["law"], "want");
  EXPECT_EQ(results[1]["want"], json::array({9007199254740993}));
}

TEST(Emulator, BadUsageExitsWith2AndNamesTheCause) {
  const std::pair<std::vector<std::string>, const char*> usages[] = {
      {{"check", "--op", "summ"}, "'summ' is not an operation"},
      {{"check", "--op", "exp", "--dtype", "i32"}, "none of the selected"},
      {{"check", "--op", "exp,add", "--dtype", "i32"}, "does not claim exp on any selected dtype"},
      {{"check", "--subject", declared, "--op", "max,neg"}, "does not claim neg"},
      {{"check", "--subject", declared, "--dtype", "f32,i8"}, "does not claim i8"},
      {{"sweep", "--op", "exp,sum"}, "sum is in none of these sweeps"},
      {{"check", "--time", "nan"}, "--time: 'nan' is not a number"},
      {{"check", "--shard", "2/2"}, "--shard"},
      {{"check", "--cases", "0"}, "--cases"},
      {{"check", "--subject", "nobody"}, "no subject 'nobody'"},
      {{"replay", "missing.cases"}, "missing.cases"},
      {{"replay", "/dev/null"}, "no case"},
      {{"replay", "op=sum dtype=f32 shape=3 colour=red"}, "'colour=red': unknown key"},
      {{"replay", "/dev/zero"}, "limit of 64 MiB"},
      {{"replay", "/"}, "Is a directory"},
      {{"report", "nowhere"}, "cannot read nowhere"},
      {{"bench", "nothing"}, "add_f32"}};
  for (const auto& [arguments, cause] : usages) {
    const Captured captured = assay(arguments);
    EXPECT_EQ(captured.exit_status, 2) << cause;
    EXPECT_THAT(captured.output, HasSubstr(cause));
  }
}

TEST(Emulator, NumbersAreDecimal) {
  const json results = assay_json({"check", "--op", "neg", "--cases", "010", "--seed", "011",
                                   "--jobs", "08", "--timeout", "090"},
                                  0);
  EXPECT_EQ(results["cases"], 10);
  EXPECT_EQ(results["seed"], 11);
}

TEST(Emulator, ClaimsThatAShortRunMissesGetExtraCases) {
  const json results = assay_json({"check", "--op", "cast", "--seed", "1", "--cases", "3"}, 0);
  EXPECT_EQ(results["cases"], 3);
  EXPECT_EQ(results["claims"].size(), 99);
  for (const auto& [claim, counts] : results["claims"].items())
    EXPECT_GT(counts["pass"], 0) << claim;
  EXPECT_GE(results["extra_cases"], 96);
}

TEST(Emulator, ANamedOperationThatAModuleDeclinesIsAGap) {
  expect_output({"check", "--subject", faulty, "--op", "copy,sum", "--dtype", "i32", "--family",
                 "small", "--seed", "1", "--cases", "400"},
                77, "GAP: sum was never tried");
}

TEST(Emulator, ALongCaseFileIsReadInFlatMemory) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "ASan maps more than the limit";
#endif
  const Folder folder;
  std::string lines;
  while (lines.size() < 20 << 20) lines += "op=neg dtype=f32 shape=1\n";
  // Held as cases, these lines would take 500 MB.
  const Captured captured =
      run_and_capture({"sh", "-c", "ulimit -d 100000; exec \"$0\" save \"$1\" --to \"$2\"", program,
                       folder.with("long.cases", lines), folder / "short.cases"},
                      true);
  EXPECT_THAT(captured.output, HasSubstr("1 saved, 838860 there already"));
}

TEST(Emulator, ARunThatExecutesNothingExitsWith77) {
  EXPECT_EQ(assay({"check", "--subject", faulty, "--op", "sum", "--cases", "20"}).exit_status, 77);
  EXPECT_EQ(assay({"replay", "op=copy dtype=f64 shape=1000000x1000000"}).exit_status, 77);
  EXPECT_EQ(assay({"bench"}).exit_status, 77);
  EXPECT_EQ(run_and_capture({"env", "CUDA_VISIBLE_DEVICES=", program, "check", "--backend", "gpu"})
                .exit_status,
            77);
}

}  // namespace
}  // namespace assay::properties
