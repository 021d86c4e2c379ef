// Verdicts that are easiest to provoke from Python.
#include "properties/campaign/known_failure_filter.hpp"
#include "properties/case/line.hpp"
#include "properties/tests/python.hpp"

namespace assay::properties {
namespace {

using testing::Contains;

const Words small_run{"--seed", "1", "--family", "small", "--cases", "600"};

Words with(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

TEST_F(Python, AClaimThatNeverRunsIsNamedEverywhere) {
  const std::string source = R"(
assay.kernel("neg", ["f32"])(lambda a: -a)
@assay.kernel("abs", ["f32"])
def starved(a): raise MemoryError
)";
  const Words check = command("check", source, with(small_run, {"--out", folder_ / "out"}));
  expect_output(check, 77, "GAP: abs f32 was never tried");
  EXPECT_EQ(assay_json(check, 77)["untried"], json({"abs f32"}));
  expect_output(
      {"report", folder_ / "out", "--out", folder_ / "page.html", "--junit", folder_ / "junit.xml"},
      77, "abs f32 was never tried");
  for (const char* file : {"page.html", "junit.xml"})
    EXPECT_THAT(fixtures::read_file(folder_ / file), HasSubstr("abs f32 was never tried"));
}

TEST_F(Python, AClaimThatSeldomRunsStandsOut) {
  const std::string source = R"(
@assay.kernel("neg", ["f32"])
def fussy(a):
    if a.size != 1: raise assay.Unsupported("only one element")
    return -a
)";
  expect_output(command("check", source, small_run), 0, "CAVEAT: neg f32 ran only ");
  EXPECT_THAT(assay_json(command("check", source, small_run), 0)["caveats"].get<Words>(),
              Contains(HasSubstr(" of its 600 cases")));
}

TEST_F(Python, ASignatureIsHeldOnlyToTheSizesThatItClaims) {
  const auto limited_to = [](const std::string& most) {
    return R"(
@assay.operation("x: f32[M,N] -> y: f32[M,N]", reference=lambda x: -x, max_elements=)" +
           most + R"()
def negate(x): return -x if x.size <= 12 else x
)";
  };
  const json results = assay_json(command("check", limited_to("12"), small_run), 0);
  EXPECT_GT(results["claims"].front()["pass"], 20);
  expect_output(command("check", limited_to("24"), small_run), 1, "FAILED");
}

TEST_F(Python, DefinitionsHideBuiltInsAndIntegersStayWhole) {
  const std::string source = R"(
assay.kernel("dot", ["f32"], expression="a + a")(lambda a: a + a)
assay.kernel("dot", ["i64"], reference=lambda a, b: a ^ b)(lambda a, b: a ^ b)
assay.kernel("swiglu", ["f16"], reference=lambda a: -a)(lambda a: -a)
assay.kernel("swiglu", ["f64"], reference=lambda a: abs(a))(lambda a: abs(a))
)";
  const json results = assay_json(command("check", source, small_run), 0);
  for (const auto& [claim, counts] : results["claims"].items())
    EXPECT_GT(counts["pass"], 20) << claim;
  expect_output(command("replay", source,
                        {"op=dot dtype=i64 shape=1 values=const:9007199254740993 b.values=const:2 "
                         "want=9007199254740995"}),
                0, "1 passed");
}

TEST_F(Python, AKnownFailureStandsOnlyForTheSizesThatItReaches) {
  const auto check = [&](const std::string& known_fault, int size, const std::string& new_fault,
                         int status) {
    const std::string source = "assay.kernel('neg', ['f32'])(lambda a: a if (n := a.size) and (" +
                               known_fault + " or " + new_fault + ") else -a)";
    const std::string known =
        folder_.with("known", "op=neg dtype=f32 shape=" + std::to_string(size) + " fails=exact");
    SCOPED_TRACE(source);
    return assay_json(
        command("check", source,
                {"--seed", "1", "--cases", "2500", "--search", "off", "--expectations", known}),
        status);
  };
  const std::pair<const char*, int> faults[] = {
      {"n == 7", 7}, {"n % 2", 1}, {"n < 32", 1}, {"n % 256 == 1", 1}, {"n % 7 == 0", 7}};
  for (const auto& [fault, size] : faults) {
    EXPECT_GT(check(fault, size, "False", 0)["expected"], 0);
    const Words lines = failing_lines(check(fault, size, "n > 100", 1));
    ASSERT_EQ(lines.size(), 1) << fault;
    EXPECT_GT(resolve(parse_line(lines[0])).count, 100) << lines[0];
  }
}

// Whether these show at a length is a matter of chance, which must not make them look new.
TEST_F(Python, AKnownFailureOfRoundingOrOfALostElementCoversEveryLength) {
  const std::string source = R"(
np.seterr(all="ignore")
assay.kernel("sum", ["f16"])(lambda a: np.cumsum(a)[-1] if a.size else a.sum())
assay.kernel("prod", ["f16"])(lambda a: np.cumprod(a)[-1] if a.size else a.prod())
assay.kernel("min", ["i32"])(lambda a: a.ravel()[: max(a.size - 1, 1)].min())
assay.kernel("sum", ["i32"])(lambda a: a.ravel()[: a.size // 2 * 2].sum())
)";
  const std::string known = folder_.with("known", R"(
op=sum dtype=f16 shape=3 values=list:22.171875,48.96875,82.1875 fails=exact
op=prod dtype=f16 shape=3 values=list:1.01953125,1.025390625,0.98583984375 fails=exact
op=min dtype=i32 shape=2 values=list:1,0 fails=exact
op=sum dtype=i32 shape=1 fails=exact
)");
  const json results = assay_json(
      command("check", source, {"--seed", "1", "--cases", "6000", "--expectations", known}), 0);
  for (const auto& [claim, counts] : results["claims"].items())
    EXPECT_GT(counts["expected"], 20) << claim;
  EXPECT_THAT(results["caveats"].get<Words>(),
              Contains(HasSubstr("let through as known failures")));
}

// At 12 elements both of the case's planted values land on the last, and the wrong one would win.
TEST_F(Python, AKnownFailureCoversACaseWhosePlantedValuesWouldCollide) {
  const std::string source = R"(
assay.kernel("min", ["i32"])(lambda a: a.min() + (a.size == 2) if a.size < 3 else a.ravel()[:-1].min())
)";
  const WorkerSettings settings{command("check", source, {}).back(), fixtures::Backend::host};
  const Case line = parse_line("op=min dtype=i32 shape=2");
  KnownFailureFilter filter({{{line, Fingerprint::of(line, Law::exact)}}, {}, {}}, settings);
  EXPECT_TRUE(filter.covers(parse_line("op=min dtype=i32 shape=60 set=59:-5,14:5"), Law::exact));
}

TEST_F(Python, AHangOnImportIsNamedWithItsLine) {
  const Captured run = assay(command("check", "import time\ntime.sleep(1000)", {"--timeout", "1"}));
  EXPECT_EQ(run.exit_status, 2);
  EXPECT_THAT(run.output,
              testing::AllOf(HasSubstr("still loading after 1 s"), HasSubstr("mine.py\", line 3"),
                             HasSubstr("hangs while it is loaded")));
}

TEST_F(Python, AHangIsSeenUnderASignalHandlerAndInAReference) {
  const std::string source = R"(
import signal, time
signal.signal(signal.SIGALRM, signal.SIG_IGN)
assay.kernel("neg", ["f32"])(lambda a: time.sleep(1000))
assay.kernel("mine", ["f32"], reference=lambda a: time.sleep(1000))(lambda a: a)
)";
  expect_output(command("replay", source, {"--timeout", "1", "op=neg dtype=f32 shape=1"}), 1,
                "the subject did not finish");
  expect_output(command("replay", source, {"--timeout", "1", "op=mine dtype=f32 shape=1"}), 1,
                "reference, and not its kernel");
}

TEST_F(Python, ASlowCompilerIsNoHangButWhatFollowsItMayBe) {
  const std::string source = R"(
import time
from assay._compiling import compiling
wait = compiling()(time.sleep)
assay.kernel("neg", ["f32"])(lambda a: wait(1.5) or -a)
assay.kernel("abs", ["f32"])(lambda a: wait(0) or time.sleep(1000))
)";
  expect_output(command("replay", source, {"--timeout", "1", "op=neg dtype=f32 shape=1"}), 0,
                "pass");
  expect_output(command("replay", source, {"--timeout", "1", "op=abs dtype=f32 shape=1"}), 1,
                "the subject did not finish");
}

TEST_F(Python, AForkIsNamedOnlyIfItsCopyReturns) {
  const std::string claim = "\nassay.kernel('neg', ['f32'])";
  const Words line{"op=neg dtype=f32 shape=2"};
  expect_output(command("check", "import os; os.fork()" + claim + "(lambda a: -a)", {}), 2,
                "it forked");
  expect_output(command("replay", "import os" + claim + "(lambda a: (os.fork(), -a)[1])", line), 1,
                "it forked");
  expect_output(
      command("replay", "import os" + claim + "(lambda a: (os.fork() or os._exit(0), -a)[1])",
              line),
      0, "1 passed");
  expect_output(
      command("replay", "import os" + claim + "(lambda a: (os.write(3, b'x\\n'), -a)[1])", line), 2,
      "wrote to descriptor 3");
}

}  // namespace

}  // namespace assay::properties
