// Subjects on the PTX emulator, as a user meets them.
#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Not;

const std::string habits = fixtures::module_directory() / "tests" / "device_habits";

std::string line_for(const std::string& op, const std::string& rest = "shape=100") {
  return "op=" + op + " dtype=f32 values=const:2 " + rest;
}

json replay(const std::string& line, int status, Words more = {}) {
  more.insert(more.begin(), {"replay", "--subject", habits, line});
  return assay_json(more, status)["results"][0];
}

void expect_failure(const std::string& op, const std::string& law, const std::string& pattern) {
  const json result = replay(line_for(op), 1);
  EXPECT_EQ(result["law"], law) << op;
  EXPECT_THAT(result["detail"].get<std::string>(), ContainsRegex(pattern));
}

TEST(EmulatorOfPtx, TheDevicesSideOfAnArchitectureTestRuns) {
  expect_failure("wrong_on_a_gpu", "exact", "got -2, want 2");
}

TEST(EmulatorOfPtx, ALaunchThatMayStartEarlyMustWaitForTheCallersKernel) {
  replay(line_for("early_and_waits"), 0);
  expect_failure("early", "race", "input a.*caller's previous kernel.*GridDependencySynchronize");
}

TEST(EmulatorOfPtx, StreamsAreOrderedAsTheHarnessOrdersThemOnAGpu) {
  replay(line_for("own_stream"), 0);
  replay(line_for("given_stream_in_a_graph", "shape=100 replays=2"), 0);
  expect_failure("own_stream_in_a_graph", "race", "the caller's previous kernel");
  expect_failure("two_streams", "race", "no stream, event or synchronisation");
}

TEST(EmulatorOfPtx, AWorkspaceIsSizedOnTheCasesOwnDevice) {
  replay(line_for("sized_by_the_device", "shape=100 sms=2"), 0, {line_for("sized_by_the_device")});
}

TEST(EmulatorOfPtx, AStrayAccessNamesTheOperandThatItsAddressCameFrom) {
  expect_failure("reads_past", "bounds", "byte 400 of input a .400 bytes.*device_habits.cu:[0-9]+");
  expect_failure("host_reads", "bounds", "the host.*byte 0 of input a.*device memory");
}

TEST(EmulatorOfPtx, AFindingOutlivesALauncherThatExits) {
  expect_failure("exits_on_errors", "bounds", "of input a");
  EXPECT_THAT(assay({"replay", "--subject", habits, line_for("exits_on_errors")}).output,
              Not(HasSubstr("CUDA_CHECK")));
}

TEST(EmulatorOfPtx, ATrapIsACrashWithItsLine) {
  const json result = replay("op=traps dtype=f32 shape=1 values=const:-1", 1);
  EXPECT_EQ(result["law"], "crash");
  EXPECT_THAT(result["detail"].get<std::string>(), HasSubstr("device_habits.cu:"));
}

TEST(EmulatorOfPtx, AWarningIsShownAndFailsOnlyAStrictRun) {
  Words check{"check", "--subject", habits, "--op",   "same_value", "--family",
              "small", "--cases",   "20",   "--seed", "1"};
  const json lenient = assay_json(check, 0);
  EXPECT_THAT(lenient["caveats"].dump(), HasSubstr("though the value stays the same"));
  EXPECT_GT(lenient["warnings"][0]["cases"], 1);
  check.emplace_back("--strict");
  const json failure = assay_json(check, 1)["failures"][0];
  EXPECT_EQ(failure["law"], "race");
  EXPECT_THAT(failure["replay"].get<std::string>(), HasSubstr(" --strict "));
}

TEST(EmulatorOfPtx, WhatCannotBeEmulatedIsNamedAndNeverPasses) {
  const json results = assay_json({"check", "--subject", habits, "--op", "textured_if_long",
                                   "--family", "small", "--cases", "200", "--seed", "1"},
                                  77);
  EXPECT_GT(results["passed"], 0);
  EXPECT_THAT(results["gaps"].dump(), ContainsRegex("did not run: cannot emulate: .*tex"));
}

TEST(EmulatorOfPtx, ACaseAfterAFailureStartsFromCleanVariables) {
  const json results =
      assay_json({"replay", "--subject", habits, line_for("counts_blocks", "shape=7"),
                  line_for("counts_blocks", "shape=8")},
                 1)["results"];
  EXPECT_EQ(results[0]["law"], "race");
  EXPECT_EQ(results[1]["verdict"], "pass");
}

TEST(EmulatorOfPtx, SlowIsNoHang) {
  replay(line_for("slow", "shape=16384"), 0, {"--timeout", "1"});
}

class EmulatorOfASourceFile : public testing::Test {
 protected:
  EmulatorOfASourceFile() { setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1); }
  ~EmulatorOfASourceFile() override { unsetenv("XDG_CACHE_HOME"); }

  void expect_check(Words more, int status, const testing::Matcher<std::string>& output) {
    more.insert(more.begin(), {"check", "--subject", source, "--family", "small", "--cases", "50"});
    const Captured captured = assay(more);
    EXPECT_EQ(captured.exit_status, status) << captured.output;
    EXPECT_THAT(captured.output, output);
  }

  Folder folder;
  std::string header = folder.with("the sign.cuh", "#define SIGN -");
  std::string source = folder.with("my kernels.cu", R"(
#include <assay/subject.hpp>
#include "the sign.cuh"
__global__ void negate(const float* in, float* out, long count) {
  for (long each = threadIdx.x; each < count; each += 32)
    out[each] = __CUDA_ARCH_LIST__ == BAD_ARCH ? 0 : SIGN in[each];
}
ASSAY_SUBJECT("mine", subject) {
  subject.add<float>("neg", {}, [](const auto& call) { negate<<<1, 32>>>(call.a, call.out, call.count); });
})");
};

TEST_F(EmulatorOfASourceFile, IsCompiledAgainOnlyWhenAHeaderOrAFlagChanges) {
  expect_check({"-DBAD_ARCH=800"}, 0, AllOf(HasSubstr("Compiling"), HasSubstr("as sm_90")));
  expect_check({"-DBAD_ARCH=800"}, 0, Not(HasSubstr("Compiling")));
  expect_check(
      {"-DBAD_ARCH=800", "--arch", "sm_80"}, 1,
      AllOf(HasSubstr("as sm_80"), HasSubstr("kernels.cu' '-DBAD_ARCH=800' '--arch=sm_80'")));
  header = folder.with("the sign.cuh", "#define SIGN +");
  expect_check({"-DBAD_ARCH=800"}, 1, HasSubstr("FAILED law exact"));
}

TEST_F(EmulatorOfASourceFile, ThatIsSavedAsItsCompilingStartsIsStillChecked) {
  last_write_time(std::filesystem::path(header),
                  std::filesystem::file_time_type::clock::now() + std::chrono::milliseconds(300));
  expect_check({"-DBAD_ARCH=800"}, 0, HasSubstr(" passed, 0 failed"));
}

TEST_F(EmulatorOfASourceFile, ThatDoesNotCompileIsBadInput) {
  expect_check({}, 2, AllOf(HasSubstr("BAD_ARCH"), HasSubstr("nvcc could not compile")));
  source = folder / "absent.cu";
  expect_check({}, 2, HasSubstr("there is no subject"));
}

TEST(EmulatorOfPtx, AModuleThatItCannotRunIsRefusedWithTheCause) {
  const Folder folder;
  std::filesystem::copy_file(habits + ".gpu.so", folder / "static.so");
  expect_output({"check", "--subject", folder / "static.so"}, 77, "-cudart shared");
  expect_output({"check", "--subject", habits, "--arch", "sm_75"}, 77, "does not run on sm_75");
}

}  // namespace
}  // namespace assay::properties
