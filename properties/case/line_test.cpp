#include "properties/case/line.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "fixtures/system/errors.hpp"
#include "properties/case/case_file.hpp"
#include "properties/case/values.hpp"
#include "properties/contract/offers.hpp"
#include "properties/generate/generator.hpp"

namespace assay::properties {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<fixtures::Bits> bits_of(const Case& test, int input = 0) {
  const Problem problem = resolve(test);
  const fixtures::Pattern pattern = pattern_of(test, problem.inputs[input], input);
  std::vector<fixtures::Bits> bits;
  for (Index index = 0; index < std::min<Index>(problem.inputs[input].stored.count(), 300); ++index)
    bits.push_back(pattern.at(index));
  return bits;
}

std::vector<Case> read_text(const std::string& text) {
  const std::string path = testing::TempDir() + std::to_string(getpid()) + "typed.cases";
  std::ofstream(path, std::ios::binary) << text;
  const std::shared_ptr<void> remover(nullptr, [&](void*) { std::remove(path.c_str()); });
  std::vector<Case> cases;
  for_each_case_in(path, {}, [&](const Case& test) { cases.push_back(test); });
  return cases;
}

TEST(CaseLine, EveryGeneratedCaseSurvivesPrintingAndParsing) {
  const Generator generator(offers_to(""), {}, 5);
  for (Index index = 0; index < 5000; ++index) {
    const Case test = generator.at(index);
    const Case parsed = parse_line(to_line(test));
    ASSERT_EQ(to_line(parsed), to_line(test));
    if (test.plan_only || test.op->inputs == 0) continue;
    ASSERT_EQ(bits_of(parsed), bits_of(test)) << to_line(test);
  }
}

TEST(CaseLine, RecipesMeanWhatTheySay) {
  const auto bytes = [](const std::string& words) {
    return bits_of(parse_line("op=copy dtype=u8 " + words));
  };
  EXPECT_THAT(bytes("shape=5 values=list:7,8 set=4:1"), ElementsAre(7, 8, 7, 8, 1));
  EXPECT_THAT(bytes("shape=5 values=blocks:7,8"), ElementsAre(7, 7, 7, 8, 8));
  EXPECT_THAT(bytes("shape=2x2 strides=1,1 values=iota"), ElementsAre(0, 1, 1, 3));
  EXPECT_THAT(bytes("shape=3x3 strides=1,0 values=iota set=4:9"), ElementsAre(0, 9, 6));
  EXPECT_THAT(bytes("shape=2x3 strides=0,1 values=blocks:7,8"), ElementsAre(7, 7, 7));
}

// Stored lines depend on these values.
TEST(CaseLine, SeededRecipesNeverChange) {
  std::vector<fixtures::Bits> digests;
  for (const char* recipe :
       {"exact", "uniform:-1,1", "normal:0,1", "pick:1,2,3", "special", "bits", "midpoints"}) {
    fixtures::Bits digest = 0;
    for (const DType dtype : reference::basic_dtypes) {
      const Case test = parse_line("op=add shape=300 seed=7 dtype=" + std::string(name_of(dtype)) +
                                   " b.values=" + recipe);
      for (const fixtures::Bits bits : bits_of(test, 1)) digest = digest * 1000003 + bits;
    }
    digests.push_back(digest % 1000000007);
  }
  EXPECT_THAT(digests, ElementsAre(908617203, 659522687, 388391865, 40514087, 234383133, 63264603,
                                   340488301));
}

TEST(CaseLine, AFileMayBeSavedOrPastedInAnyOfTheUsualWays) {
  const std::string clean = "op=sum dtype=f16 shape=2x3 axes=0";
  const std::vector<Case> cases = read_text(
      "\xEF\xBB\xBF# a comment with op=max in it\r\n\r\n"
      "op=sum\tdtype=half  shape=2x3 axes=0 # it's a comment\r\n"
      "OP=SUM DTYPE=Float16 SHAPE=2X3 AXES=0\r"
      "2026-01-02T03:04:05Z 12: \x1b[1;31m  case:\x1b[0m   " +
      clean +
      "\n"
      "  replay: build/bin/assay replay --backend emulator '" +
      clean +
      "'\n"
      "version=1 " +
      clean);
  ASSERT_EQ(cases.size(), 5);
  for (const Case& test : cases) EXPECT_EQ(to_line(test), clean);
}

TEST(CaseLine, ALineMayStraddleTheBlocksOfAFile) {
  for (const std::size_t before : {65534, 65535, 65520}) {
    const std::string text = std::string(before, '#') + "\r\nop=sum dtype=f32 shape=3\r\n";
    EXPECT_EQ(read_text(text).size(), 1);
    EXPECT_THAT([&] { read_text(text + "oops"); },
                ThrowsMessage<fixtures::BadInput>(HasSubstr("typed.cases:3:")));
  }
}

TEST(CaseLine, AnErrorNamesTheFileTheLineAndTheWord) {
  EXPECT_THAT([] { read_text("op=sum dtype=f32 shape=3\n\nop=sum dtype=f32 shape=3y\n"); },
              ThrowsMessage<fixtures::BadInput>(
                  HasSubstr("typed.cases:3: 'shape=3y': '3y' is not a whole number")));
}

TEST(CaseLine, WhatDescribesNoCallIsRefused) {
  const std::pair<const char*, const char*> lines[] = {
      {"dtype=f32 shape=3", "no op="},
      {"op=sum dtype=f32 shape=3 shape=4", "twice"},
      {"op=sum dtype=f32 shape=-3", "outside 0 to"},
      {"op=sum dtype=f32 shape=4294967296x4294967296", "2^60"},
      {"op=sum dtype=f32 shape=1x1x1x1x1x1x1x1x1", "rank 9"},
      {"op=sum dtype=f32 shape=3 axes=1", "axis 1"},
      {"op=sum dtype=f32 shape=3 strides=1,1", "2 entries"},
      {"op=sum dtype=f32 shape=3 set=3:1", "set index 3"},
      {"op=sum dtype=f32 shape=3 values=const:1,5", "one value"},
      {"op=sum dtype=f32 shape=3 values=const:1e999", "range of f64"},
      {"op=sum dtype=f32 shape=3 values=list:1, 2", "not a number"},
      {"op=sum dtype=f32 shape=3 b.values=iota", "no such input"},
      {"op=sum dtype=f32 shape=3 want=1,2", "2 values for 1"},
      {"op=sum dtype=f32 shape=3 version=2", "newer"},
      {"op=exp dtype=i32 shape=3", "does not take i32"},
      {"op=add dtype=f32 shape=3 b.shape=2", "broadcast"},
      {"op=add dtype=f32 shape=3 out.strides=0", "overlap"},
      {"op=mean dtype=f32 shape=3 combine=atomic", "sum, prod, min and max"}};
  for (const auto& refused : lines) {
    EXPECT_THAT([&] { parse_line(refused.first); },
                ThrowsMessage<fixtures::BadInput>(HasSubstr(refused.second)))
        << refused.first;
  }
}

}  // namespace
}  // namespace assay::properties
