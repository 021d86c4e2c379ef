// Operations with a signature, through the command.
#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

using testing::ContainsRegex;

const std::string subject = fixtures::module_directory() / "tests" / "signatures";

json check(const std::string& op, int status, Words more = {}) {
  more.insert(more.begin(), {"check", "--subject", subject, "--op", op, "--family", "small",
                             "--cases", "200", "--seed", "1"});
  return assay_json(more, status);
}

TEST(EmulatorOfSignatures, GeneratedCasesKeepToConstraintsRangesAndLayouts) {
  for (const char* op : {"scale", "put"}) EXPECT_GE(check(op, 0)["passed"], 190) << op;
  EXPECT_GT(check("scale", 0)["edges"]["strided"], 20);
}

TEST(EmulatorOfSignatures, AWrongSecondOutputShrinksWithinTheConstraintsAndTravels) {
  const Folder folder;
  const json results = check("wide_rows_have_a_wrong_first", 1, {"--out", folder / "out"});
  EXPECT_THAT(results["failures"][0]["case"].get<std::string>(), HasSubstr(" dims=N:24"));
  EXPECT_THAT(results["failures"][0]["detail"].get<std::string>(), HasSubstr("first[0]: got"));
  const std::string record = folder / "out/emulator-seed1-shard0of1-failure1.json";
  expect_output({"replay", "--subject", subject, record}, 1, "The failure reproduces");
  expect_output({"report", folder / "out", "--out", folder / "page.html", "--json"}, 1,
                "dims=N:24");
}

TEST(EmulatorOfSignatures, OutputsThatMayBeAnythingNeedNotBeWrittenButTheRestMustRepeat) {
  EXPECT_GE(check("leaves_free_outputs", 0)["passed"], 190);
  assay_json({"replay", "--subject", subject, "op=leaves_free_outputs dtype=f32 dims=M:400000"}, 0);
  EXPECT_EQ(check("leaves_free_outputs_and_varies", 1)["failures"][0]["law"], "repeatable");
}

TEST(EmulatorOfSignatures, ShardsAddUp) {
  int passed = 0;
  for (const char* shard : {"0/2", "1/2"})
    passed += check("put", 0, {"--shard", shard})["passed"].get<int>();
  EXPECT_EQ(passed, check("put", 0)["passed"]);
}

TEST(EmulatorOfSignatures, ALineNamesDimensionsAndOperands) {
  const auto replay = [](const std::string& rest) {
    return Words{"replay", "--subject", subject, "op=scale dtype=f32 " + rest};
  };
  const json result = assay_json(
      replay("dims=N:4 batch=2 x.strides=9,1 x.values=iota gain.values=const:10 shift.value=2"), 0);
  EXPECT_EQ(result["results"][0]["got"], json({2, 12, 22, 32, 42, 52, 62, 72}));
  expect_output(replay("dims=N:6"), 77, "it claims only N % 4 == 0");
  expect_output(replay("dims=M:4"), 2, "NAME:EXTENT, for one of N");
  expect_output(replay("dims=N:4 z.offset=1"), 2, "no such operand");
  expect_output(replay("shape=4"), 2, "dims, batch and OPERAND.KEY");
}

TEST(EmulatorOfSignatures, AFailureNamesTheWordThatWouldAllowIt) {
  const std::string notes = check("cut_product", 1)["failures"][0]["notes"].dump();
  EXPECT_THAT(notes, ContainsRegex("a = .*b = .*past the bound.*with the precision 'tf32'"));
  EXPECT_THAT(check("cut_product_as_claimed", 0)["let_through"].dump(), HasSubstr("got"));
}

TEST(EmulatorOfSignatures, ABrokenReferenceGivesItsCauseAndNoVerdict) {
  for (const auto& [op, cause] : {std::pair{"reference_overruns", "'y' has no index"},
                                  {"reference_forgets", "leaves an element of y unset"}}) {
    const json results = check(op, 77);
    EXPECT_EQ(results["failed"], 0);
    EXPECT_THAT(results["gaps"].dump(), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace assay::properties
