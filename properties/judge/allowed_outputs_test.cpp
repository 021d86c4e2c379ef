#include "properties/judge/allowed_outputs.hpp"

#include <gtest/gtest.h>

#include "properties/case/line.hpp"
#include "properties/case/values.hpp"

namespace assay::properties {
namespace {

// The shortcuts for huge tensors, against the same data written out in full.
TEST(AllowedOutputs, RepetitionChangesNoResult) {
  for (const char* line :
       {"op=add dtype=i32 shape=70001 values=list:1,2,3 b.values=blocks:10,20,30 set=5:9,70000:8",
        "op=add dtype=i32 shape=9000x3 values=list:1,2,3,4 b.shape=3 b.set=1:7 set=20000:0",
        "op=add dtype=i32 shape=9000x3 values=bits b.shape=9000x1 b.values=blocks:1,2",
        "op=sum dtype=i32 shape=40000x3 axes=1 values=list:1,2,3,4,5,6,7 set=100:50",
        "op=sum dtype=i32 shape=3x40000 axes=0 values=blocks:1,2,3,4 set=100:50",
        "op=sum dtype=i32 shape=70001x3 axes=0 values=bits set=100:50",
        "op=argmax dtype=i8 shape=200x3x400 axes=0,2 values=list:1,5,2,5,3,0,1 set=1:0,239999:5",
        "op=last_positive dtype=i32 shape=70001 values=list:-1,1,-1 set=70000:-1",
        "op=softmax dtype=f16 shape=2x70001 values=list:1,2,3 set=70005:9",
        "op=cumsum dtype=i32 shape=2x70001 values=const:0 set=5:9,70000:8,70005:7",
        "op=exclusive_cumsum dtype=i32 shape=140001 values=const:0 set=5:9,140000:8",
        "op=cumsum dtype=i32 shape=140001 strides=0 values=const:0 set=7:7",
        "op=exclusive_cumsum dtype=i32 shape=2x70001 strides=0,0 values=const:0 set=0:7",
        "op=cumsum dtype=i32 shape=2x70001 strides=1,0 values=const:0 set=70001:7",
        "op=cumsum dtype=i32 shape=2x70001 strides=0,1 values=const:0 set=5:7",
        "op=softmax dtype=f16 shape=140001 strides=0 values=const:0 set=7:7",
        "op=cumsum dtype=i32 shape=140001 values=const:1"}) {
    const Case test = parse_line(line);
    const Problem problem = resolve(test);
    std::vector<fixtures::Pattern> compact;
    std::vector<fixtures::Pattern> written_out;
    for (int input = 0; input < test.op->inputs; ++input) {
      compact.push_back(pattern_of(test, problem.inputs[input], input));
      written_out.push_back({{}, 1, {}});
      for (Index index = 0; index < problem.inputs[input].stored.count(); ++index) {
        written_out.back().table.push_back(compact.back().at(index));
      }
    }
    AllowedOutputs quick(test, problem, compact, 30);
    AllowedOutputs plain(test, problem, written_out, 30);
    for (Index first = 0; first < problem.output.count();) {
      const auto [end, period] = quick.stretch_from(first);
      for (Index index = first; index < end; ++index) {
        ASSERT_EQ(quick.at(first + (index - first) % period).ideal, plain.at(index).ideal)
            << line << " at " << index;
      }
      first = end;
    }
  }
}

TEST(AllowedOutputs, ARunningSumIsTheSameInWhateverOrderItIsAskedFor) {
  for (const auto& [op, want] :
       {std::pair{"cumsum", std::array<Real, 6>{1, 2, 4, 6, 9, 12}},
        std::pair{"exclusive_cumsum", std::array<Real, 6>{0, 0, 1, 2, 4, 6}}}) {
    const Case test =
        parse_line(std::string("op=") + op + " dtype=f32 shape=3x2 axes=0 values=list:1,2,3,4,5,6");
    const Problem problem = resolve(test);
    const std::vector patterns{pattern_of(test, problem.inputs[0], 0)};
    AllowedOutputs allowed(test, problem, patterns, 0);
    for (const int output : {4, 0, 5, 2, 2, 1, 3}) {
      EXPECT_TRUE(allowed.at(output).is_exact()) << op << " at " << output;
      EXPECT_EQ(allowed.at(output).ideal, want[output]) << op << " at " << output;
    }
  }
}

}  // namespace
}  // namespace assay::properties
