// Subjects with claims: their contracts, their own operations, and their expected failures.
#include "properties/tests/backends.hpp"
#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

const std::string definitions = fixtures::module_directory() / "tests" / "definitions";

class Declared : public OnBackend {
 protected:
  static json check(Words arguments, int status) {
    arguments.insert(arguments.begin(), {"check", "--subject", declared, "--backend",
                                         name_of(GetParam()), "--seed", "1", "--family", "small"});
    return assay_json(arguments, status);
  }
};

TEST_P(Declared, KernelsThatKeepTheirContractsPass) {
  const json results = check({"--dtype", "f32,f16", "--cases", "4000"}, 0);
  for (const char* op : {"distance", "swish", "hypot", "scan", "last", "max", "sum"})
    EXPECT_GT(results["operations"][op]["pass"], 100) << op;
  EXPECT_EQ(results["passed"].get<int>() + results["unsupported"].get<int>(), 4000);
  EXPECT_GT(results["reasons"]["unsupported"]["rows of seven"], 0);
  EXPECT_GT(results["reasons"]["unsupported"]["it does not claim strided inputs"], 0);
  EXPECT_EQ(results["versions"]["subject"], "1.2");
}

TEST_P(Declared, OneRunReportsEachFaultOnceAndShrunk) {
  const json results =
      check({"--dtype", "f64", "--op", "distance,swish,max", "--cases", "1500"}, 1);
  EXPECT_GT(results["failed"], 100);
  EXPECT_THAT(
      failing_lines(results),
      UnorderedElementsAre("op=distance dtype=f64 shape=0",
                           testing::ContainsRegex("op=distance dtype=f64 shape=(9|1[0-2])( |$)"),
                           "op=swish dtype=f64 shape=scalar values=const:-inf", HasSubstr("nan")));
}

TEST_P(Declared, EachKindOfHostReferenceCatchesItsFault) {
  for (const char* op : {"hypot", "scan", "last"}) {
    EXPECT_THAT(failing_lines(check(
                    {"--dtype", "f64", "--op", op, "--cases", "100", "--max-failures", "1"}, 1)),
                ElementsAre(HasSubstr(op)));
  }
}

TEST_P(Declared, ANarrowAccumulatorMustBeDeclared) {
  EXPECT_GT(check({"--dtype", "bf16", "--cases", "300"}, 1)["failed"], 0);
}

TEST_P(Declared, EachClaimIsJudgedByItsOwnDefinition) {
  const json results =
      assay_json({"check", "--subject", definitions, "--backend", name_of(GetParam()), "--seed",
                  "1", "--cases", "1500", "--family", "small"},
                 1);
  EXPECT_THAT(failing_lines(results), testing::Each(HasSubstr("op=lossy")));
  for (const char* claim : {"dot f32", "where f32", "where f64", "scale f32", "scale f64",
                            "flip i64", "same i64", "in_doubles i64"})
    EXPECT_GT(results["claims"][claim]["pass"], 20) << claim;
}

TEST_P(Declared, IntegersReachAReferenceWholeOrNotAtAll) {
  const auto replayed = [](const std::string& op, int status) {
    return assay_json({"replay", "--subject", definitions, "--backend", name_of(GetParam()),
                       "op=" + op + " dtype=i64 shape=1 values=const:4611686018427387907"},
                      status)["results"][0];
  };
  EXPECT_EQ(replayed("flip", 0)["want"][0], 4611686018427387906);
  EXPECT_EQ(replayed("same", 0)["want"][0], 4611686018427387907);
  EXPECT_EQ(replayed("lossy", 1)["law"], "exact");
  EXPECT_THAT(replayed("in_doubles", 77)["detail"], HasSubstr("works in doubles"));
}

ASSAY_ON_BOTH_BACKENDS(Declared);

TEST(Emulator, WhatIsNotClaimedNeverPasses) {
  for (const char* line :
       {"op=sum dtype=f32 shape=3", "op=swish dtype=f32 shape=3 strides=2",
        "op=last dtype=f32 shape=2x2 axes=0", "op=last dtype=f32 shape=0",
        "op=scan dtype=f32 shape=2 values=const:inf", "op=max dtype=f32 shape=3000000000"}) {
    EXPECT_EQ(assay_json({"replay", "--subject", declared, line}, 77)["results"][0]["verdict"],
              "unsupported")
        << line;
  }
}

TEST(Emulator, ExpectationsCoverTheirOwnFailuresAndNoOthers) {
  const Folder folder;
  const auto check = [&](const std::string& expectations, int status) {
    return assay_json({"check", "--subject", declared, "--op", "distance", "--seed", "1", "--cases",
                       "800", "--expectations", folder.with("known", expectations)},
                      status);
  };
  const std::string empty = "op=distance dtype=f64 shape=0 fails=written\n";
  const std::string tail = "op=distance dtype=f64 shape=9 b.values=const:7 fails=exact\n";
  EXPECT_THAT(failing_lines(check(tail, 1)), ElementsAre("op=distance dtype=f64 shape=0"));
  const json covered = check(empty + tail, 0);
  EXPECT_GT(covered["expected"], 100);
  EXPECT_EQ(covered["failed"], 0);
  const std::string mended = "op=distance dtype=f32 shape=9 fails=exact";
  EXPECT_EQ(check(empty + tail + mended, 1)["unexpected_passes"], json::array({mended}));
  expect_output({"check", "--subject", declared, "--expectations",
                 folder.with("known", "op=sum dtype=f16 shape=1")},
                2, "needs fails=LAW");
}

TEST(Emulator, ASubjectThatKeepsHangingDoesNotTakeTheWholeRun) {
  const json results = assay_json(
      {"check", "--subject", faulty, "--op", "abs", "--dtype", "i32", "--family", "small", "--seed",
       "0", "--cases", "1500", "--timeout", "1", "--shrink-time", "0"},
      1);
  EXPECT_EQ(results["failures"][0]["law"], "hang");
  EXPECT_GT(results["skipped"], results["failed"]);
}

}  // namespace
}  // namespace assay::properties
