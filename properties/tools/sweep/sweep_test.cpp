#include "properties/tools/sweep/sweep.hpp"

#include <gtest/gtest.h>

#include "properties/contract/offers.hpp"
#include "properties/tests/command.hpp"
#include "properties/tools/sweep/value_judge.hpp"

namespace assay::properties {
namespace {

Sweep cast_of(DType dtype, DType output) {
  return {reference::Catalogue{}.find("cast"), dtype, output};
}

// Of one input, if the subject gave `code` for it.
SweepResult judged(const Sweep& sweep, reference::Real input, std::uint8_t code) {
  const std::array<char, 9> outputs{static_cast<char>(code)};
  return judge_values(sweep, whole_contract, static_cast<Index>(encode(sweep.dtype, input)), 1,
                      outputs.data());
}

TEST(Sweep, HoldsACastToFp8ToSaturationAndEvenTies) {
  for (const DType wide : {DType::f16, DType::f32}) {
    const Sweep to_e5m2 = cast_of(wide, DType::e5m2);
    EXPECT_EQ(judged(to_e5m2, HUGE_VAL, 0x7b).failures, 0);
    EXPECT_EQ(judged(to_e5m2, HUGE_VAL, 0x7b).worst_ulps, 0);
    EXPECT_EQ(judged(to_e5m2, HUGE_VAL, 0x7c).failures, 1) << "infinity";
    const Sweep to_e4m3 = cast_of(wide, DType::e4m3);
    EXPECT_EQ(judged(to_e4m3, 1000, 0x7e).failures, 0);
    EXPECT_EQ(judged(to_e4m3, 1000, 0x7f).failures, 1) << "NaN";
    EXPECT_EQ(judged(to_e4m3, 1.0625, 0x38).failures, 0);
    EXPECT_EQ(judged(to_e4m3, 1.0625, 0x39).failures, 1) << "a tie rounded up";
    EXPECT_EQ(judged(to_e4m3, -0x1p-14, 0x00).failures, 1) << "the sign of zero";
  }
}

// Its `run` takes every operand for i32, and only its `plan` declines other calls.
TEST(EmulatorSweep, RunsNothingThatTheSubjectDeclines) {
  const json sweeps = assay_json({"sweep", "--subject", faulty}, 77)["sweeps"];
  ASSERT_FALSE(sweeps.empty());
  for (const json& sweep : sweeps) EXPECT_EQ(sweep["verdict"], "unsupported") << sweep;
}

json swept(const std::string& dtype, int status) {
  const std::string subject = fixtures::module_directory() / "tests" / "liberties";
  json by_operation;
  const json results = assay_json({"sweep", "--subject", subject, "--dtype", dtype}, status);
  for (const json& sweep : results["sweeps"]) {
    if (sweep["verdict"] != "unsupported") by_operation[sweep["op"].get<std::string>()] = sweep;
  }
  return by_operation;
}

TEST(EmulatorSweep, AllowsWhatTheClaimAllows) {
  const json sweeps = swept("f16", 0);
  EXPECT_EQ(sweeps["relu"]["inputs"], 65536);
  EXPECT_GT(sweeps["sqrt"]["worst_ulps"], 1);
  EXPECT_EQ(sweeps["abs"]["inputs"], 2 * (0x5c00 + 1));  // up to 256
  EXPECT_EQ(sweeps["neg"]["inputs"], 65536);
}

TEST(EmulatorSweep, FailsTheSameKernelsUnderPlainClaims) {
  const json sweeps = swept("bf16", 1);
  for (const char* op : {"relu", "sqrt", "abs"}) EXPECT_EQ(sweeps[op]["verdict"], "fail") << op;
}

}  // namespace
}  // namespace assay::properties
