// Python subjects, on NumPy's arrays and, with a GPU, on PyTorch's and CuPy's.
#include "properties/tests/python.hpp"

namespace assay::properties {
namespace {

TEST_F(Python, TheExampleHasOneWrongFunction) {
  const json results = assay_json({"check", "--backend", "auto", "--subject",
                                   std::string(ASSAY_SOURCE_DIR) + "/docs/examples/kernels.py",
                                   "--seed", "1", "--cases", "1500"},
                                  1);
  EXPECT_EQ(results["backend"], "host");
  EXPECT_THAT(failing_lines(results), testing::Each(HasSubstr("op=logsumexp")));
  EXPECT_GT(results["operations"]["leaky_relu"]["pass"], 100);
}

TEST_F(Python, FunctionsGetTheGuardedBuffersThemselves) {
  const std::string overrun = R"(
@assay.kernel("neg", ["f32"])
def neg(a, out):
    np.negative(a, out=out)
    np.lib.stride_tricks.as_strided(out, (out.size + 1,))[-1] = 0
)";
  expect_output(command("replay", overrun, {"op=neg dtype=f32 shape=5"}), 1,
                "byte 20 of the output (20 bytes) changed");
}

TEST_F(Python, HostReferencesDefineOperations) {
  const std::string source = R"(
assay.kernel("floor", ["f32"], reference=lambda a: np.floor(a))(lambda a: np.floor(a))
assay.kernel("flip", ["i32"], reference=lambda row: row[::-1], form=assay.Form.ROWS)(lambda a, axis: np.flip(a, axis))
assay.kernel("zeros", ["u8>i64"], reference=lambda row: row.count(0), form=assay.Form.REDUCTION, takes=assay.Takes.MANY_AXES)(
    lambda a, axes: np.sum(a <= 1, axes))
)";
  const json results = assay_json(
      command("check", source, {"--seed", "1", "--cases", "600", "--family", "small"}), 1);
  EXPECT_THAT(failing_lines(results), testing::ElementsAre(HasSubstr("op=zeros")));
  for (const char* op : {"floor", "flip"}) EXPECT_GT(results["operations"][op]["pass"], 50) << op;
}

TEST_F(Python, AnExceptionOrAWrongResultTypeFailsTheCall) {
  const Words line{"op=neg dtype=f32 shape=2"};
  const std::string claim = "assay.kernel('neg', ['f32'])";
  expect_output(command("replay", claim + "(lambda a: 1 / 0)", line), 1, "ZeroDivisionError");
  expect_output(command("replay", claim + "(lambda a: -a.astype('f8'))", line), 1,
                "float64 (2,), not float32 (2,)");
  expect_output(
      command("replay", "def f(a): raise assay.Unsupported('not today')\n" + claim + "(f)", line),
      77, "not today");
}

TEST_F(Python, ABadFileIsRefusedWithItsLineAndTheCause) {
  const std::pair<const char*, const char*> sources[] = {
      {"", "no function with @assay.kernel"},
      {"\nundefined", "mine.py:3: NameError"},
      {"assay.kernel('sum', ['f17'])", "'f17' is not DTYPE"},
      {"assay.kernel('summ', ['f32'])(abs)", "no such operation"},
      {"assay.kernel('exp', ['i32'])(abs)", "does not go from i32 to i32"},
      {"assay.kernel('abs', ['f32'], alignment=3)(abs)", "power of two"},
      {"assay.kernel('abs', ['f32', 'f32'])(abs)", "claimed twice"},
      {"assay.kernel('mine', ['f32'], expression='a +')(abs)", "at character 4"}};
  for (const auto& [source, cause] : sources) expect_output(command("check", source, {}), 2, cause);
}

TEST_F(Python, FindsThatNumPySumsColumnsOfHalvesInHalf) {
  const json results = assay_json({"check", "--backend", "host", "--subject", "numpy", "--op",
                                   "sum,add,copy,argmax", "--seed", "1", "--cases", "4000"},
                                  1);
  EXPECT_THAT(failing_lines(results), testing::Each(HasSubstr("op=sum dtype=f16")));
}

TEST(Gpu, PythonFrameworksWorkOnTheGuardedBuffers) {
  for (const char* framework : {"torch", "cupy"}) {
    const Captured run = assay({"check", "--backend", "gpu", "--subject", framework, "--op",
                                "copy,add", "--dtype", "f32", "--cases", "500"});
    if (run.exit_status == 77) GTEST_SKIP() << run.output;
    EXPECT_EQ(run.exit_status, 0) << run.output;
  }
}

}  // namespace
}  // namespace assay::properties
