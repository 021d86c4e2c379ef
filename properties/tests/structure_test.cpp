// Large and wide cases of signatures that cannot simply be cut into rows.
#include "properties/campaign/weighing.hpp"
#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

const std::string subject = fixtures::module_directory() / "tests" / "structures";

json check(const std::string& op, int status, const std::string& cases,
           const std::string& search = "guided") {
  return assay_json({"check", "--subject", subject, "--op", op, "--seed", "1", "--cases", cases,
                     "--max-failures", "1", "--search", search},
                    status);
}

json replay(const std::string& op, const std::string& rest, int status) {
  return assay_json({"replay", "--subject", subject, "op=" + op + " dtype=f32 " + rest},
                    status)["results"][0];
}

TEST(EmulatorStructure, ATablePast32BitsIsJudgedOnTheRowsThatItsIndicesName) {
  const std::string rest = "dims=V:4200000,D:1024,N:2 ids.values=list:4199999,4194304 mode=sample";
  for (const std::string op : {"read_rows", "write_rows"}) {
    EXPECT_EQ(replay(op, rest, 1)["law"], "exact");
    EXPECT_EQ(replay(op + "_twin", rest, 0)["sampled"], true);
  }
  replay("write_rows_twin", "dims=V:4200000,D:1024,N:2 ids.values=list:-1,300000 mode=sample", 0);
}

TEST(EmulatorStructure, ARunFindsAnOffsetIntoATableThatWraps) {
  for (const char* op : {"read_rows", "write_rows"})
    EXPECT_THAT(check(op, 1, "400")["failures"][0]["case"], HasSubstr("mode=sample"));
  check("read_rows_twin,write_rows_twin", 0, "400");
}

TEST(EmulatorStructure, ATableWhoseRowNumbersMatterGivesNoVerdict) {
  for (const char* op : {"read_the_row_before", "read_a_vocabulary"})
    replay(op, "dims=V:5000000,N:1 table.values=normal:0,1 ids.values=const:4000000 mode=sample",
           77);
}

TEST(EmulatorStructure, PitchesReachPast32BitsUnlessTheClaimLimitsItsSize) {
  EXPECT_THAT(check("unsigned_pitch", 1, "500", "off")["failures"][0]["case"],
              HasSubstr("x.strides="));
  EXPECT_GT(check("unsigned_pitch_twin", 0, "500")["edges"]["index64"], 0);
  EXPECT_EQ(check("int_pitch_on_purpose", 0, "500")["edges"]["index64"], 0);
}

TEST(EmulatorStructure, ALongSumIsJudgedWhole) {
  const std::string rest = "dims=N:1048577 x.values=const:1";
  EXPECT_EQ(replay("sum_stops_at_2_20", rest, 1)["law"], "exact");
  replay("sum_stops_at_2_20_twin", rest, 0);
}

TEST(EmulatorStructure, ARecurrenceIsNeverBlamedForWhereItsRowWasCut) {
  const std::string rest = "dims=M:2,N:40000 x.values=normal:0,1 mode=sample marks.values=const:";
  replay("carry_at_0", rest + "0", 0);
  // No probe has this mark, so only the case's own data shows the tie.
  replay("carry_at_77", rest + "77", 77);
}

TEST(EmulatorStructure, AResultThatSeldomDependsOnItsPlaceIsNeverBlamed) {
  replay("drop_by_place", "dims=N:100900000 mode=sample", 77);
}

TEST(EmulatorStructure, WideIntegersIncludeTheExtremesThatPaddingUses) {
  EXPECT_THAT(check("pads_with_the_largest", 1, "500", "off")["failures"][0]["case"],
              HasSubstr("2147483647"));
  check("pads_with_the_largest_twin", 0, "500");
}

TEST(EmulatorStructure, AnEmptyCaseWithALongAxisDoesNotHangItsReference) {
  EXPECT_THAT(replay("carry_at_0", "dims=M:300000000,N:0 mode=sample", 77)["verdict"],
              testing::AnyOf("unsupported", "skipped"));
}

TEST(EmulatorStructure, ADimensionThatCountsTwiceIsKeptShort) {
  Worker worker({subject, fixtures::Backend::emulator});
  const Declaration declaration = weighed(worker.greeting().declaration, {}, worker);
  const auto powers_of = [&](const char* op) {
    return declaration.find_claim(op, DType::f32, DType::f32)->definition.powers;
  };
  EXPECT_THAT(powers_of("sum_distances"), testing::ElementsAre(2));
  EXPECT_THAT(powers_of("sum_stops_at_2_20"), testing::ElementsAre(1));
  EXPECT_THAT(powers_of("read_rows"), testing::ElementsAre(1, 1, 1));
  EXPECT_GE(check("sum_distances", 0, "300")["passed"], 285);
}

TEST(EmulatorStructure, NarrowIntegersComeInRunsOfTheirExtremes) {
  EXPECT_THAT(check("squares_in_32_bits", 1, "300")["failures"][0]["case"], HasSubstr("-32768"));
  check("squares_in_32_bits_twin", 0, "300");
}

}  // namespace
}  // namespace assay::properties
