// What a failure, or a pass by an allowance, tells the kernel's author.
#include "properties/tests/command.hpp"

namespace assay::properties {
namespace {

using testing::ContainsRegex;

const std::string subject = fixtures::module_directory() / "tests" / "nearly_right";

json check(const std::string& op, int status) {
  return assay_json({"check", "--subject", subject, "--op", op, "--family", "small", "--cases",
                     "400", "--seed", "1"},
                    status);
}

TEST(EmulatorTeaches, TheSmallestChangeThatWouldAllowAResult) {
  for (const auto& [line, change] :
       {std::pair{"op=mean dtype=f32 shape=41 values=const:1", "with ulps = 1"},
        {"op=relu dtype=f32 shape=1 values=const:-0", "with EITHER_ZERO in allows"},
        {"op=argmax dtype=f32 shape=2 values=const:1", "with ANY_TIE in allows"}})
    expect_output({"replay", "--subject", subject, line}, 1, change);
}

TEST(EmulatorTeaches, TheInputsAndHowFarOffTheResultIs) {
  const Words replay{"replay", "--subject", subject, "op=square dtype=f32 shape=2 values=list:1,2"};
  EXPECT_THAT(assay(replay).output, ContainsRegex("a = 1 2\n +2 ulps past the bound"));
}

TEST(EmulatorTeaches, AGrossErrorBeforeTheSlightOneThatWouldHideIt) {
  const json failures = check("square", 1)["failures"];
  EXPECT_EQ(failures.front()["severity"], "non_finite");
  EXPECT_THAT(failures.front()["detail"].get<std::string>(), HasSubstr("got nan"));
  EXPECT_EQ(failures.back()["severity"], "slight");
}

TEST(EmulatorTeaches, WhatAnAllowanceLetThrough) {
  expect_output({"replay", "--subject", subject, "op=sum dtype=f16 shape=4100 values=const:1"}, 0,
                "got 2048, want 4100");
  EXPECT_THAT(check("sum", 0)["caveats"].dump(), ContainsRegex("allowance.*got .*, want "));
}

}  // namespace
}  // namespace assay::properties
